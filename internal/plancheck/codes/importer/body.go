package importer

import (
	"regexp"
	"strings"
)

var (
	advisoryStart = regexp.MustCompile(`^((?i:advisory(?: note)?|commentary|user note|informative note|note \(informative\)|commentaire)(?: [A-Z]?\d[\d.]*(?:[^.:]{0,120})?)?)(?:\s*[.:]\s*|$)`)
	binding       = regexp.MustCompile(`(?i)\b(?:shall|must|may not|doit|doivent)\b`)
	sourceNote    = regexp.MustCompile(`^\[\d+ FR \d+.*\]$`)
	sourceDate    = regexp.MustCompile(`[A-Z][a-z]+\.? \d+, \d{4}`)
)

const skippedSourceNotes = "notes on a section's history"

// frontMatter names the text that comes before any heading.
const frontMatter = "Front matter"

// holder returns the node that text now belongs to.
func (o *outliner) holder() *node {
	if len(o.open) == 0 {
		o.enter(&node{start: start{kind: division, heading: frontMatter}, loose: true})
	}
	return o.current()
}

// add puts a block under the current node, as its text or as a note on it.
func (o *outliner) add(b block) {
	text := b.text
	if b.kind.flows() {
		text = plain(text)
	}
	if strings.HasPrefix(text, "[") && sourceNote.MatchString(text) {
		if dates := sourceDate.FindAllString(text, -1); len(o.nodes) == 1 && dates != nil {
			o.edition = "as amended to " + dates[len(dates)-1]
		} else {
			o.edition = ""
		}
		o.report.skip(skippedSourceNotes, b.where)
		o.report.source.remove(text)
		return
	}
	if len(o.open) == 0 && contentsHeading.MatchString(text) {
		return // its entries were skipped
	}
	n := o.holder()
	var last *block
	if len(n.body) > 0 {
		last = &n.body[len(n.body)-1]
	}
	switch m := advisoryStart.FindStringSubmatch(text); {
	case m != nil && b.kind != advisory:
		// A title on its own line covers what follows it.
		o.inNote = len(m[0]) == len(text)
		n.body = append(n.body, block{kind: advisory, title: m[1], text: text[len(m[0]):], level: b.level, regions: b.regions})
	case o.inNote && b.kind != heading && !exception.MatchString(text):
		o.inNote = last.level > 0
		n.body = append(n.body, block{kind: advisory, text: text, level: last.level, regions: b.regions})
	case last != nil && last.kind == advisory && b.kind == prose && b.tight && !exception.MatchString(text) && !last.closed:
		n.body = append(n.body, block{kind: advisory, text: text, regions: b.regions})
	case last != nil && last.kind == advisory && b.kind == prose && !last.closed && !exception.MatchString(text) && !listItem.MatchString(text):
		// Nothing marks where such a note ends, so its words decide and the user is told.
		if binding.MatchString(text) {
			o.report.warn("paragraphs after an advisory note that were read as binding, since they give an order", b.where)
			n.body = append(n.body, b)
		} else {
			o.report.warn("paragraphs after an advisory note that were read as more of the note, and cannot be cited", b.where)
			n.body = append(n.body, block{kind: advisory, text: text, regions: b.regions})
		}
	default:
		o.inNote = false
		n.body = append(n.body, b)
	}
}
