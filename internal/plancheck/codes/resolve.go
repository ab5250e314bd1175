package codes

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// Is reports whether a citation spells the section's number or name, with or without
// a label such as "paragraph" before it and the heading after it.
func (r Ref) Is(citation string) bool {
	return number.Key(citation) == number.Key(r.Number) || r.spelledBy(number.Words(citation))
}

// spelledBy is [Ref.Is] for a citation's words. A number alone is not compared in
// this way, since "1.2" is not "1-2".
func (r Ref) spelledBy(words string) bool {
	return r.Heading != "" && words == number.Words(r.String()) || number.IsName(r.Number) && words == number.Words(r.Number)
}

// A listed is a section without its text.
type listed struct {
	Ref
	key      string
	position int
}

// resolve finds the section that a citation names.
func (r reader) resolve(ctx context.Context, citation string) (entry, error) {
	short := citation[:min(len(citation), 2*maxNumber)]
	key := number.Key(short)
	found, err := r.entries(ctx, "key = ?", key)
	if err == nil && len(found) == 0 {
		found, err = r.captioned(ctx, short)
	}
	if err != nil {
		return entry{}, err
	}
	if len(found) > 0 {
		return found[0], nil
	}

	all, err := queryAll(ctx, r.tx, func(l *listed) []any { return []any{&l.key, &l.position, &l.Number, &l.Heading} },
		"SELECT key, position, number, heading FROM sections WHERE code = ? AND key NOT NULL ORDER BY position", r.code.id)
	if err != nil {
		return entry{}, err
	}
	mentions := number.Mentions(short)
	if slices.ContainsFunc(mentions, number.Compound) {
		mentions = slices.DeleteFunc(mentions, func(k string) bool { return !number.Compound(k) })
	}
	i := named(all, short)
	if i < 0 {
		meant := meantKeys(short, mentions)
		i = slices.IndexFunc(all, func(l listed) bool { return slices.Contains(meant, l.key) })
	}
	if i >= 0 {
		return r.at(ctx, all[i].position)
	}
	near, err := r.near(ctx, all, short, append(mentions, key))
	if err != nil {
		return entry{}, err
	}
	return entry{}, &NotFoundError{Code: r.code.Name, Section: citation, Near: near}
}

// named returns the index of the section whose name, or number and heading, a citation
// spells, or -1. The end of a name will do if it is the only one: "Key terms" for
// "Appendix A, Key terms".
func named(all []listed, citation string) int {
	words := number.Words(citation)
	if !number.IsName(words) {
		return -1
	}
	var ending []int
	for i, l := range all {
		if l.spelledBy(words) {
			return i
		}
		if _, own, found := strings.Cut(l.Number, ", "); found && appendix.MatchString(number.Fold(l.Number)) && number.Words(own) == words {
			ending = append(ending, i)
		}
	}
	if len(ending) == 1 {
		return ending[0]
	}
	return -1
}

var (
	attachment = regexp.MustCompile(`(?i)^\s*(?:table|diagram|figure)|annex|appendi`)
	appendix   = regexp.MustCompile(`\b(?:appendix|annexe?|appx?\.?) ([a-z]|\d+)(?:$|[\s,:;)-]|\.\s|\.$)`)
	caption    = regexp.MustCompile(`^\s*(tableau|table|diagram|figure|fig)\.?\s*([a-z]{0,3}[.-]?\d+(?:[.-]?[a-z]?\d+)*[a-z]?\b|\b[a-z]\b)`)
)

// meantKeys returns the keys that a citation with other words in it can only mean.
// Words around a single number are its label or heading, but the annex to an article
// is not that article.
func meantKeys(citation string, mentions []string) []string {
	folded := number.Fold(citation)
	m := appendix.FindStringSubmatch(folded)
	switch {
	case caption.MatchString(folded), len(mentions) > 1:
	case m != nil && (len(mentions) == 0 || slices.Equal(mentions, m[1:])):
		return []string{"appendix" + m[1], "annex" + m[1], "annexe" + m[1]}
	case m != nil && len(mentions) == 1 && strings.HasPrefix(mentions[0], m[1]): // "Appendix B, paragraph B1.2"
		return mentions
	case m == nil && !attachment.MatchString(citation):
		return mentions
	}
	return nil
}

// captioned returns the section that holds the table or diagram that a citation names,
// if it names one: Table 1.1 need not be in section 1.1. It goes by the labels of
// printed regions, and then by captions in the text.
func (r reader) captioned(ctx context.Context, citation string) ([]entry, error) {
	label := captionLabel(citation)
	if label == "" {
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
	if i := slices.IndexFunc(labels, func(l labelled) bool { return captionLabel(l.label) == label }); i >= 0 {
		return r.entries(ctx, "position = ?", labels[i].position)
	}
	return r.entries(ctx, "key NOT NULL AND char(10) || replace(lower(text), '[', '') || ' ' GLOB ? ORDER BY position LIMIT 1", "*\n"+label+"[ :\n]*")
}

// captionLabel returns the label that a text starts with, as in "figure 3-1", or "".
func captionLabel(text string) string {
	m := caption.FindStringSubmatch(number.Fold(text))
	if m == nil {
		return ""
	}
	if m[1] == "fig" {
		m[1] = "figure"
	}
	return m[1] + " " + m[2]
}
