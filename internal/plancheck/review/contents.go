package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

type contentsInput struct {
	Code  string `json:"code,omitempty"`  // The code's name, if there are several
	Under string `json:"under,omitempty"` // A section's number, or a chapter's mark such as #41; by default, the whole code
}

// contents lists a code's chapters and sections, for when you want all that it has on a
// subject. Returns as many levels as fit; (+12) after an entry counts those left out below it.
//
//tenon:tool name=list_code_contents read_only
func (s shelf) contents(ctx context.Context, in contentsInput) (string, error) {
	names, err := s.named(in.Code)
	if err != nil {
		return "", err
	}
	if len(names) > 1 {
		return "", fmt.Errorf("set code to one of %s", strings.Join(names, ", "))
	}
	entries, err := s.library.Contents(ctx, names[0])
	if err != nil {
		return "", err
	}
	if in.Under != "" {
		if entries = under(entries, in.Under); entries == nil {
			return "", fmt.Errorf("code %s has no entry %.80q: give a number or a mark from its contents", names[0], in.Under)
		}
	}
	return fmt.Sprintf("Contents of %s\n%s", names[0], outline(entries, s.maxBytes/2)), checkEditions(ctx, s.library, s.editions)
}

// under returns the entry with a number or a mark, and all that it contains.
func under(entries []codes.Entry, name string) []codes.Entry {
	i := slices.IndexFunc(entries, func(e codes.Entry) bool { return isNamed(e, name) })
	if i < 0 {
		return nil
	}
	return entries[i : i+1+entries[i].Below]
}

func isNamed(e codes.Entry, name string) bool {
	if id, ok := unmark(name); ok {
		return e.ID == id
	}
	return e.Number != "" && e.Is(name)
}

// subsections lists what a section contains, each entry with the number or the mark by
// which it can be looked up.
func (s shelf) subsections(ctx context.Context, section *codes.Section, asked string) string {
	entries, _ := s.library.Contents(ctx, section.Code) // the lookup has just read the code
	entries = under(entries, cmp.Or(section.Number, strings.TrimSpace(asked)))
	if entries == nil {
		return ""
	}
	return outline(entries[1:], max(s.maxBytes/4, 2_500))
}

// mark names an entry that has no number.
func mark(e codes.Entry) string { return "#" + strconv.Itoa(e.ID) }

func unmark(text string) (id int, ok bool) {
	digits, isMark := strings.CutPrefix(strings.TrimSpace(text), "#")
	id, err := strconv.Atoi(digits)
	return id, isMark && err == nil
}

// outline spells entries to the greatest depth that fits in a number of bytes.
func outline(entries []codes.Entry, room int) string {
	deepest := 0
	for _, e := range entries {
		deepest = max(deepest, e.Depth)
	}
	for depth := deepest; len(entries) > 0; depth-- {
		text := outlineTo(entries, depth)
		if len(text) <= room {
			return text
		}
		// One more level would leave only the entry that was asked about.
		isAlone := entries[0].Below+1 == len(entries)
		if depth == entries[0].Depth || isAlone && depth == entries[0].Depth+1 {
			return text[:strings.LastIndexByte(text[:room], '\n')+1] + "(The list is cut short: search for the rest.)\n"
		}
	}
	return ""
}

func outlineTo(entries []codes.Entry, depth int) string {
	var b strings.Builder
	for _, e := range entries {
		if e.Depth > depth {
			continue
		}
		b.WriteString(strings.Repeat(" ", max(e.Depth-entries[0].Depth, 0)))
		if e.Number == "" {
			b.WriteString(mark(e) + " ")
		}
		fmt.Fprintf(&b, "%.120s", strings.TrimSpace(e.String()+" "+e.Text))
		if e.Depth == depth && e.Below > 0 {
			fmt.Fprintf(&b, " (+%d)", e.Below)
		}
		b.WriteByte('\n')
	}
	return b.String()
}
