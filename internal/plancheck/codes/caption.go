package codes

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// A caption names a table or a diagram, in lower case. The zero value names none.
type caption struct{ kind, number string }

var captionPattern = regexp.MustCompile(`\b(tableau|table|diagram|figure|fig)\.?\s*([a-z]{0,3}[.-]?\d+(?:[.-]?[a-z]?\d+)*[a-z]?\b|\b[a-z]\b)`)

// firstCaption returns the first caption in a text, and whether the text starts with it.
func firstCaption(text string) (c caption, leads bool) {
	text = strings.TrimSpace(number.Fold(text))
	m := captionPattern.FindStringSubmatch(text)
	if m == nil {
		return caption{}, false
	}
	c = caption{kind: m[1], number: m[2]}
	if c.kind == "fig" {
		c.kind = "figure"
	}
	return c, strings.HasPrefix(text, m[0])
}

// leadingCaption returns the caption that a text starts with, if any.
func leadingCaption(text string) caption {
	c, leads := firstCaption(text)
	if !leads {
		return caption{}
	}
	return c
}

// citedCaption returns the caption that a query cites, if any. After other words its
// number must have several parts, since "a table 2 m long" cites nothing.
func citedCaption(query string) caption {
	c, leads := firstCaption(query)
	if !leads && !number.Compound(c.number) {
		return caption{}
	}
	return c
}

// captioned returns the section that holds a table or a diagram, if there is one:
// Table 1.1 need not be in section 1.1. It goes by the labels of printed regions,
// and then by captions in the text.
func (r reader) captioned(ctx context.Context, c caption) ([]entry, error) {
	if c == (caption{}) {
		return nil, nil
	}
	type labelled struct {
		position int
		label    string
	}
	labels, err := queryAll(ctx, r.tx, func(l *labelled) []any { return []any{&l.position, &l.label} },
		`SELECT position, region.value ->> 'label' FROM sections, json_each(regions) region
		WHERE code = ? AND sections.key NOT NULL AND region.value ->> 'label' NOT NULL ORDER BY position`, r.code.id)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(labels, func(l labelled) bool { return leadingCaption(l.label) == c }); i >= 0 {
		return r.entries(ctx, "position = ?", labels[i].position)
	}
	startsLine := "*\n" + c.kind + " " + c.number + "[ :\n]*"
	return r.entries(ctx, "key NOT NULL AND char(10) || replace(lower(text), '[', '') || ' ' GLOB ? ORDER BY position LIMIT 1", startsLine)
}
