package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// provisions returns the finished outline.
func (o *outliner) provisions() []codes.Provision {
	o.dropContents()
	headed := slices.DeleteFunc(slices.Clone(o.nodes), func(n *node) bool { return n.loose })
	if len(headed) == 1 && o.title == "" {
		o.title = strings.TrimSpace(headed[0].number + " " + headed[0].heading)
	}
	var all []codes.Provision
	var above []*node
	first := map[string]int{} // by key, an index in all
	copies := map[string]int{}
	for i, n := range o.nodes {
		above = append(above[:min(len(above), n.depth)], n)
		parent := i+1 < len(o.nodes) && o.nodes[i+1].depth > n.depth
		if n.kind == division && parent && len(n.body) == 0 {
			all = append(all, provision(n.depth, "", n.heading, nil))
			continue
		}
		if !parent && len(n.body) == 0 { // a rule short enough to pass for a heading
			n.body = []block{{text: n.heading}}
		}
		if n.number == "" {
			n.number, n.heading, n.named = nameOf(above), "", true
		}
		key := number.Key(n.number)
		copies[key]++
		if copies[key] == 1 {
			first[key] = len(all)
		} else {
			o.renumber(n, copies[key], &all[first[key]])
		}
		n.body = slices.Insert(n.body, 0, block{regions: n.head})
		if n.kind == regulated {
			all = append(all, paragraphs(n, o.report)...)
		} else {
			all = append(all, provision(n.depth, n.number, n.heading, n.body))
		}
	}
	return all
}

// nameOf returns what the last of path is cited by, since it has only a heading:
// that heading, after the number of the nearest section above that has one.
func nameOf(path []*node) string {
	name := strings.TrimRight(fmt.Sprintf("%.*s", maxHeading/2, path[len(path)-1].heading), ".:; ")
	if number.Key(name) == "" {
		name = "Untitled"
	}
	for _, n := range slices.Backward(path[:len(path)-1]) {
		if n.number == "" || n.named || n.kind == division {
			continue
		}
		if n.kind == labelled && startsWithDigit(n.number) {
			return "Section " + n.number + ", " + name
		}
		return n.number + ", " + name
	}
	return name
}

// renumber tells the nth section with some number from the original. Neither text
// is dropped, since only the publisher knows which is in force.
func (o *outliner) renumber(n *node, nth int, original *codes.Provision) {
	if n.kind != division {
		o.report.warn(`numbers used more than once, whose later texts are numbered as in "4.1 [2]"`, n.number)
	}
	n.number = fmt.Sprintf("%s [%d]", n.number, nth)
	if nth == 2 && n.kind != division {
		original.Advisories = append(original.Advisories, codes.Advisory{
			Title: "Note from the import", Text: "The source uses this number again: see " + n.number + ".",
		})
	}
}

// dropContents drops the nodes that have no text anywhere under them and whose
// numbers or headings come again later: they were a table of contents.
func (o *outliner) dropContents() {
	later := map[string]bool{}
	var kept []*node
	for _, n := range slices.Backward(o.nodes) {
		key, title := number.Key(n.number), number.Key(n.heading)
		parent := len(kept) > 0 && kept[len(kept)-1].depth > n.depth
		// An entry may have been taken for a number and a short rule.
		isShortRule := len(n.body) == 1 && n.heading == ""
		if isShortRule && later[key] && later[number.Key(plain(n.body[0].text))] {
			n.heading, n.body = n.body[0].text, nil
		}
		empty := len(n.body) == 0 && !parent
		isListed := n.number != "" || later[title]
		switch {
		case empty && n.kind == division && isListed:
			o.report.source.remove(n.heading)
		case empty && n.kind != division && later[key]:
			o.report.skip(skippedContents, n.where)
			o.report.source.remove(n.number + " " + n.heading)
		default:
			later[title] = true
			for later[key] = true; number.Compound(key); later[key] = true {
				key = key[:strings.LastIndexAny(key, ".-(")]
			}
			kept = append(kept, n)
		}
	}
	slices.Reverse(kept)
	o.nodes = kept
}
