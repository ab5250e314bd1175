package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// isPointer reports whether ref is a path from the root, and not an anchor or a URL.
func isPointer(ref string) bool { return ref == "#" || strings.HasPrefix(ref, "#/") }

// lookUp returns the schema that a reference such as "#/$defs/a" points to: an
// *object, a bool, or nil if there is none.
func (o *object) lookUp(ref string) any {
	pointer, err := url.PathUnescape(ref)
	if err != nil || !isPointer(ref) {
		return nil
	}
	var at any = o
	for token := range jsontext.Pointer(pointer[1:]).Tokens() {
		switch v := at.(type) {
		case *object:
			at = v.values[token]
		case []any:
			i, err := strconv.Atoi(token)
			if err != nil || i < 0 || i >= len(v) {
				return nil
			}
			at = v[i]
		default:
			return nil
		}
	}
	switch at.(type) {
	case *object, bool:
		return at
	}
	return nil
}

// resolve is lookUp for a schema that is an object.
func (o *object) resolve(ref string) *object {
	target, _ := o.lookUp(ref).(*object)
	return target
}

// unresolved returns the references in o that lookUp cannot follow.
func (o *object) unresolved() (refs []string) {
	o.walk(func(s *object) {
		if ref := s.text("$ref"); s.has("$ref") && o.lookUp(ref) == nil {
			refs = append(refs, ref)
		}
	})
	return refs
}

var definition = regexp.MustCompile(`^#(/(\$defs|definitions)/[^/]*)?$`)

// maxCopied bounds the bytes that are copied in place of references, since a few
// dozen that each use the next one twice would fill any memory.
const maxCopied = 4 << 20

// hoist copies what each pointer leads to into $defs, where no rewriting moves it.
// It stops at maxCopied.
func hoist(root *object) {
	source := clone(root).(*object)
	defs, hoisted, copied := newObject(), map[string]string{}, 0
	repoint := func(s *object) {
		ref := s.text("$ref")
		target := source.lookUp(ref)
		if target == nil || definition.MatchString(ref) {
			return
		}
		if hoisted[ref] == "" && copied < maxCopied {
			name := "ref" + strconv.Itoa(len(defs.keys)+1)
			for source.child("$defs").has(name) {
				name += "_"
			}
			defs.set(name, clone(target))
			defs.child(name).walk(func(s *object) { s.remove("$anchor", "$id") }) // each can stand only once
			hoisted[ref], copied = "#/$defs/"+name, copied+len(encode(nil, target))
		}
		s.set("$ref", cmp.Or(hoisted[ref], ref))
	}
	root.walk(repoint)
	for i := 0; i < len(defs.keys); i++ { // a copy can add more
		name := defs.keys[i]
		defs.child(name).walk(repoint)
		if root.child("$defs").values == nil {
			root.set("$defs", newObject())
		}
		root.child("$defs").set(name, defs.values[name])
	}
}

func notPointer(ref string) error {
	return fmt.Errorf("the reference %.200q must be written as a pointer, such as #/$defs/name", ref)
}
