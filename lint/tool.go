package lint

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

// A tool is a definition, taken apart once for all the rules.
type tool struct {
	tenon.ToolInfo
	index     int
	params    []*param          // nested ones too, each after its parent
	entries   map[string]string // what the description says after "name:", by that name
	words     set               // of the description
	marked    set               // words that the description sets off as names, in lower case
	discussed set               // its words after the first sentence, which only says what the tool does
	english   bool
}

// A param is a property of the input, at any depth.
type param struct {
	name, path string
	parent     *param
	text       string // its descriptions, or else its entry in the tool's
	value      shape
	items      shape // of a list
	nests      bool  // it has properties of its own
	required   bool
}

// A shape is the schemas that apply to one value, through references and choices.
type shape []map[string]any

func newTool(index int, source *tenon.Tool) *tool {
	t := &tool{ToolInfo: source.Info(), index: index}
	t.Description = strings.TrimSpace(t.Description)
	if t.Description == "" && t.Err != nil { // that has a rule of its own
		t.Err = source.With(tenon.Description("-")).Info().Err
	}
	t.entries, t.words, t.english = entries(t.Description), setOf(words(t.Description)), isEnglish(t.Description)
	t.marked = markedNames(t.Description)
	if end := sentenceEnd.FindStringIndex(t.Description); end != nil {
		t.discussed = setOf(words(t.Description[end[1]:]))
	}

	var root any
	_ = json.Unmarshal(t.InputSchema, &root) // t.Err has any fault
	w := walker{root: root, tool: t, walked: map[string]bool{}}
	w.properties(w.shape(root), nil)
	return t
}

var sentenceEnd = regexp.MustCompile(`[.!?]\s|[。\n]`)

// tokens estimates the cost of the definition, at four bytes a token.
func (t *tool) tokens() int { return len(t.Sent) / 4 }

// builtIn reports whether the API defines t, so that the model reads none of its words.
func (t *tool) builtIn() bool {
	return cmp.Or(gjson.GetBytes(t.Sent, "type").Str, "custom") != "custom"
}

func (t *tool) strict() bool { return gjson.GetBytes(t.Sent, "strict").Bool() }

type walker struct {
	root   any
	tool   *tool
	walked map[string]bool // references whose properties are listed, so that each is judged once
}

func (w *walker) shape(schema any) (s shape) {
	seen := map[string]bool{}
	for queue := []any{schema}; len(queue) > 0; queue = queue[1:] {
		m, ok := queue[0].(map[string]any)
		if !ok {
			continue
		}
		s = append(s, m)
		if ref, ok := m["$ref"].(string); ok && !seen[ref] {
			seen[ref], queue = true, append(queue, w.resolve(ref))
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			choices, _ := m[keyword].([]any)
			queue = append(queue, choices...)
		}
	}
	return s
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

func (w *walker) resolve(ref string) any {
	at := w.root
	for _, key := range strings.Split(ref, "/")[1:] {
		switch v := at.(type) {
		case map[string]any:
			at = v[unescapePointer.Replace(key)]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(v) {
				return nil
			}
			at = v[i]
		}
	}
	return at
}

// maxDepth bounds the walk. Little of a model's choice depends on what lies deeper.
const maxDepth = 8

func (w *walker) properties(s shape, parent *param) {
	if parent != nil && strings.Count(parent.path, ".") >= maxDepth {
		return
	}
	again := false
	for _, m := range s {
		if ref, ok := m["$ref"].(string); ok {
			again, w.walked[ref] = again || w.walked[ref] || ref == "#", true
		}
	}
	if again {
		return
	}
	byName := map[string][]any{}
	for _, m := range s {
		properties, _ := m["properties"].(map[string]any)
		for name, schema := range properties {
			if schema != false {
				byName[name] = append(byName[name], schema)
			}
		}
	}
	required := s.strings("required")
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		p := &param{name: name, path: name, parent: parent, value: w.shape(map[string]any{"anyOf": byName[name]})}
		p.required = slices.Contains(required, name)
		if parent != nil {
			p.path = parent.path + "." + name
		}
		p.items = w.shape(map[string]any{"anyOf": p.value.all("items")})
		both := slices.Concat(p.value, p.items)
		p.text, p.nests = cmp.Or(both.text("description"), w.tool.entries[name]), both.has("properties")
		w.tool.params = append(w.tool.params, p)
		w.properties(both, p)
	}
}

// all returns the values of a keyword, with lists flattened.
func (s shape) all(keyword string) (values []any) {
	for _, m := range s {
		if list, ok := m[keyword].([]any); ok {
			values = append(values, list...)
		} else if v, ok := m[keyword]; ok {
			values = append(values, v)
		}
	}
	return values
}

func (s shape) strings(keyword string) (values []string) {
	for _, v := range s.all(keyword) {
		if text, ok := v.(string); ok {
			values = append(values, text)
		}
	}
	return values
}

func (s shape) text(keyword string) string {
	return strings.TrimSpace(strings.Join(slices.Compact(s.strings(keyword)), "\n"))
}

func (s shape) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return len(s.all(keyword)) > 0 })
}

func (s shape) is(types ...string) bool {
	return slices.ContainsFunc(s.strings("type"), func(t string) bool { return slices.Contains(types, t) })
}

// entry matches a line of a docstring's list, such as "  - limit (int): how many".
var entry = regexp.MustCompile("^(\\s*)(?:[-*•]\\s*|:param\\s+|@param\\s+)?[`*'\"]*([A-Za-z_]\\w*)[`*'\"]*\\s*(?:[(（][^)）]*[)）])?\\s*(?:[:：]|[-–—]\\s)(.*)")

// entries reads the parameters that a description explains, as docstrings do. Lines
// that are indented further continue an entry.
func entries(description string) map[string]string {
	found := map[string]string{}
	lines := strings.Split(description, "\n")
	for i, line := range lines {
		m := entry.FindStringSubmatch(line)
		if m == nil || found[m[2]] != "" {
			continue
		}
		text := m[3]
		for _, next := range lines[i+1 : min(i+20, len(lines))] {
			if indent(next) <= len(m[1]) {
				break
			}
			text += "\n" + next
		}
		found[m[2]] = strings.TrimSpace(text)
	}
	return found
}

// markedName matches a word in quotes, or one that is given a meaning or a value within
// a line, as in "due: a date" or "done=true".
var markedName = regexp.MustCompile("[`'\"]([\\w-]+)[`'\"]|([\\w/]+)(?:=|: )")

func markedNames(description string) set {
	names := set{}
	for _, m := range markedName.FindAllStringSubmatch(description, -1) {
		for name := range strings.SplitSeq(m[1]+m[2], "/") {
			names[strings.ToLower(name)] = true
		}
	}
	return names
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
