package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// affordable reports whether validating v takes time in proportion to the size of
// its JSON. The validator descends into every choice of a oneOf, so under a recursive
// schema its work multiplies with each level, and nothing can interrupt it.
func affordable(s *jsonschema.Schema, v any, size int) bool {
	b := budget(100_000 + 20*size)
	b.spend(s, v, nil)
	return b >= 0
}

// A budget is how many more times a schema may be applied to a value.
type budget int

// spend goes wherever the validator might. open has the schemas that led to s at this value.
func (b *budget) spend(s *jsonschema.Schema, v any, open []*jsonschema.Schema) {
	if s == nil || *b < 0 || slices.Contains(open, s) {
		return
	}
	*b--
	switch v := v.(type) {
	case map[string]any:
		if !hasType(s, "object") {
			return
		}
		for key, member := range v {
			for _, r := range memberRules([]rule{{Schema: s}}, key) {
				b.spend(r.Schema, member, nil)
			}
			b.spend(s.UnevaluatedProperties, member, nil)
		}
	case []any:
		if !hasType(s, "array") {
			return
		}
		for i, item := range v {
			for _, r := range itemRules([]rule{{Schema: s}}, i) {
				b.spend(r.Schema, item, nil)
			}
			b.spend(s.Contains, item, nil)
			b.spend(s.UnevaluatedItems, item, nil)
		}
	}
	open = append(open, s)
	for _, group := range [][]*jsonschema.Schema{{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf} {
		for _, next := range group {
			b.spend(next, v, open)
		}
	}
	for _, next := range s.DependentSchemas {
		b.spend(next, v, open)
	}
	if s.DynamicRef != nil {
		b.spend(s.DynamicRef.Ref, v, open)
	}
}

func hasType(s *jsonschema.Schema, t string) bool {
	return s.Types == nil || slices.Contains(s.Types.ToStrings(), t)
}
