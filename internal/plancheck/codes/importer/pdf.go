package importer

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A printed is a block of a PDF, with its page.
type printed struct {
	pdf.Block
	page int
}

func pageName(n int) string { return "page " + strconv.Itoa(n) }

func readPDF(ctx context.Context, data []byte, r *Report) (codes.Document, error) {
	r.Format = "PDF"
	pages, err := pdf.Read(ctx, data)
	if err != nil {
		return codes.Document{}, err
	}
	if !slices.ContainsFunc(pages, func(p pdf.Page) bool { return !p.Scanned && p.Text != "" }) {
		return codes.Document{}, errors.New("the PDF has no text layer: run text recognition on it, or use the publisher's own file")
	}
	all := gather(pages, r)
	all, contents := cutContents(all, len(pages), r)
	all = commentaryLast(cutIndex(all, len(pages), r))

	doc := codes.Document{Edition: squeeze(editionLine.FindString(pages[0].Text)), PDF: data, Pages: len(pages)}
	p := &printer{report: r, spelling: spellingOf(all)}
	cover := coverOf(all, len(pages))
	if cover != nil {
		doc.Title, all = coverTitle(cover), all[len(cover):]
		p.addCover(cover)
	} else {
		doc.Title = openingTitle(all)
	}
	for _, b := range all {
		p.add(b)
	}
	o := outliner{report: r}
	o.build(p.blocks)
	o.placeFloats()
	o.inheritHeadings()
	doc.Provisions = o.provisions()
	doc.Title = cmp.Or(doc.Title, o.title)
	o.checkNumbering()
	o.checkContents(contents, p.blocks)
	return doc, nil
}

// gather returns the blocks of all the pages, without their margins. A page that
// has no text layer is one picture.
func gather(pages []pdf.Page, r *Report) []printed {
	var all []printed
	var unread []string
	countRareMargins(pages, r)
	for _, page := range pages {
		blocks := slices.DeleteFunc(slices.Clone(page.Blocks), isMargin)
		if len(blocks) < len(page.Blocks) {
			r.skip("the running heads and page numbers of pages", "")
		}
		if page.Struck {
			r.skip(skippedStruck, pageName(page.Number))
		}
		isDiagram := slices.ContainsFunc(blocks, func(b pdf.Block) bool { return b.Kind == pdf.Figure && b.Label != "" })
		switch {
		case page.Scanned && !isDiagram:
			blocks = slices.DeleteFunc(blocks, func(b pdf.Block) bool { return b.Kind == pdf.Figure && b.Text == "" })
			blocks = append(blocks, pdf.Block{Kind: pdf.Figure, Box: pdf.WholePage})
			isCover := page.Number == 1 || page.Number == len(pages) && page.Text != ""
			if !isCover {
				unread = append(unread, strconv.Itoa(page.Number))
			}
		case strings.ContainsRune(page.Text, unicode.ReplacementChar):
			r.warn("pages with characters that could not be read, which stand as \uFFFD", pageName(page.Number))
		}
		for _, b := range blocks {
			all = append(all, printed{b, page.Number})
		}
	}
	r.gap("no text could be read on these pages, which are kept as pictures: %s", unread)
	return all
}

// countRareMargins counts as lost whatever was taken for a margin, and has words that
// no other page's margin has. It may have been the first or last line of the text.
func countRareMargins(pages []pdf.Page, r *Report) {
	var margins words
	for _, page := range pages {
		for _, b := range page.Blocks {
			if b.Kind == pdf.Margin {
				margins.add(b.Text)
			}
		}
	}
	for word, n := range margins.counts {
		if n == 1 && !strings.ContainsFunc(word, unicode.IsDigit) {
			r.source.add(word)
		}
	}
}

var jumpLine = regexp.MustCompile(`(?i)^\(?(?:continued(?: (?:on|from|overleaf)\b.{0,20})?|suite(?: page \d+)?)\)?$`)

// isMargin reports whether a block only helps a reader to find their way.
func isMargin(b pdf.Block) bool { return b.Kind == pdf.Margin || jumpLine.MatchString(b.Text) }

var editionLine = regexp.MustCompile(`(?i)\b(?:19|20)\d\d\s[eé]dition\b|\b[eé]dition:?\s(?:19|20)\d\d\b`)

// coverOf returns the blocks of the first page if it is a cover: most of it is in large type.
func coverOf(all []printed, pages int) []printed {
	n := slices.IndexFunc(all, func(b printed) bool { return b.page > 1 })
	if n <= 0 || pages == 1 {
		return nil
	}
	large, rest := 0, 0
	for _, b := range all[:n] {
		if b.Scale >= 1.25 {
			large += len(b.Text)
		} else {
			rest += len(b.Text)
		}
	}
	isRule := func(b printed) bool {
		isText := isSentence(b.Text) || b.Kind == pdf.Paragraph && endsClause(b.Text)
		return isText && numberLike.MatchString(b.Text)
	}
	if large == 0 || rest > max(large, 600) || slices.ContainsFunc(all[:n], isRule) {
		return nil
	}
	return all[:n]
}

// coverTitle returns the words in the largest type, and in the next largest if those are few.
func coverTitle(cover []printed) string {
	cover = slices.DeleteFunc(slices.Clone(cover), func(b printed) bool {
		letters := len(strings.Join(strings.FieldsFunc(b.Text, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
		return b.Kind != pdf.Heading || letters < 4 || editionLine.MatchString(b.Text)
	})
	slices.SortStableFunc(cover, func(a, b printed) int { return cmp.Compare(b.Scale, a.Scale) })
	var title string
	for i, b := range cover {
		switch {
		case i == 0 || b.Scale == cover[i-1].Scale:
			title += " " + b.Text
		case len(title) > 40 || strings.Contains(title, ": "):
			return squeeze(title)
		default:
			title += ": " + b.Text
		}
	}
	return squeeze(title)
}

// openingTitle returns the heading that a code with no cover starts with, if no other is as large.
func openingTitle(all []printed) string {
	if len(all) == 0 || all[0].Kind != pdf.Heading || parseStart(block{kind: heading, text: all[0].Text}).kind != none {
		return ""
	}
	isPeer := func(b printed) bool { return b.Kind == pdf.Heading && b.Scale >= all[0].Scale }
	if slices.ContainsFunc(all[1:], isPeer) {
		return ""
	}
	return squeeze(all[0].Text)
}

// inheritHeadings heads each paragraph that has only a number with the
// unnumbered headings that it stands under, the document's title aside.
func (o *outliner) inheritHeadings() {
	var above []string // by depth; empty for a numbered heading
	for _, n := range o.nodes {
		above = above[:min(len(above), n.depth)]
		if n.kind != division && n.heading == "" {
			from := len(above)
			for from > max(min(1, len(above)-1), len(above)-2, 0) && above[from-1] != "" {
				from--
			}
			n.heading = strings.Join(above[from:], ": ")
		}
		above = append(above, "")
		if n.number == "" {
			above[len(above)-1] = n.heading
		}
	}
}
