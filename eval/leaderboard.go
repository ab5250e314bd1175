package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/toolfile"
	"github.com/tenon/tenon/internal/toolname"
)

// A question is a record in one of the leaderboard's files.
type question struct {
	ID       string
	Question [][]struct{ Role, Content string }
	Function []struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

// An answer lists calls, each with the accepted values of each argument.
type answer struct {
	ID          string
	GroundTruth []map[string]map[string]any `json:"ground_truth"`
}

func parseLeaderboard(path, text string) ([]Case, error) {
	questions, err := records[question](text)
	if err != nil {
		return nil, err
	}
	var answers map[string]answer
	var cases []Case
	for _, q := range questions {
		if len(q.Question) != 1 || len(q.Function) == 0 {
			return nil, fmt.Errorf("%s: only questions with one turn and their own functions can be run", q.ID)
		}
		var a answer
		if !strings.Contains(q.ID, "irrelevance") { // those expect no call, and have no answers
			if answers == nil {
				if answers, err = readAnswers(filepath.Join(filepath.Dir(path), "possible_answer", filepath.Base(path))); err != nil {
					return nil, fmt.Errorf("reading its answers: %w", err)
				}
			}
			if a = answers[q.ID]; len(a.GroundTruth) == 0 {
				return nil, fmt.Errorf("%s has no answer in possible_answer", q.ID)
			}
		}
		c, err := q.toCase(a)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q.ID, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func readAnswers(path string) (map[string]answer, error) {
	text, err := textfile.Read(path, maxCaseBytes)
	if err != nil {
		return nil, err
	}
	list, err := records[answer](text)
	byID := map[string]answer{}
	for _, a := range list {
		byID[a.ID] = a
	}
	return byID, err
}

func records[T any](text string) (list []T, err error) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	for {
		var record T
		if err := d.Decode(&record); errors.Is(err, io.EOF) {
			return list, nil
		} else if err != nil {
			return nil, fmt.Errorf("record %d: %w", len(list)+1, err)
		}
		list = append(list, record)
	}
}

func (q *question) toCase(a answer) (Case, error) {
	c := Case{Name: q.ID, leaderboard: true}
	for _, m := range q.Question[0] {
		switch {
		case m.Role == "system" && c.System == "":
			c.System = m.Content
		case m.Role == "user" && c.Prompt == "":
			c.Prompt = m.Content
		default:
			return c, errors.New("only questions with one user message can be run")
		}
	}
	var names []string
	for _, f := range q.Function {
		names = append(names, f.Name)
	}
	legal := toolname.Map(names)
	for i, f := range q.Function {
		def := tenon.Definition{Name: legal[i], Description: f.Description, InputSchema: []byte(jsonSchema(gjson.ParseBytes(f.Parameters)))}
		c.Tools = append(c.Tools, toolfile.Entry{Definition: def}.Tool(tenon.Imported()))
	}
	for _, call := range a.GroundTruth {
		for name, args := range call {
			i := slices.Index(names, name)
			if i < 0 {
				return c, fmt.Errorf("its answer calls %q, which it does not offer", name)
			}
			fields := acceptedFields(args)
			for _, required := range gjson.GetBytes(q.Function[i].Parameters, "required").Array() {
				if m, ok := fields[required.Str].(Matcher); ok {
					m.optional, m.text = false, strings.TrimSuffix(m.text, " or absent")
					fields[required.Str] = m
				}
			}
			c.Calls = append(c.Calls, Call{Tool: legal[i], Input: fields})
		}
	}
	return c, nil
}

var pythonTypes = map[string]string{"dict": "object", "float": "number", "tuple": "array"}

// jsonSchema turns Python's types into JSON's, and keeps the order of the keys.
func jsonSchema(schema gjson.Result) string {
	return mapObject(schema, func(key string, v gjson.Result) string {
		switch {
		case key == "optional", key == "type" && v.Str == "any":
			return ""
		case key == "type" && pythonTypes[v.Str] != "":
			return spell(pythonTypes[v.Str])
		case key == "items", key == "additionalProperties":
			return jsonSchema(v)
		case key == "properties":
			return mapObject(v, func(_ string, property gjson.Result) string { return jsonSchema(property) })
		}
		return v.Raw
	})
}

// mapObject replaces each member's value, and drops those for which f returns "".
func mapObject(object gjson.Result, f func(key string, v gjson.Result) string) string {
	if !object.IsObject() {
		return object.Raw
	}
	var members []string
	for key, v := range object.ForEach {
		if raw := f(key.Str, v); raw != "" {
			members = append(members, key.Raw+":"+raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// acceptedFields reads the leaderboard's notation: each field lists its accepted
// values, and "" among them means that it can be left out.
func acceptedFields(fields map[string]any) map[string]any {
	matchers := map[string]any{}
	for name, v := range fields {
		values, isList := v.([]any)
		if !isList {
			values = []any{v}
		}
		var options []any
		for _, value := range values {
			if value != "" {
				options = append(options, accepted(value))
			}
		}
		if len(options) < len(values) {
			options = append(options, accepted(""), Absent())
		}
		matchers[name] = OneOf(options...)
	}
	return matchers
}

// loosely drops what the leaderboard ignores in a string, case aside.
var loosely = strings.NewReplacer(" ", "", ",", "", ".", "", "/", "", "-", "", "_", "", "*", "", "^", "", "'", `"`)

func accepted(v any) any {
	switch v := v.(type) {
	case map[string]any:
		return acceptedFields(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = accepted(item)
		}
		return items
	case string:
		return Matcher{text: spell(v), test: func(got any) bool {
			s, ok := got.(string)
			return ok && strings.EqualFold(loosely.Replace(s), loosely.Replace(v))
		}}
	}
	return v
}
