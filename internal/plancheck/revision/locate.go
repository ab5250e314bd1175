package revision

import (
	"slices"
	"sort"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// Passage returns where an unchanged passage of the earlier document now stands,
// or where it starts if it now runs over a page. Otherwise it returns -1 and false,
// as it does for a running header or footer whose words are no longer there.
func (d *Diff) Passage(before int) (after int, same bool) {
	if before < 0 || before >= len(d.before.doc.Passages) {
		return -1, false
	}
	p, u := d.before.doc.Passages[before], d.before.unitOf[before]
	switch {
	case u == nil:
		if after, ok := d.after.byText[fold(p.Text)]; ok {
			return after, true
		}
		return -1, false
	case !u.same:
		return -1, false
	case p.Index == u.first().Index || p.Kind == report.Row:
		return u.pair.first().Index, true
	}
	return d.after.passageAt(u.moveStart(p.Start)), true
}

// Range returns where a range of the earlier document's text now stands, if all
// its passages are unchanged and still follow each other.
func (d *Diff) Range(start, end int) (newStart, newEnd int, same bool) {
	if start < 0 || start >= end || end > len(d.before.doc.Text) {
		return 0, 0, false
	}
	passages := d.before.doc.Between(start, end)
	if len(passages) == 1 {
		p := passages[0]
		if i, ok := d.Passage(p.Index); ok && d.after.doc.Passages[i].Text == p.Text {
			shift := d.after.doc.Passages[i].Start - p.Start
			return max(start, p.Start) + shift, min(end, p.End()) + shift, true
		}
	}
	var first, last *unit
	for _, p := range passages {
		u := d.before.unitOf[p.Index]
		switch {
		case u == nil || u == last || p.Index > u.last().Index: // The last is a repeated header.
			continue
		case !u.same, last != nil && u.pair.index != last.pair.index+u.index-last.index:
			return 0, 0, false
		case first == nil:
			first = u
		}
		last = u
	}
	if first == nil {
		return 0, 0, false
	}
	newStart, newEnd = first.moveStart(start), last.moveEnd(end)
	if newStart >= newEnd {
		return 0, 0, false
	}
	return newStart, newEnd, true
}

// passageAt returns the index of the passage that holds an offset.
func (s *side) passageAt(offset int) int {
	return sort.Search(len(s.doc.Passages), func(i int) bool { return s.doc.Passages[i].End() >= offset })
}

// moveStart returns the offset in an unchanged unit's pair that answers to the start of a range.
func (u *unit) moveStart(start int) int {
	from, to := u.spans(), u.pair.spans()
	i := slices.IndexFunc(from, func(s Span) bool { return s.End > start })
	switch {
	case len(from) == 0 || start <= u.first().Start:
		return u.pair.first().Start
	case i < 0:
		return u.pair.last().End()
	}
	return to[i].Start
}

// moveEnd is moveStart for the end of a range.
func (u *unit) moveEnd(end int) int {
	from, to := u.spans(), u.pair.spans()
	i := slices.IndexFunc(from, func(s Span) bool { return s.Start >= end })
	switch i {
	case -1:
		return u.pair.last().End()
	case 0:
		return to[0].Start
	}
	return to[i-1].End
}

// spans returns, for each byte of u.text, the range of the document that it was folded from.
func (u *unit) spans() []Span {
	var spans []Span
	part, partStart := 0, 0 // the part being read, and its offset in the source
	foldEach(u.source(), func(folded string, from Span) {
		for from.Start > partStart+len(u.parts[part].Text) {
			partStart += len(u.parts[part].Text) + len("\n")
			part++
		}
		shift := u.parts[part].Start - partStart
		for range len(folded) {
			spans = append(spans, Span{from.Start + shift, from.End + shift})
		}
	})
	return spans[len(u.label):]
}
