package importer

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// Codes are read a line at a time and not by a Markdown parser, which would
// renumber their lists and take the stars of "R*111-2 et R*111-3" for emphasis.
var (
	image       = regexp.MustCompile(`!\[[^\]]*\]\([^)]*\)|<img\b(?:"[^"]*"|[^>"])*>`)
	link        = regexp.MustCompile(`\[([^\[\]]+)\]\((?:[^()]*[#/:.][^()]*)\)`)
	template    = regexp.MustCompile(`\{%.*?%\}|\{:[^}]*\}|<!--.*?-->`)
	struck      = regexp.MustCompile(`~~[^~\s](?:[^~|]*[^~\s])?~~|<(?:del|s|strike)>[^<]*</(?:del|s|strike)>`)
	superscript = regexp.MustCompile(`<sup>([^<]*)</sup>`)
	fraction    = regexp.MustCompile(`<sup>(\d+)</sup>(?:/|⁄|&frasl;)<sub>(\d+)</sub>`)
	emphasisTag = regexp.MustCompile(`<(/?)(?:strong|em|b|i)>`)
	otherTag    = regexp.MustCompile(`</?(?:(br|p|div|li|ul|ol)|a|span|u|sub|sup)(?:\s+[\w-]+=[^<>]*)?\s*/?>`)
	entity      = regexp.MustCompile(`&#?\w+;`)
	bold        = regexp.MustCompile(`(^|[^\\\pL\d*])(?:\*\*\*?([^*\s](?:[^*]|\*[^*])*?)\*\*\*?|__([^_]+)__)`)
	italic      = regexp.MustCompile(`(^|[^\\\pL\d*)])(?:\*([^*\s](?:[^*]*[^*\s\\])?)\*\B|_([^_\s][^_]*)_\b)`)
	escape      = regexp.MustCompile(`\\([[:punct:]])`)
	invisible   = strings.NewReplacer(emphasisOn, "", emphasisOff, "", "\u00ad", "", "\u200b", "", "\ufeff", "")
)

// inline turns the Markdown and HTML within a line into text with emphasis marks.
func inline(line, where string, r *Report) string {
	line = invisible.Replace(line)
	if !strings.ContainsAny(line, `<[{&*_\~`) {
		return squeeze(line)
	}
	line = image.ReplaceAllStringFunc(line, func(string) string {
		r.skip(skippedFigures, where)
		return ""
	})
	line = link.ReplaceAllString(line, "$1")
	line = template.ReplaceAllString(line, "")
	line = struck.ReplaceAllStringFunc(line, func(string) string {
		r.skip("text that is struck through", where)
		return " "
	})
	if strings.Contains(line, "<") {
		line = fraction.ReplaceAllString(line, " $1/$2")
		line = superscript.ReplaceAllStringFunc(line, superscripts.Replace)
		line = emphasisTag.ReplaceAllStringFunc(line, func(tag string) string {
			if tag[1] == '/' {
				return emphasisOff
			}
			return emphasisOn
		})
		line = otherTag.ReplaceAllStringFunc(line, func(tag string) string {
			if otherTag.FindStringSubmatch(tag)[1] != "" {
				return " "
			}
			return ""
		})
	}
	if strings.ContainsAny(line, "*_") {
		line = bold.ReplaceAllString(line, "${1}"+emphasisOn+"${2}${3}"+emphasisOff)
		line = italic.ReplaceAllString(line, "${1}"+emphasisOn+"${2}${3}"+emphasisOff)
	}
	line = escape.ReplaceAllString(line, "$1")
	return squeeze(entity.ReplaceAllStringFunc(line, html.UnescapeString))
}

const skippedFigures = "figures, which may hold limits that the text does not"

// maxColumns bounds what a cell's colspan can add to a table.
const maxColumns = 64

// A grid collects a table's cells. A cell that spans rows or columns is
// repeated in each, so that every row can be read and quoted alone.
type grid struct {
	rows    []string
	row     []string
	pending [maxColumns]struct {
		text string
		rows int
	}
}

func (g *grid) fill() {
	for len(g.row) < maxColumns && g.pending[len(g.row)].rows > 0 {
		above := &g.pending[len(g.row)]
		above.rows--
		g.row = append(g.row, above.text)
	}
}

func (g *grid) cell(text, colspan, rowspan string) {
	columns, _ := strconv.Atoi(colspan) // absent or malformed means 1
	rows, _ := strconv.Atoi(rowspan)
	const longestRepeat = 120 // a longer cell is a note, not a label
	if len(text) > longestRepeat {
		columns = 1
	}
	g.fill()
	for range max(1, min(columns, maxColumns)) {
		if i := len(g.row); i < maxColumns {
			g.pending[i].text, g.pending[i].rows = text, rows-1
			if len(text) > longestRepeat {
				g.pending[i].text = "(as above)"
			}
		}
		g.row = append(g.row, text)
	}
}

func (g *grid) endRow() {
	if len(g.row) > 0 {
		g.fill()
		g.rows, g.row = append(g.rows, tableRow(g.row)), nil
	}
}

// htmlTable returns the caption and the rows of an HTML table.
func htmlTable(source string) string {
	var g grid
	var text strings.Builder
	var cell map[string]string // the attributes of the open cell, if there is one
	raised := false
	source = fraction.ReplaceAllString(source, " $1/$2")
	flush := func() {
		if cell != nil {
			g.cell(squeeze(text.String()), cell["colspan"], cell["rowspan"])
		} else if caption := squeeze(text.String()); caption != "" {
			g.endRow()
			g.rows = append(g.rows, caption)
		}
		cell = nil
		text.Reset()
	}
	for z := html.NewTokenizer(strings.NewReader(source)); z.Next() != html.ErrorToken; {
		switch t := z.Token(); {
		case t.Type == html.TextToken && raised:
			text.WriteString(superscripts.Replace(t.Data))
		case t.Type == html.TextToken:
			text.WriteString(t.Data)
		case t.Data == "td" || t.Data == "th":
			flush()
			if t.Type != html.EndTagToken {
				cell = map[string]string{}
				for _, a := range t.Attr {
					cell[a.Key] = a.Val
				}
			}
		case t.Data == "tr":
			flush()
			g.endRow()
		case t.Data == "sup":
			raised = t.Type == html.StartTagToken
		case t.Data == "br" || t.Data == "p" || t.Data == "li":
			text.WriteString(" ")
		}
	}
	flush()
	g.endRow()
	return strings.Join(g.rows, "\n")
}
