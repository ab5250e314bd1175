package importer

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// An import checks itself in three ways, and each fault that it finds is a gap
// that makes the code incomplete.

// gap adds a gap that names the first few of some things.
func (r *Report) gap(format string, things []string) {
	const most = 6
	if len(things) == 0 {
		return
	}
	list := strings.Join(things[:min(len(things), most)], ", ")
	if len(things) > most {
		list += fmt.Sprintf(" and %d more", len(things)-most)
	}
	r.Gaps = append(r.Gaps, fmt.Sprintf(format, oneLine(list)))
}

// stems returns the different words of a text, each cut short so that its plural matches too.
func stems(text string) []string {
	const shortest, longest = 4, 6
	var list []string
	for word := range wordsOf(text) {
		if len(word) >= shortest {
			list = append(list, strings.TrimSuffix(word[:min(len(word), longest)], "s"))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// checkContents reports the entries of the table of contents that no section or
// heading answers to. Their wording may differ a little, as it often does in print.
func (o *outliner) checkContents(entries []string, blocks []block) {
	const opening = 300            // bytes of a block in which its heading would be
	starting := map[string][]int{} // for each word, the blocks that start with it in them
	for i, b := range blocks {
		for _, word := range stems(b.text[:min(len(b.text), opening)]) {
			starting[word] = append(starting[word], i)
		}
	}
	numbers := map[string]bool{}
	for _, n := range o.nodes {
		numbers[number.Key(n.number)] = true
	}
	isWorded := func(title string) bool {
		words := stems(title)
		shared, most := map[int]int{}, 0
		for _, word := range words {
			for _, i := range starting[word] {
				shared[i]++
				most = max(most, shared[i])
			}
		}
		return 3*most >= 2*len(words)
	}
	var missing []string
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		found := false
		switch s := parseStart(block{kind: heading, text: entry}); s.kind {
		case division:
			title := strings.TrimPrefix(entry, s.number)
			found = numbers[number.Key(s.number)] || len(stems(title)) > 0 && isWorded(title) && !o.hasDivisionsLike(s)
		case none, bare:
			found = isWorded(entry) || indexHeading.MatchString(entry)
		default:
			// A list of tables or figures has numbers of its own.
			found = numbers[number.Key(s.number)] || s.kind == decimal && o.hasFloat(s.number)
		}
		if !found {
			missing = append(missing, fmt.Sprintf("“%.60s”", entry))
		}
	}
	o.report.gap("its contents list %s, which the import did not find", missing)
}

const maxEntries = 3000

// hasDivisionsLike reports whether the code has divisions with the label of s, such as "Chapter".
func (o *outliner) hasDivisionsLike(s start) bool {
	label, _, _ := strings.Cut(s.number, " ")
	return slices.ContainsFunc(o.nodes, func(n *node) bool {
		word, _, _ := strings.Cut(n.number, " ")
		return n.kind == division && strings.EqualFold(word, label)
	})
}

// hasFloat reports whether a table or diagram has a number.
func (o *outliner) hasFloat(number string) bool {
	return slices.ContainsFunc(o.nodes, func(n *node) bool {
		return slices.ContainsFunc(n.body, func(b block) bool { return strings.HasSuffix(b.float, " "+number) })
	})
}

// words counts the words of a text.
type words struct{ counts map[string]int }

func wordsOf(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

func (w *words) change(text string, by int) {
	if w.counts == nil {
		w.counts = map[string]int{}
	}
	for word := range wordsOf(text) {
		w.counts[word] += by
	}
}

func (w *words) add(text string)    { w.change(text, 1) }
func (w *words) remove(text string) { w.change(text, -1) }

func (w *words) total() (n int) {
	for count := range maps.Values(w.counts) {
		n += max(count, 0)
	}
	return n
}

// label matches the words that go before a number, and are not kept with it.
var label = regexp.MustCompile(`^(?:sections?|sec|articles?|art|clause|rule|regulation|requirement)$`)

// checkKept measures how much of the source is in doc, word by word.
func (r *Report) checkKept(doc codes.Document) {
	maps.DeleteFunc(r.source.counts, func(word string, _ int) bool { return label.MatchString(word) })
	before := r.source.total()
	if before == 0 {
		return
	}
	r.source.remove(doc.Title)
	for _, p := range doc.Provisions {
		r.source.remove(p.Number + " " + p.Heading + " " + p.Text)
		for _, a := range p.Advisories {
			r.source.remove(a.Title + " " + a.Text)
		}
	}
	lost := r.source.total()
	r.Kept = math.Floor(1000*float64(before-lost)/float64(before)) / 1000
	if r.Kept < 0.98 && lost > 20 {
		r.Gaps = append(r.Gaps, "its sections hold only "+percent(r.Kept)+" of its text")
	}
	r.source = words{}
}

func percent(share float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}
