package agentfile

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

// The structs that describe the file drive both this decoder and [Schema]. Tags:
//
//	key   the setting's name, then "required" or "unlimited"
//	doc   what an editor shows
//	env   "public" or "secret": ${NAME} is expanded, see [loader.expand]
//	enum  the choices; the first also stands for true, and the second for false
type setting struct {
	reflect.StructField
	name                string
	required, unlimited bool
}

// holdsText is false for a number or a time, which is no secret even if it comes from MAX_TOKENS.
func (s setting) holdsText() bool {
	return s.Type.Kind() == reflect.String || s.Type.Kind() == reflect.Slice
}

func settingsOf(t reflect.Type) (all []setting) {
	for _, f := range reflect.VisibleFields(t) {
		if name, flag, _ := strings.Cut(f.Tag.Get("key"), ","); name != "" {
			all = append(all, setting{f, name, flag == "required", flag == "unlimited"})
		}
	}
	return all
}

func namesOf(settings []setting) (names []string) {
	for _, s := range settings {
		names = append(names, s.name)
	}
	return names
}

// A table is keys of the user's choosing, in the file's order.
type table[V any] []entry[V]

type entry[V any] struct {
	Key   string
	Value V
}

func (table[V]) isTable() {}

var tableType = reflect.TypeFor[interface{ isTable() }]()

// A custom type reads itself, and has its own schema.
type custom interface {
	decode(l *loader, n *node, s setting)
	schema() object
}

// decode sets v from n, and remembers where it stood.
func (l *loader) decode(n *node, v reflect.Value, s setting) {
	l.places[v.Addr().Interface()] = n.Position
	if n.Shape == yamlfile.Null {
		l.Fail(n.Position, "%s has no value: give it one, or remove it", s.name)
		return
	}
	switch p := v.Addr().Interface().(type) {
	case custom:
		p.decode(l, n, s)
		return
	case **node:
		*p = n
		return
	case *json.RawMessage:
		if l.Want(n, yamlfile.Mapping, s.name) {
			*p = l.appendJSON(nil, n)
		}
		return
	}
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		l.decode(n, v.Elem(), s)
	case v.Kind() == reflect.Struct:
		l.decodeStruct(n, v, s)
	case v.Type().Implements(tableType):
		if l.Want(n, yamlfile.Mapping, s.name) {
			v.Set(reflect.MakeSlice(v.Type(), len(n.Keys), len(n.Keys)))
			for i, key := range n.Keys {
				k := v.Index(i).Field(0).Addr().Interface().(*string)
				*k, l.places[k], s.name = key.Text, key.Position, key.Text
				l.decode(n.Values[i], v.Index(i).Field(1), s)
			}
		}
	case v.Kind() == reflect.Slice:
		items := n.Values
		if n.Shape == yamlfile.Scalar && v.Type().Elem().Kind() != reflect.Struct {
			items = []*node{n}
		} else if !l.Want(n, yamlfile.List, s.name) {
			return
		}
		if len(items) == 0 && s.name != "tools" { // it could mean none, or no restriction
			l.Fail(n.Position, "%s is an empty list: add to it, or remove it", s.name)
		}
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		s.name = "an item of " + s.name
		for i, item := range items {
			l.decode(item, v.Index(i), s)
		}
	case l.Want(n, yamlfile.Scalar, s.name):
		if text, ok := l.expand(n, s); ok {
			if wanted := setScalar(v, text, s); wanted != "" {
				l.Fail(n.Position, "%s must be %s, not %q", s.name, wanted, n.Text)
			}
		}
	}
}

func (l *loader) decodeStruct(n *node, v reflect.Value, parent setting) {
	if !l.Want(n, yamlfile.Mapping, parent.name) {
		return
	}
	settings, clean := settingsOf(v.Type()), true
	names := namesOf(settings)
	for i, key := range n.Keys {
		if j := slices.Index(names, key.Text); j >= 0 {
			l.decode(n.Values[i], v.FieldByIndex(settings[j].Index), settings[j])
			l.warnSwallowed(n, i, names)
		} else if key.Text != "$schema" {
			clean = false
			l.Fail(key.Position, "%s has no setting %q%s%s", parent.name, key.Text, toolname.Suggest(key.Text, names), l.Hint(key.Position))
		}
	}
	for _, s := range settings {
		if clean && s.required && n.Get(s.name) == nil {
			l.Fail(n.Position, "%s needs a %s", parent.name, s.name)
		}
	}
}

// warnSwallowed reports a setting of n that was indented into the text of its ith value.
func (l *loader) warnSwallowed(n *node, i int, names []string) {
	_, rest, _ := strings.Cut(n.Values[i].Text, "\n")
	for line := range strings.Lines(rest) {
		if name, _, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && slices.Contains(names, name) && n.Get(name) == nil {
			l.warn(n.Keys[i].Position, "the line %.60q is part of the text of %s: if it is a setting, indent it like %[2]s", strings.TrimSpace(line), n.Keys[i].Text)
			return
		}
	}
}

var (
	wholeNumber = regexp.MustCompile(`^([1-9]\d*|[1-9]\d{0,2}([_,]\d{3})+)$`)
	decimal     = regexp.MustCompile(`^\$?(\d+|\d*\.\d+)$`)
)

// setScalar returns what it wanted, if text is not that. Zero is refused, since
// the library would read it as the default.
func setScalar(v reflect.Value, text string, s setting) (wanted string) {
	word := strings.ToLower(strings.TrimSpace(text))
	yes, isBool := yamlfile.Truth(word)
	orUnlimited := ""
	if s.unlimited {
		orUnlimited = ", or unlimited"
	}
	switch choices := strings.Fields(s.Tag.Get("enum")); {
	case s.unlimited && word == "unlimited":
		v.SetInt(tenon.Unlimited)
	case len(choices) > 0:
		if isBool && yes {
			word = choices[0]
		} else if isBool {
			word = choices[1]
		}
		if v.SetString(word); !slices.Contains(choices, word) {
			return "one of " + strings.Join(choices, ", ")
		}
	case v.Kind() == reflect.String:
		// An empty folder would mean this one, and empty text is often a | with nothing indented under it.
		if v.SetString(text); word == "" && (s.required && s.Type != wordsType || s.Tag.Get("env") == "") {
			return "some text"
		}
	case v.Kind() == reflect.Bool:
		if v.SetBool(yes); !isBool {
			return "true or false"
		}
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(strings.ReplaceAll(word, " ", ""))
		if v.SetInt(int64(d)); err != nil || d <= 0 {
			return "a time such as 30s, 5m or 1h30m" + orUnlimited
		}
	case v.CanInt():
		i, err := strconv.ParseInt(strings.NewReplacer("_", "", ",", "").Replace(word), 10, v.Type().Bits())
		if v.SetInt(i); err != nil || !wholeNumber.MatchString(word) {
			return "a whole number above zero" + orUnlimited
		}
	default:
		f, err := strconv.ParseFloat(strings.TrimPrefix(word, "$"), 64)
		if v.SetFloat(f); err != nil || f <= 0 || !decimal.MatchString(word) {
			return "a number above zero, such as 2.50"
		}
	}
	return ""
}

// appendJSON keeps the order of keys and the digits of numbers. With no setting to
// say what is meant, it refuses what versions of YAML read differently.
func (l *loader) appendJSON(b []byte, n *node) []byte {
	literal, isLiteral := n.Literal()
	yes, isBool := yamlfile.Truth(n.Text)
	switch {
	case n.Shape == yamlfile.Null:
		return append(b, "null"...)
	case n.Shape != yamlfile.Scalar:
		brackets := map[yamlfile.Shape]string{yamlfile.List: "[]", yamlfile.Mapping: "{}"}[n.Shape]
		b = append(b, brackets[0])
		for i, value := range n.Values {
			if i > 0 {
				b = append(b, ',')
			}
			if n.Shape == yamlfile.Mapping {
				b = append(append(b, quote(n.Keys[i].Text)...), ':')
			}
			b = l.appendJSON(b, value)
		}
		return append(b, brackets[1])
	case isLiteral:
		return append(b, literal...)
	case n.Plain && isBool:
		l.Fail(n.Position, "%s could be text or %t: write %q or %[2]t", n.Text, yes, n.Text)
	}
	l.CheckNotNumber(n)
	text, _ := l.expand(n, setting{name: "this value"})
	return append(b, quote(text)...)
}

func quote(s string) []byte {
	b, _ := json.Marshal(s) // a string always encodes
	return b
}
