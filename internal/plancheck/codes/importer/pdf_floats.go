package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// reference matches a mention of one or several tables or diagrams, in folded text.
var (
	reference = regexp.MustCompile(`\b(table|tableau|diagram|figure)[sx]? ((?:[a-z]{0,3}\d[\w.()-]*(?:, | and | et | to | à )?)+)`)
	listed    = regexp.MustCompile(`[a-z]{0,3}\d+(?:[.-]?[a-z]?\d+)*`)
)

// floatsIn returns the labels that a text mentions, folded: "table 1.1".
func floatsIn(text string) []string {
	var labels []string
	for _, m := range reference.FindAllStringSubmatch(number.Fold(text), -1) {
		for _, n := range listed.FindAllString(m[2], -1) {
			labels = append(labels, m[1]+" "+n)
		}
	}
	return labels
}

// placeFloats moves each table and diagram that has a caption, and is printed
// wherever it fits, to the nearest section that refers to it.
func (o *outliner) placeFloats() {
	const reach = 25 // sections either way
	mentions := make([]map[string]bool, len(o.nodes))
	for i, n := range o.nodes {
		mentions[i] = map[string]bool{}
		for _, b := range n.body {
			if b.float != "" || b.small {
				continue
			}
			for _, label := range floatsIn(b.text) {
				mentions[i][label] = true
			}
		}
	}
	home := func(from int, label string) (int, bool) {
		label = strings.Join(floatsIn(label), "")
		for d := range reach {
			for _, i := range []int{from - d, from + d} {
				if i >= 0 && i < len(o.nodes) && mentions[i][label] {
					return i, true
				}
			}
		}
		return from, false
	}
	moved := make([][]block, len(o.nodes))
	for i, n := range o.nodes {
		lastPage, lastHome := "", i
		n.body = slices.DeleteFunc(n.body, func(b block) bool {
			if b.float == "" {
				return false
			}
			to, found := home(i, b.float)
			if !found && b.where == lastPage { // such as a part of the diagram before it
				to = lastHome
			}
			lastPage, lastHome = b.where, to
			// The paragraphs of a regulation are sections too, so there it stays in its place.
			if to == i && n.kind == regulated {
				return false
			}
			moved[to] = append(moved[to], b)
			return true
		})
	}
	for i, n := range o.nodes {
		n.body = append(n.body, moved[i]...)
	}
}
