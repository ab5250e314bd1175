package review

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/report"
)

// This file reads passages back out of the prompts of format 1, so it must not
// follow changes to partPrompt.

var (
	listedNumber = regexp.MustCompile(`(?m)^\[([1-9]\d{0,6})\] `)
	listedScan   = regexp.MustCompile(`^\(page (\d+) is scanned: it is image \d+\)$`)
	listedPlace  = regexp.MustCompile(`(page|line) (\d+)`)
)

// earlierPassages returns the passages up to the end of the last part that began, and
// the extent of each of those parts. The function holds says whether words are the
// report's own, which tells them from what the prompt added.
func (m *manifest) earlierPassages(journals []journal, holds func(string) bool) ([]report.Passage, []extent, error) {
	var passages []report.Passage
	var extents []extent
	for i, j := range journals {
		if !j.begun {
			continue
		}
		tag := "report-" + m.Text[:12]
		_, listing, _ := strings.Cut(j.prompt, " Each passage starts with its number.\n<"+tag+">\n")
		listing, _, _ = strings.Cut(listing, "</"+tag+">")
		first, listed := readListing(listing, len(passages), len(extents) < i, holds)
		if len(listed) == 0 {
			return nil, nil, fmt.Errorf("the journal does not list the passages of part %d", i+1)
		}
		// A part whose scan could not be drawn never began. Blanks keep its numbers.
		skipped := extent{len(passages), first}
		for len(extents) < i {
			extents = append(extents, skipped)
		}
		for len(passages) < first {
			passages = append(passages, report.Passage{Kind: report.Margin})
		}
		passages = append(passages, listed...)
		extents = append(extents, extent{first, len(passages)})
		from, to, _ := strings.Cut(m.Places[i], " to ")
		setPlace(&passages[first], from)
		setPlace(&passages[len(passages)-1], to)
		if to == "" {
			setPlace(&passages[len(passages)-1], from)
		}
	}
	anchor(passages, allFindings(journals))
	return passages, extents, nil
}

// readListing returns the passages of a listing of lines such as "[7] text", and the
// index of the first. That is next, unless the listing comes after a gap.
func readListing(listing string, next int, afterGap bool, holds func(string) bool) (first int, passages []report.Passage) {
	type label struct {
		index, start, end int
		doubtful          bool // the report has these words too, as in a list of references
	}
	var labels []label
	lastSure := map[int]int{} // by index, in labels
	highestSure := -1
	for i, at := range listedNumber.FindAllStringSubmatchIndex(listing, -1) {
		number, _ := strconv.Atoi(listing[at[2]:at[3]])
		l := label{number - 1, at[0], at[1], holds(listing[at[0]:])}
		labels = append(labels, l)
		if !l.doubtful {
			lastSure[l.index], highestSure = i, max(highestSure, l.index)
		}
	}
	var starts []label
	for i, l := range labels {
		expected := l.index == next || afterGap && starts == nil && l.index > next
		isText := l.doubtful && (lastSure[l.index] > i || starts != nil && l.index > highestSure)
		if expected && !isText {
			starts, next = append(starts, l), l.index+1
		}
	}
	for i, l := range starts {
		end := len(listing)
		if i+1 < len(starts) {
			end = starts[i+1].start
		}
		passages = append(passages, listedPassage(strings.TrimSuffix(listing[l.end:end], "\n"), holds))
	}
	return next - len(starts), passages
}

func listedPassage(text string, holds func(string) bool) report.Passage {
	if m := listedScan.FindStringSubmatch(text); m != nil && !holds(text) {
		page, _ := strconv.Atoi(m[1])
		return report.Passage{Kind: report.Scan, Page: page}
	}
	if title, marked := strings.CutPrefix(text, "# "); marked && !holds(text) {
		return report.Passage{Kind: report.Heading, Text: title}
	}
	return report.Passage{Text: text}
}

// setPlace gives a passage the page or the line of a place such as "page 3".
func setPlace(p *report.Passage, place string) {
	m := listedPlace.FindStringSubmatch(place)
	if m == nil {
		return
	}
	n, _ := strconv.Atoi(m[2])
	if m[1] == "page" {
		p.Page = n
	} else {
		p.Line = n
	}
}

// anchor gives passages the places that findings recorded, and fills the blanks of a
// part that never began, so that the findings after it stand at their offsets.
func anchor(passages []report.Passage, findings []Finding) {
	starts := map[int]int{} // of the passages that findings quote
	for _, f := range findings {
		e := f.Evidence
		i := e.Passages[0]
		if i >= len(passages) {
			continue
		}
		setPlace(&passages[i], e.Place)
		line, _, _ := strings.Cut(e.Quote, "\n")
		starts[i] = e.Start - max(0, strings.Index(passages[i].Text, line))
	}
	offset, blank := 0, -1
	for i, p := range passages {
		if p.Kind == report.Margin {
			blank = i
		}
		if start, known := starts[i]; known && blank >= 0 && start >= offset && start <= report.MaxTextBytes {
			passages[blank].Text = strings.Repeat(" ", start-offset)
			offset, blank = start, -1
		}
		offset += len(p.Text) + 1
	}
}
