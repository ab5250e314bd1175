package cloud

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// plainID matches a model's id as Anthropic's own API spells it. The groups are its name
// and, if it has one, its date. Any other id is taken to be the cloud's own.
var plainID = regexp.MustCompile(`^(claude-[a-z0-9-]+?)(?:-(\d{8}))?$`)

// dates completes the short names of the last models to have a date in their id, since
// Bedrock and Vertex know them only with it. Later models have none.
var dates = map[string]string{
	"claude-sonnet-4-5": "20250929",
	"claude-haiku-4-5":  "20251001",
	"claude-opus-4-5":   "20251101",
}

// splitID returns the name and date of a model with a plain id.
func splitID(id string) (name, date string, plain bool) {
	match := plainID.FindStringSubmatch(id)
	if match == nil {
		return "", "", false
	}
	name, date = match[1], match[2]
	if date == "" {
		date = dates[name]
	}
	return name, date, true
}

// bedrockModel returns the model's global inference profile, since InvokeModel refuses
// a recent model that is named without one. GovCloud has profiles of its own instead.
func bedrockModel(id, region string) string {
	name, date, plain := splitID(id)
	if !plain {
		return id
	}
	prefix := "global.anthropic."
	if strings.HasPrefix(region, "us-gov-") {
		prefix = "us-gov.anthropic."
	}
	switch {
	case date != "":
		return prefix + name + "-" + date + "-v1:0"
	case name == "claude-opus-4-6": // the only model with a version and no date
		return prefix + name + "-v1"
	}
	return prefix + name
}

func mantleModel(id string) string {
	name, _, plain := splitID(id)
	if !plain {
		return id
	}
	return "anthropic." + name
}

func vertexModel(id string) string {
	name, date, _ := splitID(id)
	if date == "" {
		return id
	}
	return name + "@" + date
}

// renameModel changes the model's id as each request leaves. The record of a run thus
// keeps the plain id, and the run can go on through another cloud. The option must come
// before one that signs the request.
func renameModel(rename func(id string) string) option.RequestOption {
	return option.WithMiddleware(func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		err := editBody(req, func(body []byte) ([]byte, error) {
			id := gjson.GetBytes(body, "model").Str
			renamed := rename(id)
			if renamed == id {
				return body, nil
			}
			return sjson.SetBytes(body, "model", renamed)
		})
		if err != nil {
			return nil, err
		}
		return next(req)
	})
}

// editBody replaces the body of req, if it has one, with what edit makes of it.
func editBody(req *http.Request, edit func([]byte) ([]byte, error)) error {
	if req.Body == nil {
		return nil
	}
	body, err := io.ReadAll(req.Body)
	req.Body.Close()
	if err != nil {
		return err
	}
	body, err = edit(body)
	if err != nil {
		return err
	}
	req.ContentLength = int64(len(body))
	req.Body = io.NopCloser(bytes.NewReader(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return nil
}
