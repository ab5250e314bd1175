package schema

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

var (
	illegalRun = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)

	// comparison finds the operator that ends a filter's name, as in "DateSent<".
	comparison = regexp.MustCompile(`([<>]=?|!=?)$`)
	operators  = map[string]string{"<": " lt", "<=": " lte", ">": " gt", ">=": " gte", "!": " not", "!=": " not"}
)

// renameKeys gives each key that the API refuses a name that no other key has, and
// keeps the key's own spelling in its description.
func (s *Schema) renameKeys(root *object) {
	taken := map[string]bool{}
	var illegal []string
	walk(root, func(o *object) {
		for _, key := range o.Child("properties").Keys() {
			if !taken[key] && !legalKey.MatchString(key) {
				illegal = append(illegal, key)
			}
			taken[key] = true
		}
	})
	s.original, s.renamed = map[string]string{}, map[string]string{}
	rename := func(key, words string) {
		name := freeKey(words, taken)
		s.original[name], s.renamed[key], taken[name] = key, name, true
	}
	for _, key := range illegal {
		rename(key, key)
	}
	// A filter keeps its first name too, since stored conversations were offered that.
	for _, key := range illegal {
		if operator := comparison.FindString(key); operator != "" {
			rename(key, strings.TrimSuffix(key, operator)+operators[operator])
		}
	}
	walk(root, s.useNewKeys)
}

// freeKey returns a legal key that is like words and is not taken.
func freeKey(words string, taken map[string]bool) string {
	stem := strings.Trim(illegalRun.ReplaceAllString(words, "_"), "_")
	stem = stem[:min(len(stem), 58)]
	key := stem
	for n := 2; key == "" || taken[key]; n++ {
		key = stem + "_" + strconv.Itoa(n)
	}
	return key
}

func (s *Schema) useNewKeys(o *object) {
	properties := o.Child("properties")
	for _, key := range slices.Clone(properties.Keys()) {
		if s.renamed[key] == "" {
			continue
		}
		if properties.Get(key) == true {
			properties.Set(key, jsontree.New())
		}
		if property := properties.Child(key); property != nil {
			describe(property, "(sent as "+string(jsontree.Encode(key))+")")
		}
		properties.Rename(key, s.renamed[key])
	}
	for i, key := range o.List("required") {
		if key, _ := key.(string); s.renamed[key] != "" {
			o.List("required")[i] = s.renamed[key]
		}
	}
}
