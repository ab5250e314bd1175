package markdown_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tenon/tenon/internal/plancheck/markdown"
)

var style = markdown.Style{
	EmphasisOn:  "‹",
	EmphasisOff: "›",
	Superscript: func(text string) string { return "^" + text },
	Subscript:   func(text string) string { return "_" + text },
	Picture:     func(p markdown.Picture) string { return "(" + p.Alt + ")" },
}

// outline returns each line's number and text, with "#" for each level of a heading and a row's cells in brackets.
func outline(doc markdown.Document) string {
	var lines []string
	for _, line := range doc.Lines {
		text := strings.Repeat("#", line.Level) + line.Text
		if line.Cells != nil {
			text = "[" + strings.Join(line.Cells, "][") + "]"
		}
		lines = append(lines, fmt.Sprint(line.Number, ":", text))
	}
	return strings.Join(lines, " / ")
}

var cases = []struct{ source, want string }{
	{"2*3*4 and 2**3**4 and (a+b)*c*(d)", "1:2*3*4 and 2**3**4 and (a+b)*c*(d)"},
	{"R*111-2 et R*111-3, R.*111-4 et R.*111-5", "1:R*111-2 et R*111-3, R.*111-4 et R.*111-5"},
	{"f_ck and f_yk, ~5 to ~6, 10~12~14", "1:f_ck and f_yk, ~5 to ~6, 10~12~14"},
	{"**Slope.**At *most* __1:12__, **or **less", "1:‹Slope.›At ‹most› ‹1:12›, ‹or ›less"},
	{"> 50 mm\n\n>= L/360\n\n> 2.5 MPa\n\n> Quoted\n\n> 4.1 Doors", "1:> 50 mm / 3:>= L/360 / 5:> 2.5 MPa / 7:Quoted / 9:4.1 Doors"},
	{"3. c\n7. g\n   - x\n\n12.\n", "1:3. c / 2:7. g / 3:- x / 5:12."},
	{"A\n\n        **30 in** wide\n\n\t## Deep", "1:A / 3:‹30 in› wide / 5:##Deep"},
	{"One\ntwo\n---\nTitle\n===", "1:One / 2:two / 4:#Title"},
	{"a<b and c>d, <min> and x < 5", "1:a<b and c>d, <min> and x < 5"},
	{"F[x](2+3), [plan](a.pdf), [site][s]\n\n[s]: https://example.com\n\n[1]: 900mm", "1:F[x](2+3), plan, site / 5:[1]: 900mm"},
	{"\\*a\\* &le; `*b* &le;` &notes", "1:*a* ≤ *b* &le; &notes"},
	{"1<sup>1</sup>/<sub>2</sub> m<sup>2</sup>, door 2<br>815", "1:1 1/2 m^2, door 2  815"},
	{"a <!-- b\nc --> d\ne<span style='display:none'>f</span><s>g</s>", "1:a   d / 3:e"},
	{"<!-- open\n\n<s>a\n\n<table>\n\nb", "1:<!-- open / 3:<s>a / 5:<table> / 7:b"},
	{"```text\n# *a*\n```", "2:# *a*"},
	{"|M| < 5\nso it holds", "1:|M| < 5 / 2:so it holds"},
	{"a | b\n--|--|--\n1 | 2 | 3 | 4\n| | 5 |\nAfter.", "1:[a][b] / 3:[1][2][3][4] / 4:[][5] / 5:After."},
	{"- item\n\n  | a | b |\n  | 1 | 2 |", "1:- item / 3:[a][b] / 4:[1][2]"},
	{"<table>\n<caption>T</caption>\n<tr><td rowspan=2>a<td>\n\n**b**\n\n</td></tr>\n<tr><td>c</table>\n**d**", "2:T / 3:[a][‹b›] / 8:[a][c] / 9:‹d›"},
	{"<table><tr><td>a<table><tr><td>1<td>2<tr><td>3</table><td>b</table>", "1:[a 1, 2; 3][b]"},
	{"<ol start=4><li>a<li><input type=checkbox checked> b</ol>", "1:4. a / 1:5. ☒ b"},
}

func TestParse(t *testing.T) {
	for _, c := range cases {
		doc, err := markdown.Parse(c.source, style)
		if got := outline(doc); got != c.want || err != nil {
			t.Errorf("%q:\n got %s, %v\nwant %s", c.source, got, err, c.want)
		}
	}
}

func TestMoreThanAMillionCellsAreRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("takes half a gigabyte")
	}
	_, err := markdown.Parse("| a "+strings.Repeat("|", 1_000_002), style)
	if !errors.Is(err, markdown.ErrTooComplex) {
		t.Errorf("got %v", err)
	}
}

func TestFileWithNoBlankLines(t *testing.T) {
	const lines = 20_000
	doc, err := markdown.Parse(strings.Repeat("**4.1 Doors.** A door is [wide](#a).\n", lines), style)
	if err != nil || len(doc.Lines) != lines || doc.Lines[lines-1].Number != lines {
		t.Errorf("got %d lines, %v", len(doc.Lines), err)
	}
}

func TestHTMLOnOneLine(t *testing.T) {
	const doors = 10_000
	doc, err := markdown.Parse(strings.Repeat("<p><span class=a>Door `D1`</span> is 30 in wide.</p>", doors), style)
	if err != nil || len(doc.Lines) != doors {
		t.Errorf("got %d lines, %v", len(doc.Lines), err)
	}
}

func TestMarkupThatTakesQuadraticTimeIsRefused(t *testing.T) {
	for _, unit := range []string{"[a](", "*a_ ", "<a b='"} {
		_, err := markdown.Parse("Fine.\n\n"+strings.Repeat(unit, 500_000), style)
		if !errors.Is(err, markdown.ErrTooComplex) || !strings.Contains(err.Error(), "line 3") {
			t.Errorf("%q: got %v", unit, err)
		}
	}
}

// Every line that is read is valid text from a line that the source has.
func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if !utf8.ValidString(source) || strings.ContainsAny(source, "\r\x00") {
			t.Skip("callers decode the text first")
		}
		doc, err := markdown.Parse(source, style)
		if err != nil {
			return
		}
		last := 1 + strings.Count(source, "\n")
		for _, line := range append(doc.Lines, markdown.ParseHTML(source, style).Lines...) {
			if line.Number < 1 || line.Number > last || !utf8.ValidString(line.Text+strings.Join(line.Cells, "")) {
				t.Fatalf("got %+v", line)
			}
		}
	})
}
