package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/markdown"
)

// A code that is the source of a web site, as the ADA Standards are, has the
// tags of the site's templates among its Markdown.
var (
	templateTag     = regexp.MustCompile(`\{%.*?%\}|\{:[^}]*\}`)
	templateAddress = regexp.MustCompile(`(\]\(|=")\s*\{\{[^{}\n]*\}\}`)
	figureStart     = regexp.MustCompile(`^\{%\s*figure\b`)
	figureEnd       = regexp.MustCompile(`\{%\s*endfigure\s*%\}`)
	detailsStart    = regexp.MustCompile(`(?i)^\{%\s*details\s+((?:advisory|commentary)\b.*?)\s*%\}`)
	detailsEnd      = regexp.MustCompile(`\{%\s*enddetails\s*%\}`)
)

// resolveAddresses puts an address wherever the site would, so that its links are links.
func resolveAddresses(source string) string {
	if !strings.Contains(source, "{{") {
		return source
	}
	return templateAddress.ReplaceAllString(source, "$1/")
}

func withoutTemplateTags(text string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	return templateTag.ReplaceAllString(text, "")
}

// templateBlock reads the figure or advisory that the next line opens, and
// reports whether there is one.
func (s *scanner) templateBlock() bool {
	first := s.lines[0]
	if !strings.HasPrefix(first.Text, "{%") {
		return false
	}
	at := s.place(first)
	if figureStart.MatchString(first.Text) && s.through(figureEnd, at) != nil {
		s.report.skip(skippedFigures, at.where)
		return true
	}
	title := detailsStart.FindStringSubmatch(first.Text)
	if title == nil {
		return false
	}
	lines := s.through(detailsEnd, at)
	if lines == nil {
		return false
	}
	for i := range lines {
		lines[i].Text = withoutTemplateTags(lines[i].Text)
	}
	at.kind, at.closed, at.title = advisory, true, plain(title[1])
	inner, _ := scan(lines, s.source, s.report)
	at.text = provision(0, "", "", inner).Text
	s.flush()
	s.blocks = append(s.blocks, at)
	return true
}

// through consumes the lines up to the first that matches end. If none does it
// consumes nothing, so that a missing tag cannot swallow the sections after it.
func (s *scanner) through(end *regexp.Regexp, at block) []markdown.Line {
	if !s.unclosed[end] {
		n := 1 + slices.IndexFunc(s.lines, func(line markdown.Line) bool { return end.MatchString(line.Text) })
		if n > 0 {
			enclosed := s.lines[:n]
			s.lines = s.lines[n:]
			return enclosed
		}
	}
	s.unclosed[end] = true
	s.report.warn(unclosed, at.where)
	return nil
}
