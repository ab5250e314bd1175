package revision

import (
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// A unit is what changes as one: a passage, or the pieces of a paragraph that a page divides.
type unit struct {
	parts    []report.Passage
	label    string   // the folded bullet or number that starts it
	text     string   // the folded text after the label
	header   string   // folded, of a row
	image    string   // a digest, of a figure or a scan
	numbered bool     // its label is one of a series
	index    int      // in its side
	hashes   []uint32 // see [unit.words]

	family  string // what it shares with units that give other values for the same thing
	common  bool   // either side has several of its family, so its place gives it its meaning
	section string // names the heading that it is under

	pair *unit // on the other side
	same bool  // its pair is itself, unchanged
}

func newUnit(parts ...report.Passage) *unit {
	u := &unit{parts: parts, header: fold(parts[0].Header)}
	u.text = fold(u.source())
	if u.isProse() {
		u.label = labelOf(u.text)
		u.text = u.text[len(u.label):]
	}
	return u
}

func (u *unit) first() *report.Passage { return &u.parts[0] }
func (u *unit) last() *report.Passage  { return &u.parts[len(u.parts)-1] }
func (u *unit) kind() report.Kind      { return u.first().Kind }
func (u *unit) isProse() bool          { return u.kind() == report.Paragraph || u.kind() == report.Heading }
func (u *unit) isImage() bool          { return u.first().IsImage() }

// key is equal for units that read and look the same, but for their labels.
func (u *unit) key() string {
	if u.isProse() {
		return u.text
	}
	return u.text + "\n" + u.header + "\n" + u.image
}

// source returns the text as the document has it.
func (u *unit) source() string {
	texts := make([]string, len(u.parts))
	for i, p := range u.parts {
		texts[i] = p.Text
	}
	return strings.Join(texts, "\n")
}

func (u *unit) passages() []int {
	indexes := make([]int, len(u.parts))
	for i, p := range u.parts {
		indexes[i] = p.Index
	}
	return indexes
}

func (u *unit) firstCell() string {
	cell, _, _ := strings.Cut(u.text, "|")
	return cell
}

// A side is one of the two submissions.
type side struct {
	doc     *report.Document
	units   []*unit
	unitOf  []*unit        // for each passage; nil for a margin
	repeats map[int]*unit  // the header that a row repeats on a later page, by the row's index
	byText  map[string]int // the first passage with each folded text
}

// index numbers the units, once they are final.
func (s *side) index() {
	s.unitOf = make([]*unit, len(s.doc.Passages))
	for i, u := range s.units {
		u.index = i
		for _, p := range u.parts {
			s.unitOf[p.Index] = u
		}
	}
	for i, header := range s.repeats {
		s.unitOf[i] = header
	}
	markNumbered(s.units)
}

// at returns the unit with an index, or nil.
func (s *side) at(index int) *unit {
	if index < 0 || index >= len(s.units) {
		return nil
	}
	return s.units[index]
}

// groupBy returns the units that have each key, in order.
func groupBy[K comparable](units []*unit, key func(*unit) K) map[K][]*unit {
	groups := map[K][]*unit{}
	for _, u := range units {
		k := key(u)
		groups[k] = append(groups[k], u)
	}
	return groups
}

func filter(units []*unit, keep func(*unit) bool) []*unit {
	var kept []*unit
	for _, u := range units {
		if keep(u) {
			kept = append(kept, u)
		}
	}
	return kept
}

func unpaired(u *unit) bool { return u.pair == nil }
