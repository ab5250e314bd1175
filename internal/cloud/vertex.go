package cloud

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/oauth2"
)

// This file stands in for the official client's vertex package. That one links gRPC and
// Google's API client, some 200 packages that a first build would compile and never use.
// A test in internal/cloudtest checks that the two send the same request.

var regionName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// vertexOptions are for Google's Vertex AI.
func vertexOptions(ctx context.Context) ([]option.RequestOption, error) {
	region := cmp.Or(os.Getenv("CLOUD_ML_REGION"), "global")
	if !regionName.MatchString(region) { // it becomes part of the host that gets the token
		return nil, fmt.Errorf("%.40q is not a region: set CLOUD_ML_REGION to one such as global, eu or us-east5", region)
	}
	creds, err := googleCredentials(ctx)
	if err != nil {
		return nil, err
	}
	project, err := googleProject("ANTHROPIC_VERTEX_PROJECT_ID", creds)
	if err != nil {
		return nil, err
	}
	base := fmt.Sprintf("%s/v1/projects/%s/locations/%s/publishers/anthropic/", vertexHost(region), url.PathEscape(project), region)
	return []option.RequestOption{
		option.WithBaseURL(base),
		renameModel(vertexModel),
		option.WithMiddleware(adaptToVertex, authorize(creds.TokenSource)),
	}, nil
}

// vertexHost returns the URL that comes before "/v1".
func vertexHost(region string) string {
	given := strings.TrimSuffix(os.Getenv("ANTHROPIC_VERTEX_BASE_URL"), "/")
	switch {
	case given != "":
		return strings.TrimSuffix(given, "/v1") // which Anthropic's other clients want in this variable
	case region == "global":
		return "https://aiplatform.googleapis.com"
	case region == "us", region == "eu":
		return "https://aiplatform." + region + ".rep.googleapis.com"
	}
	return "https://" + region + "-aiplatform.googleapis.com"
}

// adaptToVertex moves a request's model into its path, and the API's version into its body.
func adaptToVertex(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	publisher, isMessage := strings.CutSuffix(req.URL.Path, "/v1/messages")
	if !isMessage {
		return nil, fmt.Errorf("vertex: only messages can be sent, and not %s", req.URL.Path)
	}
	err := editBody(req, func(body []byte) ([]byte, error) {
		method := "rawPredict"
		if gjson.GetBytes(body, "stream").Bool() {
			method = "streamRawPredict"
		}
		model := gjson.GetBytes(body, "model").Str
		escaped := strings.TrimSuffix(req.URL.EscapedPath(), "/v1/messages")
		req.URL.Path = publisher + "/models/" + model + ":" + method
		req.URL.RawPath = escaped + "/models/" + url.PathEscape(model) + ":" + method

		body, err := sjson.DeleteBytes(body, "model")
		if err != nil {
			return nil, err
		}
		return sjson.SetBytes(body, "anthropic_version", req.Header.Get("anthropic-version"))
	})
	if err != nil {
		return nil, err
	}
	req.Header.Del("anthropic-version")
	return next(req)
}

// authorize adds a token to each request. The source renews it when it has expired.
func authorize(source oauth2.TokenSource) option.Middleware {
	return func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		token, err := source.Token()
		if err != nil {
			return nil, noGoogleCredentials(err)
		}
		token.SetAuthHeader(req)
		return next(req)
	}
}
