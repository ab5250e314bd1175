package report

import (
	"cmp"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// fillControls makes each content control under n hold its value. A control may
// wrap runs, paragraphs or cells, so this is done before any of them is read.
func (r *docxReader) fillControls(n *node) {
	if n.name == "sdt" {
		content := n.child("sdtContent")
		if value := r.controlValue(n.child("sdtPr"), content); value != "" && content != nil {
			replaceRuns(content, value)
			return
		}
	}
	for _, c := range n.children {
		r.fillControls(c)
	}
}

// controlValue returns a control's value, or "" if its content is its value.
func (r *docxReader) controlValue(settings, content *node) string {
	bound := r.boundValue(settings.child("dataBinding"))
	list := cmp.Or(settings.child("dropDownList"), settings.child("comboBox"))
	date := settings.child("date")
	placeholder := settings.on("showingPlcHdr")
	box := settings.child("checkbox")
	empty := content.find("sym") == nil && words(content) == ""

	switch {
	case box != nil && bound != "":
		return checkBox(isTrue(bound))
	case box != nil && placeholder:
		return checkBox(box.on("checked"))
	case box != nil:
		return boxValue(box, content)
	case list != nil && bound != "":
		return displayText(list, bound)
	case settings.child("text") != nil && bound != "":
		return bound
	case date != nil && bound != "" && (placeholder || empty):
		return day(bound)
	case placeholder:
		return notFilledIn
	case list != nil && empty:
		return cmp.Or(displayText(list, list.attr("lastValue")), notFilledIn)
	case date != nil && empty:
		return cmp.Or(day(date.attr("fullDate")), notFilledIn)
	}
	return ""
}

// boxValue returns a check box's state, whatever symbol draws it. Word keeps
// only that symbol in the control, but other programs let a label in too.
func boxValue(box, content *node) string {
	label := words(content)
	if utf8.RuneCountInString(label) <= 1 {
		return checkBox(box.on("checked"))
	}
	return checkBox(box.on("checked")) + " " + strings.TrimLeft(label, "☐☑☒ ")
}

// words returns the characters of the runs under n, whatever their formatting.
func words(n *node) string {
	var text strings.Builder
	for _, t := range n.all("t") {
		text.WriteString(t.content())
	}
	return strings.TrimSpace(text.String())
}

func day(timestamp string) string {
	date, _, _ := strings.Cut(timestamp, "T")
	return date
}

func displayText(list *node, value string) string {
	for _, item := range list.all("listItem") {
		if value != "" && item.attr("value") == value {
			return cmp.Or(item.attr("displayText"), value)
		}
	}
	return value
}

// replaceRuns makes text the only text under n. The first run keeps its
// formatting, since a control may be hidden, but not its symbol font.
func replaceRuns(n *node, text string) {
	runs := n.all("r")
	if len(runs) == 0 {
		parent := cmp.Or(n.find("p"), n)
		runs = []*node{{name: "r"}}
		parent.children = append(parent.children, runs[0])
	}
	format := runs[0].child("rPr")
	for _, run := range runs {
		run.children = nil
	}
	if format != nil {
		runs[0].children = []*node{format}
	}
	runs[0].children = append(runs[0].children, &node{name: controlText, text: text})
}

// controlText names the node that holds a control's value. No XML element can have this name.
const controlText = "control text"

// stores are the XML parts that controls may be bound to. Word shows the value
// there, which is all that a program that fills in a form need change.
// The keys are paths such as "/form/door[2]/width".
type stores map[string]string

// needless matches the parts of an XPath that a key lacks.
var needless = regexp.MustCompile(`[\w.-]+:|\[1\]`)

// boundValue returns the value that a control is bound to, or "".
func (r *docxReader) boundValue(binding *node) string {
	if binding == nil {
		return ""
	}
	if r.stores == nil {
		r.loadStores()
	}
	value := r.stores[needless.ReplaceAllString(binding.attr("xpath"), "")]
	*r.archive.unzipped += int64(len(value)) // Any number of controls may show it.
	if r.archive.overLimit() {
		return ""
	}
	return value
}

func (r *docxReader) loadStores() {
	r.stores = stores{}
	names, _ := fs.Glob(r.archive.Reader, "customXml/item[0-9]*.xml") // fails only on a bad pattern
	for _, name := range append(names, "docProps/core.xml", "docProps/app.xml") {
		if root := r.archive.tree(r.ctx, name, func(string) bool { return true }); root != nil {
			r.stores.add("/"+root.name, root)
		}
	}
}

// add records the values under a path. One that two parts disagree on has none,
// so that the control's own content is read.
func (s stores) add(path string, n *node) {
	const longestPath = 1000
	if len(path) > longestPath {
		return
	}
	value := strings.TrimSpace(n.content())
	if other, taken := s[path]; taken && other != value {
		value = ""
	}
	s[path] = value
	seen := map[string]int{}
	for _, c := range n.children {
		if c.name == "" {
			continue
		}
		seen[c.name]++
		step := c.name
		if seen[c.name] > 1 {
			step += "[" + strconv.Itoa(seen[c.name]) + "]"
		}
		s.add(path+"/"+step, c)
	}
}
