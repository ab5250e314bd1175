package schema

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
)

var annotations = []string{"title", "description", "default", "examples", "deprecated", "$comment"}

// Inline returns a schema with each reference replaced by what it points to. It
// takes all the input that source takes.
func Inline(source []byte) ([]byte, error) {
	tree, err := parse(source, true)
	root, ok := tree.(*object)
	if !ok || err != nil {
		return source, err
	}
	in := inliner{source: clone(root).(*object), open: map[string]bool{}}
	if err := in.expand(root); err != nil {
		return nil, err
	}
	return encode(nil, root), nil
}

type inliner struct {
	source *object
	open   map[string]bool // the references that are being expanded
	copied int
}

func (in *inliner) expand(s *object) error {
	s.remove("$defs", "definitions", "$anchor", "$dynamicAnchor", "$id")
	for _, inner := range s.subschemas() {
		if err := in.expand(inner); err != nil {
			return err
		}
	}
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
		if !s.has(keyword) {
			continue
		}
		target, err := in.follow(s.text(keyword))
		if err != nil {
			return err
		}
		s.remove(keyword)
		merge(s, target)
	}
	return nil
}

// follow returns an expanded copy of what ref points to.
func (in *inliner) follow(ref string) (*object, error) {
	target := in.source.lookUp(ref)
	switch in.copied += len(encode(nil, target)); {
	case target == nil:
		return nil, notPointer(ref)
	case ref == "#":
		return nil, errors.New("the input holds itself: flatten it")
	case in.open[ref]:
		return nil, fmt.Errorf("the type %.200s is recursive: flatten it", path.Base(ref))
	case in.copied > maxCopied:
		return nil, fmt.Errorf("the references come to more than %d MB when inlined", maxCopied>>20)
	case target == true:
		return newObject(), nil
	case target == false:
		return newObject("not", newObject()), nil
	}
	in.open[ref] = true
	defer delete(in.open, ref)
	expanded := clone(target).(*object)
	return expanded, in.expand(expanded)
}

// Each of these keywords changes the meaning of others beside it.
var entangled = [][]string{{"if", "then", "else"}, {"contains", "minContains", "maxContains"}, {"items", "additionalItems"}}

// merge makes s require target too: in place, which reads best, unless they clash.
func merge(s, target *object) {
	differs := func(key string) bool {
		return s.has(key) && !slices.Contains(annotations, key) && !bytes.Equal(encode(nil, s.values[key]), encode(nil, target.values[key]))
	}
	shared := func(keys []string) bool {
		return slices.ContainsFunc(keys, s.has) && slices.ContainsFunc(keys, target.has)
	}
	if slices.ContainsFunc(target.keys, differs) || slices.ContainsFunc(entangled, shared) {
		s.set("allOf", append(s.list("allOf"), target))
		return
	}
	for _, key := range target.keys {
		if !s.has(key) {
			s.set(key, target.values[key])
		}
	}
}
