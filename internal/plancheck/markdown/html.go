package markdown

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// htmlState is what the tags so far have left open.
type htmlState struct {
	lastClosed map[string]int // by element, the offset of its last closing tag
	skipping   skipped
	scripts    scripts
	lists      []int // for each open list, the number of its next item, or 0 for bullets
}

// skipped is an element whose content is left out.
type skipped struct {
	name  string
	depth int
}

// scripts are the offsets, in the line's text, of raised or lowered type.
type scripts struct {
	open      bool
	start     int
	raised    string // the last superscript, which may be a fraction's numerator
	raisedAt  int
	raisedEnd int
}

var (
	blockTags = strings.Fields("address article aside blockquote body caption center dd details div dl dt fieldset " +
		"figcaption figure footer form header hr html main nav p pre section summary")
	phraseTags = strings.Fields("a abbr big cite code col colgroup font kbd label link mark meta o:p picture q samp small " +
		"source span tbody tfoot thead time tt u var wbr ins")
	emphasisTags = strings.Fields("b strong i em")
	struckTags   = strings.Fields("s del strike")
	unshownTags  = strings.Fields("script style head template")
	tableTags    = strings.Fields("table tr td th")
	otherTags    = strings.Fields("br img input sup sub ol ul li h1 h2 h3 h4 h5 h6")
	knownTags    = slices.Concat(blockTags, phraseTags, emphasisTags, struckTags, unshownTags, tableTags, otherTags)

	switches = strings.Fields("alt border checked class disabled hidden markdown nowrap open style") // attributes that need no value

	closingTag = regexp.MustCompile(`</([a-zA-Z][a-zA-Z\d]*)\s*>`)
	hidingCSS  = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	spaces     = regexp.MustCompile(`[ \t\n]{2,}|[\t\n]`)
)

// closedAfter reports whether something after an offset closes an element or, for "!--", a comment.
func (w *writer) closedAfter(name string, offset int) bool {
	if w.lastClosed == nil {
		w.lastClosed = map[string]int{"!--": bytes.LastIndex(w.source, []byte("-->"))}
		for at := 0; ; {
			tag := closingTag.FindSubmatchIndex(w.source[at:])
			if tag == nil {
				break
			}
			w.lastClosed[strings.ToLower(string(w.source[at+tag[2]:at+tag[3]]))] = at + tag[0]
			at += tag[1]
		}
	}
	return w.lastClosed[name] > offset
}

// html writes HTML that starts at an offset.
func (w *writer) html(source string, offset int) {
	// Inside a list or a quotation the source has indents that the HTML lacks,
	// so places are counted in lines.
	line := w.lineAt(offset)
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		if kind == html.ErrorToken {
			w.write(raw, offset) // A tag that the end cuts short is text.
			return
		}
		w.token(tokens, raw, offset)
		offset += len(raw)
		if n := strings.Count(raw, "\n"); n > 0 {
			line += n
			offset = w.newlines[min(line-2, len(w.newlines)-1)] + len(raw) - strings.LastIndexByte(raw, '\n')
		}
	}
}

func (w *writer) token(tokens *html.Tokenizer, raw string, offset int) {
	switch t := tokens.Token(); {
	case t.Type == html.TextToken:
		indent := len(raw) - len(strings.TrimLeft(raw, " \t\n"))
		w.write(spaces.ReplaceAllString(t.Data, " "), offset+indent)
	case t.Type == html.CommentToken && strings.HasPrefix(raw, "<!--"):
		w.leaveOut(&w.doc.Hidden, offset)
	case t.Type == html.DoctypeToken:
	case w.skipping.depth > 0:
		w.skip(t, offset)
	case !isTag(t):
		tokens.NextIsNotRawText()
		w.write(raw, offset)
	case t.Type == html.EndTagToken:
		w.endTag(t.Data)
	default:
		w.startTag(t, raw, offset)
	}
}

// isTag tells HTML from "<min>" or "a<b and c>d".
func isTag(t html.Token) bool {
	isWord := func(a html.Attribute) bool { return a.Val == "" && !slices.Contains(switches, a.Key) }
	allWords := len(t.Attr) > 0 && !slices.ContainsFunc(t.Attr, func(a html.Attribute) bool { return !isWord(a) })
	return t.Type != html.CommentToken && slices.Contains(knownTags, t.Data) && !allWords
}

func attribute(t html.Token, name string) (value string, found bool) {
	i := slices.IndexFunc(t.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return t.Attr[i].Val, true
}

func value(t html.Token, name string) string {
	v, _ := attribute(t, name)
	return v
}

func (w *writer) skip(t html.Token, offset int) {
	switch {
	case t.Data != w.skipping.name:
	case t.Type == html.StartTagToken:
		w.skipping.depth++
	case t.Type == html.EndTagToken:
		w.skipping.depth--
	}
	if !w.closedAfter(w.skipping.name, offset) {
		w.skipping.depth = 0 // An element that is opened more often than closed must not hide the rest.
	}
}

func (w *writer) startTag(t html.Token, raw string, offset int) {
	_, hidden := attribute(t, "hidden")
	hidden = hidden || slices.Contains(unshownTags, t.Data) || hidingCSS.MatchString(value(t, "style"))
	struck := slices.Contains(struckTags, t.Data) || strings.Contains(value(t, "style"), "line-through")
	switch {
	case t.Data == "img" && hidden:
	case (hidden || struck || t.Data == "table") && !w.closedAfter(t.Data, offset):
		w.doc.Unclosed = append(w.doc.Unclosed, w.lineAt(offset))
		w.write(raw, offset)
	case (hidden || struck) && t.Type == html.StartTagToken:
		w.startSkipping(t.Data, struck, offset)
	case slices.Contains(tableTags, t.Data):
		w.tableTag(t, offset)
	case slices.Contains(emphasisTags, t.Data):
		w.mark(w.style.EmphasisOn)
	case slices.Contains(blockTags, t.Data):
		w.endBlock()
	default:
		w.otherTag(t, offset)
	}
}

func (w *writer) startSkipping(name string, struck bool, offset int) {
	switch {
	case struck:
		w.leaveOut(&w.doc.Struck, offset)
	case name != "style" && name != "head": // These hold no words of the author's.
		w.leaveOut(&w.doc.Hidden, offset)
	}
	w.skipping = skipped{name, 1}
}

func (w *writer) tableTag(t html.Token, offset int) {
	switch {
	case t.Data == "table" && !w.inPipeTable:
		w.startTable()
	case w.table == nil || w.inPipeTable:
		w.apart = true
	case t.Data == "tr":
		w.endRow()
	default:
		w.startCell(cellTag{t.Data == "th", value(t, "colspan"), value(t, "rowspan")}, offset)
	}
}

func (w *writer) otherTag(t html.Token, offset int) {
	switch t.Data {
	case "br":
		w.apart = true
	case "img":
		w.picture(Picture{Source: value(t, "src"), Alt: value(t, "alt")}, offset)
	case "input":
		w.write(inputValue(t), offset)
	case "sup", "sub":
		w.scripts.open, w.scripts.start = true, len(w.text)
	case "ul":
		w.lists = append(w.lists, 0)
	case "ol":
		start, _ := strconv.Atoi(value(t, "start")) // Absent or malformed means 1.
		w.lists = append(w.lists, cmp.Or(start, 1))
	case "li":
		w.endBlock()
		w.startItem(w.nextMarker(), offset)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.endBlock()
		w.startHeading(int(t.Data[1] - '0'))
	}
}

func inputValue(t html.Token) string {
	_, checked := attribute(t, "checked")
	switch kind := strings.ToLower(value(t, "type")); {
	case kind == "hidden":
		return ""
	case kind != "checkbox" && kind != "radio":
		return value(t, "value")
	case checked:
		return "☒"
	}
	return "☐"
}

func (w *writer) nextMarker() string {
	last := len(w.lists) - 1
	if last < 0 || w.lists[last] == 0 {
		return "-"
	}
	w.lists[last]++
	return strconv.Itoa(w.lists[last]-1) + "."
}

func (w *writer) endTag(name string) {
	switch {
	case slices.Contains(tableTags, name) && (w.table == nil || w.inPipeTable):
		w.apart = true
	case name == "table":
		w.endTable()
	case name == "tr":
		w.endRow()
	case name == "td" || name == "th":
		w.endCell()
	case name == "sup" || name == "sub":
		w.endScript(name == "sup")
	case name == "ol" || name == "ul":
		w.lists = w.lists[:max(0, len(w.lists)-1)]
		w.endBlock()
	case slices.Contains(emphasisTags, name):
		w.mark(w.style.EmphasisOff)
	case slices.Contains(blockTags, name), name == "li", name[0] == 'h':
		w.endBlock()
	}
}

// endScript rewrites the text since <sup> or <sub>.
func (w *writer) endScript(raised bool) {
	s := w.scripts
	if !s.open || s.start > len(w.text) {
		return
	}
	text := string(w.text[s.start:])
	w.text, w.scripts = w.text[:s.start], scripts{}
	switch {
	case raised:
		w.mark(w.style.Superscript(text))
		w.scripts = scripts{raised: text, raisedAt: s.start, raisedEnd: len(w.text)}
	case s.raised != "" && s.raisedEnd < s.start && isSlash(string(w.text[s.raisedEnd:])):
		// The space keeps 1 and 1/2 from reading as 11/2.
		w.text = bytes.TrimRight(w.text[:s.raisedAt], " ")
		w.mark(" " + s.raised + "/" + text)
	default:
		w.mark(w.style.Subscript(text))
	}
}

func isSlash(text string) bool { return text == "/" || text == "⁄" }
