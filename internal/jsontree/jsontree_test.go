package jsontree_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/jsontree"
)

func parse(t *testing.T, text string) *jsontree.Object {
	t.Helper()
	v, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v.(*jsontree.Object)
}

func encodesAs(t *testing.T, v any, want string) {
	t.Helper()
	if got := string(jsontree.Encode(v)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOrderAndSpellingSurvive(t *testing.T) {
	const text = `{"z":[1.50,9007199254740993,1e2,[]],"a":{"y":null,"b":"<é>"},"m":{},"t":true}`
	encodesAs(t, parse(t, text), text)

	unordered, err := jsontree.ParseMaps([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	encodesAs(t, unordered, `{"a":{"b":"<é>","y":null},"m":{},"t":true,"z":[1.50,9007199254740993,1e2,[]]}`)
}

func TestEditsKeepTheOrderAndSpareCopies(t *testing.T) {
	const text = `{"a":1,"b":{"in":[{}]},"c":3,"d":4}`
	original := parse(t, text)
	o := jsontree.Clone(original).(*jsontree.Object)
	o.Set("a", "old")
	o.Set("e", "new")
	o.Rename("b", "renamed")
	o.Remove("c", "absent")
	o.MoveFirst("d")
	o.Child("renamed").List("in")[0].(*jsontree.Object).Set("deep", true)
	encodesAs(t, o, `{"d":4,"a":"old","renamed":{"in":[{"deep":true}]},"e":"new"}`)
	encodesAs(t, original.Without("b", "c"), `{"a":1,"d":4}`)
	encodesAs(t, original, text)
}

func TestWhatIsAbsentReadsAsEmpty(t *testing.T) {
	o := parse(t, `{"null":null,"number":7}`)
	if !o.Has("null") || o.HasValue("null") {
		t.Error("a null member has a key and no value")
	}
	if o.Text("number") != "" || o.Scalar("number") != "7" {
		t.Error("a number is a scalar and no text")
	}
	absent := o.Child("number").Child("deeper")
	if absent.Len() != 0 || absent.Has("a") || absent.List("a") != nil {
		t.Error("a nil object has members")
	}
	encodesAs(t, absent.Without(), `{}`)
}

func TestOnlyTheLenientParserTakes(t *testing.T) {
	for name, text := range map[string]string{
		"a repeated key":   `{"a":1,"a":2}`,
		"invalid UTF-8":    "\"\xff\"",
		"deep nesting":     strings.Repeat("[", 201) + strings.Repeat("]", 201),
		"many digits":      strings.Repeat("9", 1001),
		"a large exponent": "1e1001",
		"a small exponent": "1E-1001",
		"a huge exponent":  "1e99999999999999999999",
	} {
		if _, err := jsontree.Parse([]byte(text)); err == nil {
			t.Errorf("Parse took %s", name)
		}
		if _, err := jsontree.ParseMaps([]byte(text)); err == nil {
			t.Errorf("ParseMaps took %s", name)
		}
		if _, err := jsontree.ParseLenient([]byte(text), nil); err != nil {
			t.Errorf("ParseLenient refused %s: %v", name, err)
		}
	}
}

func TestNoParserTakesBrokenSyntax(t *testing.T) {
	for _, text := range []string{"", "{", `{"a":}`, `{"a":1]`, "[1,]", "{} {}"} {
		_, strict := jsontree.Parse([]byte(text))
		_, lenient := jsontree.ParseLenient([]byte(text), nil)
		if strict == nil || lenient == nil {
			t.Errorf("%q: got %v and %v", text, strict, lenient)
		}
	}
}

func TestADocumentKnowsItsSourceAndItsRepeatedKeys(t *testing.T) {
	source := &url.URL{Scheme: "file", Path: "/api.json"}
	v, err := jsontree.ParseLenient([]byte(`{"a":1,"b":{},"a":2}`), source)
	if err != nil {
		t.Fatal(err)
	}
	o := v.(*jsontree.Object)
	encodesAs(t, o, `{"a":2,"b":{}}`)
	if !slices.Equal(o.Repeated(), []string{"a"}) {
		t.Errorf("repeated: %q", o.Repeated())
	}
	if o.Child("b").Source != source || o.Without("a").Source != source {
		t.Error("a child or a copy has lost the source")
	}
}
