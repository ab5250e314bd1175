package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/yamlfile"
)

func (r *caseReader) answer(n *node) Matcher {
	before := len(r.Faults)
	m := r.matcher(n)
	switch {
	case len(r.Faults) > before:
	case n.Shape == yamlfile.Null:
		r.Fail(n.Position, "answer is empty; to accept any, leave it out")
	case n.Shape == yamlfile.List:
		r.Fail(n.Position, "answer cannot be a list: put one under contains, one_of or json")
	case m.nonText:
		r.Fail(n.Position, "the answer is text, so it can never be %s: put the value in quotes, or under json", m)
	}
	return m
}

var rules = []string{
	"equals", "contains", "not_contains", "regexp", "not_regexp", "one_of", "min", "max", "fields", "subset", "json", "optional", "absent",
}

func (r *caseReader) matcher(n *node) Matcher {
	if n.Shape == yamlfile.List {
		return matcher(each(n, r.matcher))
	} else if n.Shape != yamlfile.Mapping {
		return matcher(r.value(n))
	}
	before := len(r.Faults)
	var parts []any
	for i, key := range n.Keys {
		if !slices.Contains(rules, key.Text) {
			r.Fail(key.Position, "%q is not one of %s; to expect an object, put it under equals or fields", key.Text, strings.Join(rules, ", "))
		} else if !slices.Contains([]string{"min", "max", "optional"}, key.Text) {
			parts = append(parts, r.rule(key.Text, n.Values[i]))
		}
	}
	if n.Get("min") != nil || n.Get("max") != nil {
		parts = append(parts, Between(r.bound(n, "min", math.Inf(-1)), r.bound(n, "max", math.Inf(1))))
	}
	m := AllOf(parts...)
	switch optional := r.flag(n, "optional"); {
	case len(r.Faults) > before:
	case len(parts) == 0:
		r.Fail(n.Position, "the matcher is empty; to accept anything, leave it out")
	case m.err != nil:
		r.Fail(n.Position, "%v", m.err)
	case n.Get("absent") != nil && len(n.Keys) > 1:
		r.Fail(n.Position, "absent cannot go with another key; did you mean optional?")
	case optional:
		return OneOf(m, Absent())
	}
	return m
}

func (r *caseReader) rule(key string, n *node) Matcher {
	yes, _ := yamlfile.Truth(n.Text)
	switch {
	case key == "equals":
		return matcher(r.value(n))
	case key == "fields" && r.Want(n, yamlfile.Mapping, key):
		return Fields(byKey(n, r.matcher))
	case key == "subset" && r.Want(n, yamlfile.Mapping, key):
		return r.subset(n)
	case key == "json":
		return JSON(r.matcher(n))
	case strings.HasSuffix(key, "contains") && n.Shape == yamlfile.List:
		return AllOf(each(n, func(item *node) Matcher { return r.textRule(key, item) })...)
	case strings.HasSuffix(key, "contains"), strings.HasSuffix(key, "regexp"):
		return r.textRule(key, n)
	case key == "one_of" && r.Want(n, yamlfile.List, key):
		return OneOf(each(n, r.matcher)...)
	case key == "absent" && !yes:
		r.Fail(n.Position, "absent can only be true")
	}
	return Absent()
}

// textRule reads contains, regexp or the opposite of either. A list of patterns is
// refused, since YAML takes an unquoted [a-z] for one.
func (r *caseReader) textRule(key string, n *node) (m Matcher) {
	rule, negated := strings.CutPrefix(key, "not_")
	if rule == "regexp" {
		r.Want(n, yamlfile.Scalar, key+", in quotes,")
		m = Regexp(n.Text)
	} else {
		r.Want(n, yamlfile.Scalar, key)
		r.CheckProse(n)
		m = Contains(n.Text)
	}
	if negated {
		return Not(m)
	}
	return m
}

// subset reads plain values, of which an object at any depth can have more fields.
func (r *caseReader) subset(n *node) Matcher {
	switch n.Shape {
	case yamlfile.Mapping:
		return Fields(byKey(n, r.subset))
	case yamlfile.List:
		return matcher(each(n, r.subset))
	default:
		return matcher(r.value(n))
	}
}

func (r *caseReader) bound(parent *node, key string, otherwise float64) float64 {
	n := parent.Get(key)
	if n == nil {
		return otherwise
	}
	literal, ok := n.Literal()
	f, err := strconv.ParseFloat(literal, 64)
	if !ok || err != nil {
		r.Fail(n.Position, "%s must be a number, in plain digits", key)
	}
	return f
}
