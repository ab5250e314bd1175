package report

import (
	"strings"
	"unicode"
)

// equation writes one of Word's equation structures on a line, as it would be
// typed: (a + b)/2, x_1^2, √(x). It reports whether n is such a structure.
func (r *docxReader) equation(n *node) (string, bool) {
	part := func(name string) string { return strings.TrimSpace(r.inline(n.child(name))) }
	script := func(mark, name string) string {
		if text := part(name); text != "" {
			return mark + grouped(text)
		}
		return ""
	}
	sign := func(fallback string, path ...string) string {
		if n.child(path...) == nil {
			return fallback
		}
		return n.val(path...)
	}
	list := func(name, separator string) string {
		var items []string
		for _, c := range n.children {
			if c.name == name {
				items = append(items, strings.TrimSpace(r.element(c)))
			}
		}
		return strings.Join(items, separator)
	}
	switch n.name {
	case "f":
		// The space keeps 1 and 1/2 from reading as 11/2.
		return " " + grouped(part("num")) + "/" + grouped(part("den")) + " ", true
	case "sSub", "sSup", "sSubSup":
		return part("e") + script("_", "sub") + script("^", "sup") + " ", true
	case "sPre":
		return script("_", "sub") + script("^", "sup") + " " + part("e"), true
	case "limLow":
		return part("e") + script("_", "lim") + " ", true
	case "limUpp":
		return part("e") + script("^", "lim") + " ", true
	case "rad":
		if degree := part("deg"); degree != "" {
			return "(" + part("e") + ")^(1/" + degree + ")", true
		}
		return "√(" + part("e") + ")", true
	case "nary":
		return sign("∫", "naryPr", "chr") + script("_", "sub") + script("^", "sup") + " " + part("e"), true
	case "func":
		return part("fName") + " " + part("e"), true
	case "d":
		return sign("(", "dPr", "begChr") + list("e", sign("|", "dPr", "sepChr")) + sign(")", "dPr", "endChr"), true
	case "eqArr":
		return list("e", "; "), true
	case "m":
		return list("mr", "; "), true
	case "mr":
		return list("e", ", "), true
	}
	return "", false
}

// grouped puts brackets around anything but one name or number.
func grouped(text string) string {
	compound := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_' }
	if strings.ContainsFunc(text, compound) {
		return "(" + text + ")"
	}
	return text
}
