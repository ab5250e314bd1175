package schema

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/tenon/tenon/internal/jsontree"
)

var annotations = []string{"title", "description", "default", "examples", "deprecated", "$comment"}

// Inline returns a schema with each reference replaced by what it points to. It
// takes all the input that source takes.
func Inline(source []byte) ([]byte, error) {
	tree, err := jsontree.Parse(source)
	root, ok := tree.(*object)
	if !ok || err != nil {
		return source, err
	}
	in := inliner{source: jsontree.Clone(root).(*object), open: map[string]bool{}}
	if err := in.expand(root); err != nil {
		return nil, err
	}
	return jsontree.Encode(root), nil
}

type inliner struct {
	source *object
	open   map[string]bool // the references that are being expanded
	copied int
}

func (in *inliner) expand(s *object) error {
	s.Remove("$defs", "definitions", "$anchor", "$dynamicAnchor", "$id")
	for _, inner := range subschemas(s) {
		if err := in.expand(inner); err != nil {
			return err
		}
	}
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
		if !s.Has(keyword) {
			continue
		}
		target, err := in.follow(s.Text(keyword))
		if err != nil {
			return err
		}
		s.Remove(keyword)
		merge(s, target)
	}
	return nil
}

// follow returns an expanded copy of what ref points to.
func (in *inliner) follow(ref string) (*object, error) {
	target := lookUp(in.source, ref)
	switch in.copied += len(jsontree.Encode(target)); {
	case target == nil:
		return nil, notPointer(ref)
	case ref == "#":
		return nil, errors.New("the input holds itself: flatten it")
	case in.open[ref]:
		return nil, fmt.Errorf("the type %.200s is recursive: flatten it", path.Base(ref))
	case in.copied > maxCopied:
		return nil, fmt.Errorf("the references come to more than %d MB when inlined", maxCopied>>20)
	case target == true:
		return jsontree.New(), nil
	case target == false:
		return jsontree.New("not", jsontree.New()), nil
	}
	in.open[ref] = true
	defer delete(in.open, ref)
	expanded := jsontree.Clone(target).(*object)
	return expanded, in.expand(expanded)
}

// Each of these keywords changes the meaning of others beside it.
var entangled = [][]string{{"if", "then", "else"}, {"contains", "minContains", "maxContains"}, {"items", "additionalItems"}}

// merge makes s require target too: in place, which reads best, unless they clash.
func merge(s, target *object) {
	differs := func(key string) bool {
		return s.Has(key) && !slices.Contains(annotations, key) && !bytes.Equal(jsontree.Encode(s.Get(key)), jsontree.Encode(target.Get(key)))
	}
	shared := func(keys []string) bool {
		return slices.ContainsFunc(keys, s.Has) && slices.ContainsFunc(keys, target.Has)
	}
	if slices.ContainsFunc(target.Keys(), differs) || slices.ContainsFunc(entangled, shared) {
		s.Set("allOf", append(s.List("allOf"), target))
		return
	}
	for _, key := range target.Keys() {
		if !s.Has(key) {
			s.Set(key, target.Get(key))
		}
	}
}
