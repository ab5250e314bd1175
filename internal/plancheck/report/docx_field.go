package report

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	ticked      = "☒"
	unticked    = "☐"
	notFilledIn = "[not filled in]"
)

func checkBox(checked bool) string {
	if checked {
		return ticked
	}
	return unticked
}

// A field is a code that Word works out, such as a cross-reference or a form's
// check box. Marks in the runs say where it begins, where its last result starts
// and where it ends.
type field struct {
	form      *node // the settings of a form field
	code      strings.Builder
	font      string // of the code
	shown     bool   // it is neither hidden nor struck through
	inResult  bool
	hasResult bool
}

func (f *field) isChoice() bool {
	return f.form.child("checkBox") != nil || f.form.child("ddList") != nil
}

// maxOpenFields is Word's limit on fields within fields.
const maxOpenFields = 20

// fieldMark reads a mark. At a field's end it returns the value that the result did not give.
func (r *docxReader) fieldMark(mark *node, shown bool) string {
	kind := mark.attr("fldCharType")
	if kind == "begin" && len(r.fields) < maxOpenFields {
		r.fields = append(r.fields, &field{form: mark.child("ffData"), shown: shown})
	}
	if len(r.fields) == 0 { // The field began in an earlier paragraph.
		return ""
	}
	f := r.fields[len(r.fields)-1]
	switch kind {
	case "separate":
		f.inResult = true
	case "end":
		r.fields = r.fields[:len(r.fields)-1]
		return r.fieldValue(f)
	}
	return ""
}

// endOpenFields ends the fields at the end of a paragraph. What is left of a
// result is ordinary text, and a lost mark cannot swallow the report.
func (r *docxReader) endOpenFields() string {
	var text string
	for _, f := range r.fields {
		if f.isChoice() {
			text += r.fieldValue(f)
		}
	}
	return text
}

func (r *docxReader) addFieldCode(code, font string) {
	if len(r.fields) > 0 {
		f := r.fields[len(r.fields)-1]
		f.code.WriteString(code)
		f.font = font
	}
}

// throughFields returns text, unless it is part of a field's code or a result
// that the field's settings overrule.
func (r *docxReader) throughFields(text string) string {
	for _, f := range slices.Backward(r.fields) {
		if !f.inResult {
			f.code.WriteString(text)
			return ""
		}
		blank := strings.TrimSpace(text) == ""
		if f.isChoice() || f.form != nil && blank && !f.hasResult {
			return ""
		}
		f.hasResult = f.hasResult || !blank
	}
	return text
}

func (r *docxReader) simpleField(n *node) string {
	if text := r.inline(n); text != "" || n.child("r") != nil {
		return text
	}
	return r.throughFields(r.uncalculated(n.attr("instr"), ""))
}

func (r *docxReader) fieldValue(f *field) string {
	box, list := f.form.child("checkBox"), f.form.child("ddList")
	switch {
	case !f.shown:
		r.notes.hidden = r.notes.hidden || f.form != nil
		return ""
	case box != nil:
		return checkBox(cmp.Or(box.child("checked"), box.child("default")).on())
	case list != nil:
		entries := list.all("listEntry")
		i := list.number(list.number(0, "default"), "result")
		if i < 0 || i >= len(entries) {
			return notFilledIn
		}
		return cmp.Or(strings.TrimSpace(entries[i].attr("val")), notFilledIn)
	case f.form != nil && !f.hasResult:
		return cmp.Or(strings.TrimSpace(f.form.val("textInput", "default")), notFilledIn)
	case f.hasResult:
		return ""
	}
	if f.inResult && !drawnFields[fieldName(f.code.String())] { // Its result is empty.
		return ""
	}
	return r.uncalculated(f.code.String(), f.font)
}

func fieldName(code string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(code), " ")
	return strings.ToUpper(name)
}

// drawnFields are those that Word draws from their code each time.
var drawnFields = map[string]bool{"SYMBOL": true, "EQ": true, "MACROBUTTON": true, "GOTOBUTTON": true}

// silentFields show nothing, or only the number of a page or paragraph.
var silentFields = strings.Fields("ADDIN ADVANCE ASK AUTONUM AUTONUMLGL AUTONUMOUT INDEX LISTNUM NUMPAGES PAGE PAGEREF " +
	"PRINT PRIVATE RD SECTION SECTIONPAGES SEQ SET TA TC TOA TOC XE")

var (
	symbolCode   = regexp.MustCompile(`^\s*\w+\s+(\w+)(?:.*\\f\s*"([^"]*)")?`)
	buttonText   = regexp.MustCompile(`^\s*\w+\s+\S+\s+(.*)`)
	fractionCode = regexp.MustCompile(`(?i)^\s*EQ\s+\\f\s*\(([^(),;\\]+)[,;]([^(),;\\]+)\)\s*$`)
)

// uncalculated returns what a field shows when the file holds no result for it.
func (r *docxReader) uncalculated(code, font string) string {
	name := fieldName(code)
	if name == "" || slices.Contains(silentFields, name) {
		return ""
	}
	if m := symbolCode.FindStringSubmatch(code); m != nil && name == "SYMBOL" {
		char, _ := strconv.ParseUint(m[1], 0, 16) // An unreadable code is an unknown symbol.
		return r.symbols(cmp.Or(m[2], font), string(cmp.Or(rune(char), unknownSymbol)))
	}
	if m := buttonText.FindStringSubmatch(code); m != nil && strings.HasSuffix(name, "BUTTON") {
		return r.symbols(font, strings.TrimSpace(m[1]))
	}
	if m := fractionCode.FindStringSubmatch(code); m != nil {
		return " " + grouped(strings.TrimSpace(m[1])) + "/" + grouped(strings.TrimSpace(m[2])) + " "
	}
	return r.notes.mark("field", "a field whose result the file does not hold")
}
