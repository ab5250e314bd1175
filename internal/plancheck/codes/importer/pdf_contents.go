package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A PDF's contents and index only point to its text. They are left out, since a
// search would find every subject in them.

var (
	contentsHeading = regexp.MustCompile(`(?i)^(?:(?:table of )?contents|list of (?:tables|figures|diagrams)|sommaire|table des matières)(?: \(?(?:page|cont\w*\.?|suite)\)?)?:?$`)
	indexHeading    = regexp.MustCompile(`(?i)^(?:subject |alphabetical )?index(?: alphabétique)?$`)
	contentsEntry   = regexp.MustCompile(`^(.*\pL.*?)(?:\s*(?:\.\s?){3,}[ |]*|[ |]+)(?:\d{1,4}|[ivx]{1,5}|[A-Z\d]{1,2}-\d{1,3})[ |]*$`)
	leader          = regexp.MustCompile(`(?:\.\s?){4,}[ |]*\w{1,5}[ |]*$`)
	tightNumber     = regexp.MustCompile(`^([\d.]+)(\p{Lu}\p{Ll})`)
	trailingDots    = regexp.MustCompile(`[ .|]+$`)
)

// entriesOf returns the titles of those of a block's lines that end in a page number.
func entriesOf(b printed) (titles []string, lines int) {
	for line := range strings.SplitSeq(b.Text, "\n") {
		lines++
		m := contentsEntry.FindStringSubmatch(line)
		if m != nil && b.Kind != pdf.Figure {
			cells := slices.Compact(strings.Split(trailingDots.ReplaceAllString(m[1], ""), pdf.CellSeparator))
			titles = append(titles, tightNumber.ReplaceAllString(squeeze(strings.Join(cells, " ")), "$1 $2"))
		}
	}
	return titles, lines
}

// cutContents takes the table of contents out of all, and returns its entries. It
// starts at its heading or at a line with dots, and ends with the last entry before any prose.
func cutContents(all []printed, pages int, r *Report) (rest []printed, entries []string) {
	for len(all) > 0 {
		b := all[0]
		isHeaded := b.Kind != pdf.Table && contentsHeading.MatchString(b.Text)
		n, titles := 0, []string(nil)
		if isHeaded || b.page <= 2+pages/5 && leader.MatchString(b.Text) {
			n, titles = contentsLength(all)
		}
		if len(titles) < 3 || !isHeaded && !areHeadings(titles, all[n:]) {
			n = max(n, 1)
			rest, all = append(rest, all[:n]...), all[n:]
			continue
		}
		r.skip("tables of contents", pageName(b.page))
		entries, all = append(entries, titles...), all[n:]
	}
	return rest, entries
}

// areHeadings reports whether a good part of titles start later blocks. A list of loads has dots too.
func areHeadings(titles []string, later []printed) bool {
	const opening = 24 // bytes
	key := func(text string) string {
		text = number.Words(text[:min(len(text), 3*opening)])
		return text[:min(len(text), opening)]
	}
	starts := map[string]bool{}
	for _, b := range later {
		if b.Bold > 0 || b.Kind == pdf.Heading || numberLike.MatchString(b.Text) {
			starts[key(b.Text)], starts[key(b.Text[:b.Bold])] = true, true
		}
	}
	found := slices.DeleteFunc(slices.Clone(titles), func(title string) bool { return !starts[key(title)] })
	return 3*len(found) >= len(titles)
}

// contentsLength returns how many of blocks are a table of contents, and its entries.
func contentsLength(blocks []printed) (n int, entries []string) {
	const slack = 4 // blocks with no entry at the end of a page
	for from := 0; from < len(blocks) && from-n <= slack; {
		page := blocks[from:]
		end := slices.IndexFunc(page, func(b printed) bool { return b.page != page[0].page })
		if end >= 0 {
			page = page[:end]
		}
		length, titles := leadingEntries(page)
		if length == 0 {
			break
		}
		n, entries, from = from+length, append(entries, titles...), from+len(page)
	}
	return n, entries
}

// leadingEntries returns how many blocks at the top of a page are mostly entries, and those entries.
func leadingEntries(page []printed) (n int, entries []string) {
	lines := 0
	for i, b := range page {
		titles, count := entriesOf(b)
		isLarge := b.Kind == pdf.Heading && b.Scale > 1.3 && !contentsHeading.MatchString(b.Text)
		isTitle := isLarge && (len(titles) == 0 || i == 0)
		isProse := b.Kind == pdf.Paragraph && len(b.Text) > 150 && 3*len(titles) < count
		if (isTitle || isProse) && !leader.MatchString(b.Text) {
			break
		}
		lines += count
		// A heading such as "Chapter 4" ends in a number too.
		isLabel := len(titles) == 1 && !strings.Contains(titles[0], " ") && parseStart(block{kind: heading, text: b.Text}).kind != none
		if len(titles) > 0 && !isLabel && 4*(len(entries)+len(titles)) >= lines {
			n, entries = i+1, append(entries, titles...)
		}
	}
	return n, entries
}

// cutIndex takes an index out of the second half of a code, up to the next heading of its size.
func cutIndex(all []printed, pages int, r *Report) []printed {
	from := slices.IndexFunc(all, func(b printed) bool {
		isLarge := b.Kind == pdf.Heading && b.Scale > 1.1
		return isLarge && 2*b.page > pages && indexHeading.MatchString(b.Text)
	})
	if from < 0 {
		return all
	}
	to := from + 1
	for ; to < len(all); to++ {
		b := all[to]
		isLetter := len(b.Text) <= 4 || indexHeading.MatchString(b.Text)
		opensPage := b.page > all[to-1].page && b.Scale > 1.1
		isPeer := opensPage || b.Scale >= all[from].Scale
		if b.Kind == pdf.Heading && !isLetter && isPeer {
			break
		}
		// An entry is no sentence, and has no appendix's or chapter's label for a heading.
		kind := parseStart(block{text: emphasised(b)}).kind
		opensPart := b.Bold > 0 && (kind == annex || kind == division)
		isProse := len(b.Text) > 200 && strings.HasSuffix(b.Text, ".") && verb.MatchString(b.Text)
		if opensPart || isProse {
			break
		}
	}
	r.skip("indexes", pageName(all[from].page))
	return slices.Delete(all, from, to)
}
