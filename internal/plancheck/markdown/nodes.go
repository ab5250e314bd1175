package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
)

func (w *writer) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Type() == ast.TypeInline {
			w.inline(n)
		} else {
			w.block(n)
		}
	}
}

func (w *writer) block(n ast.Node) {
	w.endBlock()
	switch n := n.(type) {
	case *ast.Heading:
		w.startHeading(n.Level)
		w.children(n)
	case *ast.ListItem:
		marker, _ := n.AttributeString(markerAttribute)
		w.startItem(marker.(string), n.Pos())
		w.children(n)
		w.endItem()
	case *ast.FencedCodeBlock:
		if n.Info != nil && bytes.ContainsAny(n.Info.Value(w.source), " \t") { // It is more than a language's name.
			w.codeLine(n.Info.Segment)
		}
		for i := range n.Lines().Len() {
			w.codeLine(n.Lines().At(i))
		}
	case *ast.HTMLBlock:
		source := string(n.Lines().Value(w.source))
		if n.HasClosure() {
			source += string(n.ClosureLine.Value(w.source))
		}
		w.html(source, n.Lines().At(0).Start)
	case *ast.LinkReferenceDefinition:
		if !address.Match(n.Destination) { // It is a note, such as "[1]: 900mm".
			w.write(string(n.Lines().Value(w.source)), n.Lines().At(0).Start)
		}
	case *gfm.Table:
		w.pipeTable(n)
	default:
		w.children(n)
	}
	w.endBlock()
}

func (w *writer) codeLine(line text.Segment) {
	w.line.Kind = Code
	w.write(string(line.Value(w.source)), line.Start)
	w.endBlock()
}

func (w *writer) pipeTable(n *gfm.Table) {
	w.startTable()
	w.inPipeTable = true
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		_, isHeader := row.AttributeString(headerAttribute)
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			w.startCell(cellTag{header: isHeader}, row.Pos())
			w.children(cell)
		}
		w.endRow()
	}
	w.inPipeTable = false
	w.endTable()
}

// address matches where a link may lead. In "F[x](2+3)" the brackets are a formula's.
var address = regexp.MustCompile(`^(?:$|[a-zA-Z][a-zA-Z\d+.-]+:|[#/?]|\.\.?/|[\w%-]*[a-zA-Z]{2}[\w%-]*[/#]|.*\.[a-zA-Z]{2,5}\b)`)

func (w *writer) inline(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		w.write(w.textOf(n), n.Segment.Start)
		if n.SoftLineBreak() || n.HardLineBreak() {
			w.endLine()
		}
	case *ast.Emphasis:
		w.mark(w.style.EmphasisOn)
		w.children(n)
		w.mark(w.style.EmphasisOff)
	case *gfm.Strikethrough:
		w.leaveOut(&w.doc.Struck, n.Pos())
	case *ast.Link:
		w.link(n)
	case *ast.AutoLink:
		w.write(string(n.Label(w.source)), n.Pos())
	case *ast.Image:
		w.picture(Picture{Source: string(n.Destination), Alt: w.altText(n)}, n.Pos())
	case *ast.RawHTML:
		w.html(string(n.Segments.Value(w.source)), n.Segments.At(0).Start)
	default:
		w.children(n)
	}
}

var escape = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)

func (w *writer) textOf(n *ast.Text) string {
	written := string(n.Value(w.source))
	switch {
	case n.IsRaw() && w.inCell():
		return strings.ReplaceAll(written, `\|`, "|")
	case n.IsRaw() || !strings.ContainsAny(written, `\&`):
		return written
	}
	return escape.ReplaceAllStringFunc(written, func(s string) string {
		if s[0] == '&' {
			return html.UnescapeString(s)
		}
		return s[1:]
	})
}

func (w *writer) altText(parent ast.Node) string {
	var alt strings.Builder
	_ = ast.Walk(parent, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // The function never fails.
		if t, ok := n.(*ast.Text); ok && entering {
			alt.WriteString(w.textOf(t))
			if t.SoftLineBreak() {
				alt.WriteString(" ")
			}
		}
		return ast.WalkContinue, nil
	})
	return alt.String()
}

func (w *writer) link(n *ast.Link) {
	if !address.Match(n.Destination) {
		w.write("[", n.Pos())
		w.children(n)
		w.write("]", n.Pos())
		if n.Reference == nil {
			w.write("("+string(n.Destination)+")", n.Pos())
		}
		return
	}
	startsLine := len(w.text) == 0
	w.children(n)
	if startsLine && bytes.HasPrefix(n.Destination, []byte("#")) {
		w.linkEnd = len(w.text)
	}
}
