package codes

import (
	"cmp"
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
		found, err = r.captioned(ctx, leadingCaption(short))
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
// spells, or -1. What an appendix or a part of one is called will do, if no other is
// called so: "Key terms" for "Appendix A Key terms" or "Appendix A, Key terms".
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
		_, own, _ := strings.Cut(l.Number, ", ")
		if appendix.MatchString(number.Fold(l.Number)) && number.Words(cmp.Or(own, l.Heading)) == words {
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
)

// meantKeys returns the keys that a citation with other words in it can only mean.
// Words around a single number are its label or heading, but the annex to an article
// is not that article.
func meantKeys(citation string, mentions []string) []string {
	folded := number.Fold(citation)
	m := appendix.FindStringSubmatch(folded)
	switch {
	case leadingCaption(citation) != (caption{}), len(mentions) > 1:
	case m != nil && (len(mentions) == 0 || slices.Equal(mentions, m[1:])):
		return []string{"appendix" + m[1], "annex" + m[1], "annexe" + m[1]}
	case m != nil && len(mentions) == 1 && strings.HasPrefix(mentions[0], m[1]): // "Appendix B, paragraph B1.2"
		return mentions
	case m == nil && !attachment.MatchString(citation):
		return mentions
	}
	return nil
}
