package schema

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/jsontree"
)

// Each seed is a schema and an input that it takes.
var seeds = [][2]string{
	{`{"type":"object","properties":{"city":{"type":"string","minLength":1},"days":{"type":["integer","null"],"default":3}},"required":["city"]}`, `{"city":"Denver"}`},
	{`{"type":"object","properties":{"a":{"$ref":"#/$defs/a%20b","maximum":7},"b":{"type":"array","items":{"$ref":"#/properties/a"}}},"$defs":{"a b":{"type":"integer","maximum":9}}}`, `{"a":2.0,"b":"[1]"}`},
	{`{"anyOf":[{"type":"object","properties":{"k":{"const":"a"},"at":{"type":"string"}}},{"type":"object","properties":{"k":{"const":"b"},"to":{"$ref":"#/anyOf/0/properties/at"}},"required":["to"]}]}`, `{"k":"b","to":"x"}`},
	{`{"type":"object","properties":{"filter[id]":{"type":"integer","nullable":true,"required":true},"b":{"$ref":"#/properties/filter[id]"}}}`, `{"filter_id":1}`},
	{`{"type":"array","items":[{"type":"number","minimum":0,"exclusiveMinimum":true},{"$ref":"#/definitions/n"}],"additionalItems":false,"definitions":{"n":{"enum":[1,null]}}}`, `{"input":[1,1]}`},
	{`{"type":"object","properties":{"a":{"oneOf":[{"type":"string"},{"type":"integer"}]},"b":{"$ref":"#/properties/a/oneOf/1"}}}`, `{"a":"x","b":1}`},
	{`{"$ref":"#/$defs/n","$defs":{"n":{"type":"object","properties":{"next":{"$ref":"#/$defs/n"}},"additionalProperties":false}}}`, `{"next":{"next":{}}}`},
	{`{"type":"object","properties":{"a":{"if":{"type":"string"},"$ref":"#/$defs/t"},"b":{"$ref":"#/$defs/no"}},"$defs":{"t":{"then":false},"no":false}}`, `{"a":"x"}`},
	{`{"type":"object","allOf":[{"properties":{"a":{"type":"string"}},"required":["a"]},{"$ref":"#/shared/b"}],"shared":{"b":{"properties":{"b":{"not":{"const":1}}}}}}`, `{"a":"x","b":2}`},
}

// With these a pointer's base or a keyword's meaning can change, and no rewriting follows that.
var rebased = regexp.MustCompile(`"\$(id|schema|anchor|dynamic\w+|recursive\w+)"`)

// FuzzRewriting holds each way of rewriting a schema to its promise.
func FuzzRewriting(f *testing.F) {
	for _, seed := range seeds {
		for grafts := range uint64(12) {
			f.Add([]byte(seed[0]), []byte(seed[1]), grafts)
		}
	}
	f.Fuzz(func(t *testing.T, source, input []byte, grafts uint64) {
		source = graft(source, grafts)
		s, err := Compile(source, false)
		if err != nil {
			if s, err = Compile(source, true); err != nil {
				return
			}
		}
		checkInput(t, s, input)
		imported, err := Compile(source, true)
		if err != nil {
			return
		}
		checkInput(t, imported, input)
		strict, _, strictErr := Strict(s.Offered)
		inlined, inlineErr := Inline(s.Offered)
		if err := Refused(imported.Offered); err != nil && !strings.Contains(err.Error(), "nested more than") {
			t.Fatalf("the API would refuse %s: %v", imported.Offered, err)
		}
		if rebased.Match(s.Offered) {
			return
		}
		mustCompile(t, "imported", imported.Offered)
		if strictErr == nil {
			mustCompile(t, "strict", strict)
			if again, _, err := Strict(strict); err == nil && string(again) != string(strict) {
				t.Fatalf("strict once: %s\ntwice: %s", strict, again)
			}
		}
		if inlineErr == nil {
			if again, err := Inline(inlined); err != nil || string(again) != string(inlined) {
				t.Fatalf("inlined once: %s\ntwice: %s, %v", inlined, again, err)
			}
			if mustCompile(t, "offered", s.Offered).Validate(input) == nil {
				if err := mustCompile(t, "inlined", inlined).Validate(input); err != nil {
					t.Fatalf("%s refuses the input: %v", inlined, err)
				}
			}
		}
	})
}

// graft moves keywords from the seeds into source, and points references at its
// parts. Changing bytes seldom gives a schema that compiles.
func graft(source []byte, seed uint64) []byte {
	tree, err := jsontree.Parse(source)
	root, ok := tree.(*object)
	if err != nil || !ok {
		return source
	}
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(root *object) *object {
		var all []*object
		walk(root, func(s *object) { all = append(all, s) })
		return all[random.IntN(len(all))]
	}
	for range seed % 6 {
		donor, _ := jsontree.Parse([]byte(seeds[random.IntN(len(seeds))][0]))
		from, to := pick(donor.(*object)), pick(root)
		for _, key := range from.Keys() {
			if random.IntN(2) == 0 {
				to.Set(key, from.Get(key))
			}
		}
	}
	var parts []string
	var list func(v any, at jsontext.Pointer)
	list = func(v any, at jsontext.Pointer) {
		switch v := v.(type) {
		case *object:
			parts = append(parts, "#"+string(at))
			for _, key := range v.Keys() {
				list(v.Get(key), at.AppendToken(key))
			}
		case []any:
			for i, e := range v {
				list(e, at.AppendToken(strconv.Itoa(i)))
			}
		}
	}
	list(root, "")
	walk(root, func(s *object) {
		if s.Has("$ref") && lookUp(root, s.Text("$ref")) == nil && seed > 0 {
			s.Set("$ref", parts[random.IntN(len(parts))])
		}
	})
	return jsontree.Encode(root)
}

// checkInput requires a verdict that is the same each time, and an output that is valid.
func checkInput(t *testing.T, s *Schema, input []byte) {
	checked, err := s.Check(input)
	again, errAgain := s.Check(input)
	if string(checked) != string(again) || (err == nil) != (errAgain == nil) {
		t.Fatalf("first %s, %v; then %s, %v", checked, err, again, errAgain)
	}
	if err == nil {
		if err := s.Validate(checked); err != nil {
			t.Fatalf("Check gave %s, which is not valid: %v", checked, err)
		}
	}
}

func mustCompile(t *testing.T, name string, source []byte) *Schema {
	compiled, err := compile(source, true)
	if err != nil {
		t.Fatalf("the %s schema %s: %v", name, source, err)
	}
	return &Schema{compiled: compiled, refers: true}
}
