package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/jsontree"
)

// isPointer reports whether ref is a path from the root, and not an anchor or a URL.
func isPointer(ref string) bool { return ref == "#" || strings.HasPrefix(ref, "#/") }

// lookUp returns the schema that a reference such as "#/$defs/a" points to: an
// *object, a bool, or nil if there is none.
func lookUp(root *object, ref string) any {
	pointer, err := url.PathUnescape(ref)
	if err != nil || !isPointer(ref) {
		return nil
	}
	var at any = root
	for token := range jsontext.Pointer(pointer[1:]).Tokens() {
		switch v := at.(type) {
		case *object:
			at = v.Get(token)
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
func resolve(root *object, ref string) *object {
	target, _ := lookUp(root, ref).(*object)
	return target
}

// unresolved returns the references in root that lookUp cannot follow.
func unresolved(root *object) (refs []string) {
	walk(root, func(s *object) {
		if ref := s.Text("$ref"); s.Has("$ref") && lookUp(root, ref) == nil {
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
	source := jsontree.Clone(root).(*object)
	defs, hoisted, copied := jsontree.New(), map[string]string{}, 0
	repoint := func(s *object) {
		ref := s.Text("$ref")
		target := lookUp(source, ref)
		if target == nil || definition.MatchString(ref) {
			return
		}
		if hoisted[ref] == "" && copied < maxCopied {
			name := "ref" + strconv.Itoa(defs.Len()+1)
			for source.Child("$defs").Has(name) {
				name += "_"
			}
			defs.Set(name, jsontree.Clone(target))
			walk(defs.Child(name), func(s *object) { s.Remove("$anchor", "$id") }) // each can stand only once
			hoisted[ref], copied = "#/$defs/"+name, copied+len(jsontree.Encode(target))
		}
		s.Set("$ref", cmp.Or(hoisted[ref], ref))
	}
	walk(root, repoint)
	for name, def := range defs.All() { // which includes those that repoint adds on the way
		walk(defs.Child(name), repoint)
		if root.Child("$defs") == nil {
			root.Set("$defs", jsontree.New())
		}
		root.Child("$defs").Set(name, def)
	}
}

func notPointer(ref string) error {
	return fmt.Errorf("the reference %.200q must be written as a pointer, such as #/$defs/name", ref)
}
