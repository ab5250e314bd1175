package openapicheck

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/jsontree"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tools/openapitool"
)

// An exception is a complaint that is no fault of the tool's. It is matched against
// "ROUTE as CONTENT-TYPE: COMPLAINT", and must be made of exactly that many operations.
type exception struct {
	complaint  string
	operations int
	reason     string
}

var exceptions = map[string][]exception{
	"kubernetes.json": {{
		`as application/json-patch\+json: .*meta.v1.Patch: value must be an object$`, 85,
		"the document calls a JSON patch an object, but RFC 6902 and the server take a list; the three other kinds of patch are accepted",
	}},
	"slack.json": {{
		`parameter "token" in query has an error: value is required but missing$`, 34,
		"the token goes in the Authorization header, which the document also allows, and not into the URL",
	}},
	"twilio.yaml": {{
		`Payments.json as .* at "/Parameter": Value is not nullable$`, 1,
		"the validator reads a form's field as null if its schema has no type",
	}},
}

func TestEveryOperationSendsValidRequests(t *testing.T) {
	dir := testenv.Data(t, "openapi")
	files, err := os.ReadDir(dir)
	if err != nil || len(files) == 0 {
		t.Fatal("no documents:", err)
	}
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			t.Parallel()
			checkDocument(t, filepath.Join(dir, file.Name()), exceptions[file.Name()])
		})
	}
}

func checkDocument(t *testing.T, path string, exceptions []exception) {
	judge := startValidator(t, path)
	operations := judge.operations()
	api, err := openapitool.Load(t.Context(), path, &openapitool.Options{BaseURL: judge.url, Token: "not-a-token", Write: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(api.Tools()) != operations {
		t.Errorf("imported %d of %d operations; skipped %v", len(api.Tools()), operations, api.Skipped())
	}
	requests, accepted := 0, 0
	excepted := make([]int, len(exceptions))
	for _, tool := range api.Tools() {
		complaints, sent := callInEveryWay(t, tool, judge)
		if requests += sent; len(complaints) == 0 {
			accepted++
		}
		for i, e := range exceptions {
			before := len(complaints)
			if complaints = slices.DeleteFunc(complaints, regexp.MustCompile(e.complaint).MatchString); len(complaints) < before {
				excepted[i]++
			}
		}
		if len(complaints) > 0 {
			t.Errorf("%s: %s", tool.Info().Name, strings.Join(complaints, "\n"))
		}
	}
	t.Logf("%d operations, %d requests; all requests of %d operations were accepted", operations, requests, accepted)
	for i, e := range exceptions {
		t.Logf("%d operations are excepted: %s", excepted[i], e.reason)
		if excepted[i] != e.operations {
			t.Errorf("%q was said of %d operations, want %d", e.complaint, excepted[i], e.operations)
		}
	}
	for _, warning := range api.Warnings() {
		t.Log("warning:", warning)
	}
}

// callInEveryWay calls a tool with the least input, and then with every parameter once for each media type.
func callInEveryWay(t *testing.T, tool *tenon.Tool, judge *validator) (complaints []string, requests int) {
	info := tool.Info()
	route := info.Description[strings.LastIndex(info.Description, "\n")+1:]
	judge.expect(t, route)
	tree, err := jsontree.Parse(info.InputSchema)
	if err != nil {
		t.Fatal(err)
	}
	root := tree.(*object)
	mediaTypes := root.Child("properties").Child("content_type").List("enum")
	if mediaTypes == nil || !root.Child("properties").Has("body") {
		mediaTypes = []any{nil}
	}
	random := rand.New(rand.NewPCG(1, uint64(crc32.ChecksumIEEE([]byte(info.Name)))))
	for i, mediaType := range append([]any{nil}, mediaTypes...) {
		full := i > 0
		v, err := callWithValidInput(t, tool, judge, func() *object {
			g := &generator{root: root, random: random, depth: 8 * min(i, 1), room: 300}
			input := g.object(root, 0)
			if mediaType != nil {
				input.Set("content_type", mediaType)
			}
			return input
		})
		if err != nil {
			complaints = append(complaints, fmt.Sprintf("%s: %v", route, err))
			continue
		}
		requests++
		v.absent = slices.DeleteFunc(v.absent, func(name string) bool { return name == "token" }) // which is not the model's to give
		if full && len(v.absent) > 0 {
			v.faults = append(v.faults, fmt.Sprintf("the fullest input leaves out %v", v.absent))
		}
		for _, fault := range v.faults {
			complaints = append(complaints, fmt.Sprintf("%s as %s: %s", route, v.contentType, fault))
		}
	}
	return complaints, requests
}

// callWithValidInput tries again only while the tool itself refuses the input, since the
// generator does not know which choices go together. The validator sees one request.
func callWithValidInput(t *testing.T, tool *tenon.Tool, judge *validator, generate func() *object) (*verdict, error) {
	var refusal string
	for range 100 {
		c, err := tool.Call(t.Context(), tenon.CallRequest{Input: jsontree.Encode(generate())})
		if err != nil {
			t.Fatal(err)
		}
		if v := judge.take(); v != nil {
			return v, nil
		}
		refusal = c.Result.Text()
	}
	return nil, fmt.Errorf("no input was taken: %.500s", refusal)
}
