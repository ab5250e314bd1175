package importer

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/grid"
)

// An element is a piece of XML: text, if it has no name.
type element struct {
	name     string
	text     string
	attrs    []xml.Attr
	children []*element
}

func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if strings.EqualFold(a.Name.Local, name) {
			return a.Value
		}
	}
	return ""
}

const maxNesting = 64

// parseElement reads the rest of the element that start opens.
func parseElement(d *xml.Decoder, start xml.StartElement, depth int) (*element, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("elements are nested more than %d deep", maxNesting)
	}
	e := &element{name: strings.ToUpper(start.Name.Local), attrs: start.Attr}
	for {
		token, err := d.Token()
		if depth == 0 && errors.Is(err, io.EOF) {
			return e, nil
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			child, err := parseElement(d, t, depth+1)
			if err != nil {
				return nil, err
			}
			e.children = append(e.children, child)
		case xml.CharData:
			e.children = append(e.children, &element{text: string(t)})
		case xml.EndElement:
			return e, nil
		}
	}
}

// An ecfr reads the XML of the electronic Code of Federal Regulations: a whole
// title, or any part or section of one.
type ecfr struct{ outliner }

func readECFR(text string, r *Report) (codes.Document, error) {
	r.Format = "eCFR XML"
	d := xml.NewDecoder(strings.NewReader(text))
	d.Entity = xml.HTMLEntity
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	root, err := parseElement(d, xml.StartElement{}, 0)
	if err != nil {
		return codes.Document{}, fmt.Errorf("%w: download it again", err)
	}
	x := ecfr{outliner{report: r}}
	x.walk(root, false)
	first := slices.IndexFunc(x.nodes, func(n *node) bool { return !n.loose })
	if first < 0 {
		return codes.Document{}, errors.New(`it is XML but not the eCFR's, whose sections are <DIV8 TYPE="SECTION"> elements`)
	}
	top := x.nodes[first]
	title := cmp.Or(x.title, strings.TrimSpace(top.number+" "+top.heading))
	return codes.Document{Title: title, Edition: x.edition, Provisions: x.provisions()}, nil
}

var (
	divElement    = regexp.MustCompile(`^DIV[1-9]$`)
	sectionNumber = regexp.MustCompile(`^(?:§+|Sec\.)?\s*\d\S*(?:\s*[-–]\s*\d\S*)?\s*`)
	dateNote      = regexp.MustCompile(`\(\w*\)$`)
)

// walk reads e. Within quoted matter, a paragraph's number is not the section's.
func (x *ecfr) walk(e *element, quoted bool) {
	where := cmp.Or(x.current().number, x.current().heading)
	switch e.name {
	case "TITLESTMT":
		x.title = plain(x.text(e))
	case "AMDDATE":
		x.edition = "as amended to " + dateNote.ReplaceAllString(plain(x.text(e)), "")
	case "HEAD", "PUBLICATIONSTMT", "SERIESSTMT", "PROFILEDESC", "PRTPAGE":
	case "CFRTOC":
		x.report.skip("tables of contents", where)
	case "AUTH", "SOURCE", "CITA", "SECAUTH", "APPRO":
		x.report.skip("notes on authority and history", where)
	case "IMG", "GPH", "MATH":
		x.report.skip(skippedFigures, where)
	case "EDNOTE", "EFFDNOT", "XREF":
		x.keep(block{kind: advisory, title: "Editorial note", text: plain(x.text(e))})
	case "TABLE", "GPOTABLE":
		x.keep(block{kind: table, text: strings.Join(x.rows(e, new(grid.Grid)), "\n")})
	default:
		if divElement.MatchString(e.name) {
			x.division(e)
		} else if isParagraph(e) {
			b := block{text: squeeze(x.text(e))}
			if quoted {
				b.kind, b.text = verbatim, plain(b.text)
			}
			x.keep(b)
		} else {
			for _, child := range e.children {
				x.walk(child, quoted || e.name == "EXTRACT" || e.name == "EXAMPLE" || e.name == "FTNT" || e.name == "NOTE")
			}
		}
	}
}

func isParagraph(e *element) bool {
	for _, child := range e.children {
		if strings.TrimSpace(child.text) != "" {
			return !strings.HasPrefix(e.name, "DIV") && e.name != ""
		}
	}
	return e.name == "P" || e.text != ""
}

func (x *ecfr) keep(b block) {
	if plain(b.text) != "" {
		n := x.holder()
		n.body = append(n.body, b)
	}
}

func (x *ecfr) division(e *element) {
	n := &node{start: start{kind: division}}
	for _, child := range e.children {
		if child.name == "HEAD" {
			n.heading = plain(x.text(child))
		}
	}
	switch label := squeeze(strings.Trim(e.attr("N"), "§ ")); e.attr("TYPE") {
	case "SECTION":
		written := sectionNumber.FindString(n.heading)
		n.kind, n.number = regulated, cmp.Or(label, strings.Trim(written, "§ "), n.heading)
		n.heading = strings.TrimSuffix(n.heading[len(written):], ".")
	case "APPENDIX":
		name, title, _ := strings.Cut(n.heading, "—")
		n.kind, n.number, n.heading = annex, cmp.Or(strings.TrimSpace(name), label), title
		if len(n.number) > maxHeading/2 {
			n.number, n.heading = label, name
		}
	}
	n.where = n.number
	if x.current().loose {
		x.open = nil
	}
	x.enter(n)
	for _, child := range e.children {
		x.walk(child, false)
	}
	x.open = x.open[:len(x.open)-1]
}

// text returns the text within e, with emphasis marks.
func (x *ecfr) text(e *element) string {
	var b strings.Builder
	b.WriteString(e.text)
	for _, child := range e.children {
		b.WriteString(x.text(child))
	}
	switch style := e.attr("T"); {
	case e.name == "SU", e.name == "SUP", e.name == "E" && style == "51":
		return superscripts.Replace(b.String())
	case e.name == "I", e.name == "B", e.name == "E" && style != "52":
		return emphasisOn + b.String() + emphasisOff
	case e.name == "IMG", e.name == "MATH":
		x.report.skip(skippedFigures, x.current().number)
		return " [image] "
	case e.name == "FR": // a fraction, which must not run into the whole number before it
		return " " + b.String()
	case e.name == "BR", e.name == "P", e.name == "HED", e.name == "LI":
		return " " + b.String() + " "
	}
	return b.String()
}

// rows reads a table in HTML's form or in the printer's own.
func (x *ecfr) rows(e *element, g *grid.Grid) []string {
	var rows []string
	for _, child := range e.children {
		switch child.name {
		case "TD", "TH", "ENT", "CHED":
			g.Add(plain(x.text(child)), child.attr("colspan"), child.attr("rowspan"))
		case "TR", "ROW", "BOXHD", "THEAD", "TBODY", "TFOOT":
			rows = append(rows, x.rows(child, g)...)
			if cells := g.EndRow(); cells != nil {
				rows = append(rows, tableRow(cells))
			}
		default:
			if note := plain(x.text(child)); note != "" {
				rows = append(rows, grid.Cell(note))
			}
		}
	}
	return rows
}
