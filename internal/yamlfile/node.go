// Package yamlfile reads the YAML that people write by hand, for agent files and
// files of cases. It keeps each value as it was typed, with its place, and gathers
// every mistake with a guess at its cause. Other YAML is read with a [Stream].
package yamlfile

import (
	"regexp"
	"slices"
	"strings"
)

// A Position is a place in a file. Both numbers count from 1.
type Position struct{ Line, Column int }

// A Shape is the kind of a [Node].
type Shape int

// The shapes.
const (
	Null Shape = iota
	Scalar
	List
	Mapping
)

func (s Shape) String() string {
	return [...]string{"nothing", "a single value", "a list", "keys with values"}[s]
}

// A Node is YAML with its scalars as they were typed. What one means depends on
// its key, so that "no" and "1.10" stay text where text is wanted.
type Node struct {
	Position
	Shape  Shape
	Text   string
	Plain  bool // a scalar without quotes
	Number bool // that YAML takes for a number
	Keys   []*Node
	Values []*Node // of a list, or of the keys

	comment string // after it, on its line
	size    int    // of the tree, with its aliases written out
	bytes   int    // of its text, likewise
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	if i := slices.IndexFunc(n.Keys, func(k *Node) bool { return k.Text == key }); i >= 0 {
		return n.Values[i]
	}
	return nil
}

// Find returns the first value under n with that text, or else the first such key.
func (n *Node) Find(text string) *Node {
	if n.Shape == Scalar && n.Text == text {
		return n
	}
	for _, v := range slices.Concat(n.Values, n.Keys) {
		if found := v.Find(text); found != nil {
			return found
		}
	}
	return nil
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)

// Literal returns the JSON of a number, true or false that JSON spells the same way.
func (n *Node) Literal() (json string, ok bool) {
	word := strings.ToLower(n.Text)
	return word, n.Plain && (word == "true" || word == "false" || jsonNumber.MatchString(word))
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// Truth reads a word that some version of YAML takes for true or false.
func Truth(word string) (yes, ok bool) {
	yes, ok = truths[strings.ToLower(word)]
	return yes, ok
}
