package importer

import (
	"regexp"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// A block is a paragraph, a heading, a table or an advisory note. Every format
// but CSV and JSON is first turned into blocks.
type block struct {
	kind   blockKind
	text   string // prose and headings may hold emphasis marks
	title  string // an advisory's; with none, it carries on the advisory before it
	closed bool   // an advisory whose end is marked
	level  int    // a heading's, from 1
	tight  bool   // no blank line comes before it
	where  string // "line 12", "page 3"

	// These are known only in a PDF.
	small   bool   // set smaller than the body, as notes are
	float   string // the label of the table or diagram that it is, or is the caption or a note of
	regions []codes.Region
}

type blockKind int

const (
	prose blockKind = iota
	heading
	table
	verbatim // quoted matter or a diagram, whose numbers open no section
	advisory
)

// flows reports whether blocks of this kind are running text, whose line breaks mean nothing.
func (k blockKind) flows() bool { return k == prose || k == heading }

// Bold or italic type is often all that tells a run-in heading from the text
// after it, so these two control characters mark it until the outline is built.
const (
	emphasisOn  = "\x02"
	emphasisOff = "\x03"
)

var emphasisMarks = strings.NewReplacer(emphasisOn, "", emphasisOff, "")

// plain returns text without emphasis marks, and with single spaces.
func plain(text string) string { return squeeze(emphasisMarks.Replace(text)) }

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// provision returns the provision that has body as its text and notes.
func provision(depth int, number, heading string, body []block) codes.Provision {
	p := codes.Provision{Depth: depth, Number: number, Heading: heading}
	var text strings.Builder
	var notes [][]string // the paragraphs of each advisory
	for i, b := range body {
		p.Regions = addRegions(p.Regions, b.regions)
		if b.kind == advisory {
			if b.title != "" || notes == nil {
				p.Advisories, notes = append(p.Advisories, codes.Advisory{Title: b.title}), append(notes, nil)
			}
			notes[len(notes)-1] = append(notes[len(notes)-1], b.text)
			continue
		}
		if b.kind.flows() {
			b.text = plain(b.text)
		}
		if b.text == "" {
			continue
		}
		if b.tight && b.kind.flows() && i > 0 && body[i-1].kind.flows() {
			text.WriteString("\n")
		} else {
			text.WriteString("\n\n")
		}
		text.WriteString(b.text)
	}
	for i, note := range notes {
		p.Advisories[i].Text = strings.TrimSpace(strings.Join(note, "\n"))
	}
	p.Text = strings.TrimSpace(text.String())
	return p
}

// addRegions adds more to regions. Text that stands just under the text before it extends that region.
func addRegions(regions, more []codes.Region) []codes.Region {
	const gap = 0.04 // of the page's height
	for _, r := range more {
		if len(regions) > 0 {
			last := &regions[len(regions)-1]
			alike := last.Page == r.Page && last.Label == r.Label && (last.Kind == codes.TextRegion || last.Label != "") && last.Kind == r.Kind
			adjoins := r.Y < last.Y+last.H+gap && r.Y+r.H > last.Y-gap && r.X < last.X+last.W && last.X < r.X+r.W
			if alike && adjoins {
				last.Rect = last.Union(r.Rect)
				continue
			}
		}
		regions = append(regions, r)
	}
	return regions
}

// tableRow formats one row of a table.
func tableRow(cells []string) string {
	for len(cells) > 1 && plain(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return plain("| " + strings.Join(cells, " | ") + " |")
}

var (
	superscripts = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

	// unfinished matches the end of a line that cannot be the end of a sentence or a heading.
	unfinished = regexp.MustCompile(`(?i)(?:[,§]|(?:^|\s)(?:and|or|of|in|to|with|by|at|the|see|per|than|under|through|from|` +
		`sections?|paragraphs?|clauses?|articles?|tables?|figures?|diagrams?|de|du|des|à|aux?|et|ou|l['’]))$`)
	lowerStart = regexp.MustCompile(`^\p{Ll}`)
	listItem   = regexp.MustCompile(`^\x02?(?:\(?(?:[a-zA-Z]|[ivx]{1,4}|\d{1,2})[.)°]\x03?(?:\s|$)|[-•–]\s)`)
)

// wraps reports whether line carries on the sentence of the line before it.
func wraps(before, line string) bool {
	tail := before[max(0, len(before)-16):]
	return !listItem.MatchString(line) && (lowerStart.MatchString(line) || unfinished.MatchString(tail))
}
