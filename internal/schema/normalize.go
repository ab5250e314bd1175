package schema

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tenon/tenon/internal/jsontree"
)

// A rule is a schema that applies to a value: for sure, or as one of several choices.
type rule struct {
	*jsonschema.Schema
	sure bool
}

// A normalizer makes the changes to input that leave no doubt about its meaning.
type normalizer struct {
	original map[string]string
	changed  bool
	miscased []miscased
}

// A miscased key differs from a property in case alone. Most schemas let it through
// unchecked, and then encoding/json reads it as the property while others do not.
type miscased struct {
	location []string
	property string
}

// locate puts a key or an index in front of the miscased keys from the given one on.
func (n *normalizer) locate(from int, key string) {
	for i := from; i < len(n.miscased); i++ {
		n.miscased[i].location = slices.Insert(n.miscased[i].location, 0, key)
	}
}

func (n *normalizer) checkCase(key string, rules []rule) {
	settled := func(r rule) bool {
		return r.Properties[key] != nil || r.sure && r.AdditionalProperties == false && r.PatternProperties == nil
	}
	if slices.ContainsFunc(rules, settled) {
		return
	}
	var alike []string
	for _, r := range rules {
		for property := range r.Properties {
			if strings.EqualFold(key, property) {
				alike = append(alike, property)
			}
		}
	}
	if alike != nil {
		n.miscased = append(n.miscased, miscased{property: slices.Min(alike)})
	}
}

func (n *normalizer) value(v any, rules []rule) any {
	if len(rules) == 0 {
		return v
	}
	switch x := v.(type) {
	case string:
		if trimmed := strings.TrimSpace(x); trimmed == "" || trimmed[0] != '[' && trimmed[0] != '{' || permit(rules, "string") {
			break
		}
		if inner, err := jsontree.ParseMaps([]byte(x)); err == nil && permit(rules, typeOf(inner)) {
			n.changed = true
			return n.value(inner, rules)
		}
	case json.Number:
		// JSON Schema counts 2.0 and 1e3 as integers; Go's decoder does not.
		if !strings.ContainsAny(string(x), ".eE") || permit(rules, "number") {
			break
		}
		if r, ok := new(big.Rat).SetString(string(x)); ok && r.IsInt() {
			n.changed = true
			return json.Number(r.Num().String())
		}
	case []any:
		rules = expand(rules, "array")
		for i := range x {
			found := len(n.miscased)
			if x[i] = n.value(x[i], itemRules(rules, i)); len(n.miscased) > found {
				n.locate(found, strconv.Itoa(i))
			}
		}
	case map[string]any:
		n.object(x, expand(rules, "object"))
	}
	return v
}

func (n *normalizer) object(members map[string]any, rules []rule) {
	for offered, key := range n.original {
		v, sent := members[offered]
		_, taken := members[key]
		if sent && !taken && slices.ContainsFunc(rules, func(r rule) bool { return r.Properties[key] != nil }) {
			members[key], n.changed = v, true
			delete(members, offered)
		}
	}
	for key, v := range members {
		found := len(n.miscased)
		n.checkCase(key, rules)
		members[key] = n.value(v, memberRules(rules, key))
		n.locate(found, key)
	}
	for _, r := range rules {
		for key, property := range r.Properties {
			if _, sent := members[key]; sent || !r.sure {
				continue
			}
			fallback := property.Default
			if fallback == nil && property.Ref != nil {
				fallback = property.Ref.Default
			}
			// Published schemas often have a default that they themselves refuse.
			if fallback != nil && property.Validate(*fallback) == nil {
				members[key], n.changed = *fallback, true
			}
		}
	}
}

// expand adds the schemas that rules bring in for a value of type t.
func expand(rules []rule, t string) []rule {
	add := func(s *jsonschema.Schema, sure bool) {
		if s != nil && !slices.Contains(rules, rule{s, sure}) {
			rules = append(rules, rule{s, sure})
		}
	}
	for i := 0; i < len(rules); i++ {
		r := rules[i]
		add(r.Ref, r.sure)
		add(r.Then, false)
		add(r.Else, false)
		for _, s := range r.AllOf {
			add(s, r.sure)
		}
		for _, choices := range [][]*jsonschema.Schema{r.AnyOf, r.OneOf} {
			fit := slices.DeleteFunc(slices.Clone(choices), func(s *jsonschema.Schema) bool { return !allows(s, t, nil) })
			for _, s := range fit {
				add(s, r.sure && len(fit) == 1)
			}
		}
	}
	return rules
}

func memberRules(rules []rule, key string) []rule {
	var found []rule
	for _, r := range rules {
		before := len(found)
		if s := r.Properties[key]; s != nil {
			found = append(found, rule{s, r.sure})
		}
		for pattern, s := range r.PatternProperties {
			if pattern.MatchString(key) {
				found = append(found, rule{s, r.sure})
			}
		}
		if s, ok := r.AdditionalProperties.(*jsonschema.Schema); ok && len(found) == before {
			found = append(found, rule{s, r.sure})
		}
	}
	return found
}

func itemRules(rules []rule, i int) []rule {
	var found []rule
	for _, r := range rules {
		s, _ := r.Items.(*jsonschema.Schema) // drafts before 2020-12
		if i < len(r.PrefixItems) {
			s = r.PrefixItems[i]
		} else if r.Items2020 != nil {
			s = r.Items2020
		}
		if s != nil {
			found = append(found, rule{s, r.sure})
		}
	}
	return found
}

// permit reports whether a value of type t could satisfy the sure rules.
func permit(rules []rule, t string) bool {
	return !slices.ContainsFunc(rules, func(r rule) bool { return r.sure && !allows(r.Schema, t, nil) })
}

// allows reports whether the type keywords of s leave room for a value of type t.
// A schema that is met again says nothing new, which also bounds the work.
func allows(s *jsonschema.Schema, t string, seen map[*jsonschema.Schema]bool) bool {
	if !hasType(s, t) {
		return false
	}
	if s.Ref == nil && len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) == 0 {
		return true
	}
	if verdict, ok := seen[s]; ok {
		return verdict
	}
	if seen == nil {
		seen = map[*jsonschema.Schema]bool{}
	}
	seen[s] = true
	yes := func(s *jsonschema.Schema) bool { return allows(s, t, seen) }
	seen[s] = (s.Ref == nil || yes(s.Ref)) &&
		!slices.ContainsFunc(s.AllOf, func(s *jsonschema.Schema) bool { return !yes(s) }) &&
		(len(s.AnyOf) == 0 || slices.ContainsFunc(s.AnyOf, yes)) &&
		(len(s.OneOf) == 0 || slices.ContainsFunc(s.OneOf, yes))
	return seen[s]
}

func typeOf(container any) string {
	if _, ok := container.([]any); ok {
		return "array"
	}
	return "object"
}
