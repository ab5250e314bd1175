package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// A layout turns the lines of a PDF into blocks, judging by size and place.
type layout struct {
	report   *Report
	bodySize float64
	repeats  map[string]int // how many lines in the margins have these letters
	places   map[place]int  // and how many are set in this place
	pages    int
	blocks   []block
	labels   int // how many blocks at the end may be the labels of a diagram
}

func readPDF(ctx context.Context, data []byte, r *Report) (codes.Document, error) {
	r.Format = "PDF"
	pages, err := pdf.Read(ctx, data)
	if err != nil {
		return codes.Document{}, err
	}
	if !slices.ContainsFunc(pages, func(p pdf.Page) bool { return !p.Scanned && len(p.Lines) > 0 }) {
		return codes.Document{}, errors.New("the PDF has no text layer: run text recognition on it, or use the publisher's own file")
	}
	l := layout{report: r, bodySize: commonSize(pages...), repeats: map[string]int{}, places: map[place]int{}, pages: len(pages)}
	for _, page := range pages {
		for _, line := range page.Lines {
			if inMargin(line) {
				l.repeats[lettersOf(line.Text)]++
				l.places[placeOf(line)]++
			}
		}
	}
	doc := codes.Document{Edition: editionLine.FindString(pages[0].Text)}
	for _, page := range pages {
		where := "page " + strconv.Itoa(page.Number)
		if page.Scanned {
			r.skip("pages with no text layer", where)
		}
		if strings.ContainsRune(page.Text, unicode.ReplacementChar) {
			r.warn("pages with letters that could not be read", where)
		}
		lines := slices.DeleteFunc(slices.Clone(page.Lines), l.isFurniture)
		if len(lines) < len(page.Lines) {
			r.skip("the running heads and page numbers of pages", "")
		}
		switch {
		case page.Number == 1 && len(pages) > 1 && commonSize(page) > 1.3*l.bodySize:
			doc.Title = coverTitle(lines)
		case page.Number <= 2+len(pages)/5 && isContents(lines):
			r.skip("pages of contents", where)
		default:
			l.read(lines, where)
		}
	}
	o := outliner{report: r}
	o.build(l.blocks)
	o.placeDiagrams()
	o.inheritHeadings()
	doc.Provisions = o.provisions()
	doc.Title = cmp.Or(doc.Title, o.title)
	return doc, nil
}

var (
	editionLine   = regexp.MustCompile(`(?i)\b(?:19|20)\d\d edition\b|\b[eé]dition:? (?:19|20)\d\d\b`)
	contentsEntry = regexp.MustCompile(`\pL[^|]*(?: \| |\.{3,}[ |]*)(?:\d+|[ivx]+)$`)
	caption       = regexp.MustCompile(`^((Table|Tableau|Diagram|Figure) [A-Z]?\d+(?:[.-]\d+)*)(?:[\s|:.–—-]+\p{Lu}|$)`)
	// A hanging number may be so far from its text that it reads as a cell.
	hanging = regexp.MustCompile(`^(?:[A-Z]{0,3}\d+(?:\.\d+)+\.?|\d+\.|\(?[a-z]{1,4}[.)]|[a-z]|\(\w\)|[•–-]) \| [^|]*\pL[^|]*$`)
)

// commonSize returns the size in which most of the text is set.
func commonSize(pages ...pdf.Page) float64 {
	amount := map[float64]int{0: 0}
	for _, page := range pages {
		for _, line := range page.Lines {
			amount[math.Round(line.Size)] += len(line.Text)
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(amount)), func(a, b float64) int { return amount[a] - amount[b] })
}

func inMargin(line pdf.Line) bool { return line.Box.Y < 0.085 || line.Box.Y > 0.915 }

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

// A place is a line's height on the page, in hundredths, and its size.
type place struct{ y, size float64 }

func placeOf(line pdf.Line) place { return place{math.Round(100 * line.Box.Y), math.Round(line.Size)} }

// isFurniture reports whether a line is a running head, a footer or a page number.
func (l *layout) isFurniture(line pdf.Line) bool {
	if _, err := strconv.Atoi(line.Text); err == nil && line.Box.Y > 0.85 {
		return true
	}
	if !inMargin(line) || l.pages == 1 {
		return false
	}
	at, repeats := placeOf(line), l.repeats[lettersOf(line.Text)]
	if at.size == l.bodySize {
		// Where margins are narrow, the text itself may start a few pages alike.
		return repeats >= max(min(3, l.pages), l.pages/4) && parseStart(block{text: line.Text}).kind == none
	}
	return repeats >= min(3, l.pages) && (at.size < l.bodySize || max(repeats, l.places[at]) >= l.pages/4) ||
		(at.y < 4 || at.y > 94) && l.places[at] >= max(3, l.pages/8)
}

// coverTitle returns the text in the two largest sizes.
func coverTitle(lines []pdf.Line) string {
	bySize := map[float64][]string{}
	for _, line := range lines {
		size := -math.Round(line.Size)
		bySize[size] = append(bySize[size], line.Text)
	}
	var parts []string
	for _, size := range slices.Sorted(maps.Keys(bySize))[:min(2, len(bySize))] {
		parts = append(parts, strings.Join(bySize[size], " "))
	}
	return strings.Join(parts, ": ")
}

func isContents(lines []pdf.Line) bool {
	entries := 0
	for _, line := range lines {
		if line.Cells <= 3 && contentsEntry.MatchString(line.Text) {
			entries++
		}
	}
	return entries >= 4 && 3*entries > 2*len(lines)
}

// read adds the lines of one page.
func (l *layout) read(lines []pdf.Line, where string) {
	l.labels = 0
	for i, line := range lines {
		size := math.Round(line.Size)
		b := block{text: squeeze(invisible.Replace(line.Text)), where: where, tight: true, small: size < l.bodySize-1}
		if line.Cells == 2 && !b.small && hanging.MatchString(b.text) {
			b.text, line.Cells = strings.Replace(b.text, " | ", " ", 1), 1
		}
		last := &block{kind: advisory}
		if len(l.blocks) > 0 {
			last = &l.blocks[len(l.blocks)-1]
		}
		m := caption.FindStringSubmatch(b.text)
		switch large := size > 1.15*l.bodySize; {
		case line.Continues && i > 0 && last.kind.flows() && !opens(b, last.text),
			line.Cells == 1 && last.kind == prose && last.small == b.small && (!line.Bold || strings.HasSuffix(b.text, ".")) && !large && wraps(last.text, b.text):
			last.text = joinLines(last.text, b.text)
			continue
		case m != nil && !strings.HasPrefix(m[2], "Table"):
			l.diagram(m[1], b)
			continue
		case line.Cells > 1 && last.kind == table:
			last.text += "\n" + tableRow(strings.Split(b.text, " | "))
			continue
		case line.Cells > 1:
			b.kind, b.text = table, tableRow(strings.Split(b.text, " | "))
		case m == nil && !b.small && (line.Bold || large) && (large || !isSentence(b.text)):
			b.kind, b.level = heading, max(1, 1000-int(size))
		}
		l.blocks = append(l.blocks, b)
		if size < l.bodySize || b.kind == table || b.kind == prose && len(b.text) < 30 && isTitle(b.text) && !listItem.MatchString(b.text) && parseStart(b).kind == none {
			l.labels++
		} else {
			l.labels = 0
		}
	}
}

func isSentence(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, ".") && verb.MatchString(text)
}

// opens reports whether b opens a section although no space sets it off from the line before.
func opens(b block, before string) bool {
	kind := parseStart(b).kind
	return kind != none && kind != bare && !wraps(before, b.text)
}

// joinLines joins a line to the one before. A hyphen at the break is kept,
// since nothing tells "non-slip" from a word that was broken to fit.
func joinLines(before, line string) string {
	if strings.HasSuffix(before, "-") && !strings.HasSuffix(before, " -") {
		return before + line
	}
	return before + " " + line
}

// diagram gathers a caption and the labels above it into one block.
func (l *layout) diagram(name string, b block) {
	first := len(l.blocks) - l.labels
	parts := []string{"[" + squeeze(strings.ReplaceAll(b.text, "|", " ")) + ": its labels only, without the drawing]"}
	for _, label := range l.blocks[first:] {
		for row := range strings.Lines(label.text) {
			parts = append(parts, strings.Trim(row, "| \n"))
		}
	}
	b.kind, b.diagram, b.text = verbatim, name, strings.Join(parts, "\n")
	l.blocks, l.labels = append(l.blocks[:first], b), 0
	l.report.warn("diagrams, of which only the labels are kept: read their limits in the PDF", name)
}

// placeDiagrams moves each diagram, which is printed wherever it fits, to the
// nearest section that refers to it.
func (o *outliner) placeDiagrams() {
	const reach = 12 // sections either way
	refers := func(i int, name string) bool {
		return i >= 0 && i < len(o.nodes) && slices.ContainsFunc(o.nodes[i].body, func(b block) bool {
			_, after, found := strings.Cut(b.text, name)
			return found && b.diagram == "" && !startsWithDigit(after)
		})
	}
	for i, n := range o.nodes {
		for j := 0; j < len(n.body); j++ {
			b := n.body[j]
			for d := 0; b.diagram != "" && d <= 2*reach; d++ {
				to := i + (d+1)/2*(1-d%2*2) // i, i-1, i+1, i-2, ...
				if !refers(to, b.diagram) {
					continue
				}
				if to != i {
					n.body, o.nodes[to].body = slices.Delete(n.body, j, j+1), append(o.nodes[to].body, b)
					j--
				}
				break
			}
		}
	}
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
		if above = append(above, ""); n.number == "" {
			above[len(above)-1] = n.heading
		}
	}
}
