package schema

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A path names a property at any depth, as in "stops.city". Lists, references and
// choices add nothing to it.

// forms returns s, and all that it leads to by references, combinators and the given keywords.
func forms(root, s *object, keywords ...string) (found []*object) {
	seen := map[*object]bool{}
	for queue := []any{s}; len(queue) > 0; queue = queue[1:] {
		s, _ := queue[0].(*object)
		if s == nil || seen[s] {
			continue
		}
		seen[s] = true
		found = append(found, s)
		queue = append(queue, resolve(root, s.Text("$ref")))
		for _, keyword := range slices.Concat(combinators, keywords) {
			queue = append(append(queue, s.Get(keyword)), s.List(keyword)...)
		}
	}
	return found
}

// Property returns the schemas at a path in root, for the caller to change. There are
// several if choices have the same property. The schema true is replaced by an empty one.
func Property(root *object, path string) []*object {
	// What remains of the path, in each schema that it has reached. A name can have dots of its own.
	type step struct {
		in   *object
		rest string
	}
	var found []*object
	seen := map[step]bool{}
	for queue := []step{{root, path}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		for _, form := range forms(root, at.in, "items") {
			properties := form.Child("properties")
			if properties.Get(at.rest) == true {
				properties.Set(at.rest, jsontree.New())
			}
			if s := properties.Child(at.rest); s != nil && !slices.Contains(found, s) {
				found = append(found, s)
			}
			for _, name := range properties.Keys() {
				if rest, ok := strings.CutPrefix(at.rest, name+"."); ok {
					queue = append(queue, step{properties.Child(name), rest})
				}
			}
		}
	}
	return found
}

// Paths returns the shortest path of each property in root.
func Paths(root *object) (paths []string) {
	type step struct {
		in     *object
		prefix string
	}
	seen := map[*object]bool{}
	for queue := []step{{root, ""}}; len(queue) > 0; queue = queue[1:] {
		for _, form := range forms(root, queue[0].in, "items") {
			if seen[form] {
				continue
			}
			seen[form] = true
			properties := form.Child("properties")
			for _, name := range properties.Keys() {
				path := queue[0].prefix + name
				paths = append(paths, path)
				queue = append(queue, step{properties.Child(name), path + "."})
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// TypeOf returns the first type other than null that s, a part of root, names, or "".
func TypeOf(root, s *object) string {
	for _, form := range forms(root, s) {
		for _, t := range append([]any{form.Get("type")}, form.List("type")...) {
			if name, _ := t.(string); name != "" && name != "null" {
				return name
			}
		}
	}
	return ""
}

// Walk calls visit for root and then for every schema inside it, which visit may change.
func Walk(root *object, visit func(*object)) { walk(root, visit) }
