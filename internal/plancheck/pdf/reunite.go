package pdf

import "slices"

// reunite moves the tables, figures and footnotes that interrupt a sentence at the
// end of a column out of its way, so that it can be quoted. Each stays on its page.
func reunite(pages [][]*block) {
	type position struct{ page, index int }
	var open position
	var paragraph *block // the last one, if it stops in mid-sentence
	for i, page := range pages {
		for j, b := range page {
			switch {
			case b.kind == Margin || paragraph != nil && b.interrupts(paragraph):
				continue
			case paragraph == nil || !b.resumes(paragraph):
			case open.page == i:
				move(page, j, open.index+1)
				j = open.index + 1
			default:
				before := pages[open.page]
				move(before, open.index, lastIndexOfText(before))
				first := slices.IndexFunc(page, func(b *block) bool { return b.kind != Margin })
				move(page, j, first)
				j = first
			}
			open, paragraph = position{i, j}, nil
			if b.breaksOff() {
				paragraph = b
			}
		}
	}
}

// move takes blocks[from] out and puts it back at index to.
func move(blocks []*block, from, to int) {
	b := blocks[from]
	if from < to {
		copy(blocks[from:to], blocks[from+1:])
	} else {
		copy(blocks[to+1:], blocks[to:from])
	}
	blocks[to] = b
}

func lastIndexOfText(blocks []*block) int {
	i := len(blocks) - 1
	for blocks[i].kind == Margin {
		i--
	}
	return i
}

func (b *block) size() float32 { return b.lines[0].main().size }

// breaksOff reports whether b is a paragraph whose last line is full and ends no sentence.
func (b *block) breaksOff() bool {
	if b.kind != Paragraph || b.label != "" {
		return false
	}
	end := last(last(b.lines))
	return end.isProse() && !endsSentence(end) && b.right-end.right < end.width()/3
}

// interrupts reports whether b is something that a paragraph flows around.
func (b *block) interrupts(paragraph *block) bool {
	if b.kind == Paragraph {
		return b.label != "" || b.size() < 0.92*paragraph.size()
	}
	return b.kind == Table || b.kind == Figure
}

// resumes reports whether b carries on a paragraph that broke off.
func (b *block) resumes(paragraph *block) bool {
	if b.kind != Paragraph || abs(b.size()-paragraph.size()) > 0.6 || b.lines[0].startsItem(last(paragraph.lines)) {
		return false
	}
	// Straight below a table, only a small letter shows that the sentence goes on.
	return b.lines[0][0].startsLower() || b.top < paragraph.top || b.left > paragraph.right
}
