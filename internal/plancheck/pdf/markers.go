package pdf

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// bullet matches what starts an item of a list, and number what numbers a paragraph.
	bullet = regexp.MustCompile(`^(?:[•◦▪■□●○·*–—−\x{FFFD}\p{Co}-]|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5}|[IVX]{2,4})[.)\]°]P?)$`)
	number = regexp.MustCompile(`^(?:§ ?|\pL+\.? )?(?:[A-Z]{0,3}[.-]?\d{1,4}(?:[.-]?[A-Z]\d{0,3}|[.-]\d{1,4})*[a-z]?(?:\(\w+\))*[.:*]?|[a-z]|NOTE|Note:?)$`)

	caption = regexp.MustCompile(`^((?i:table|tableau|diagram|figure|fig\.|chart|photo|schéma) (?:[A-Z]{0,3}[.-]?\d+(?:[.–-]?[A-Z]\d*\b|[.–-]\d+|[a-z]\b)*(?:\.?\(\w+\))*|[A-Za-z]\b|[IVX]+\b))(?:[\s:.–—-]+[\p{Lu}(‘“]|[:.–—-]? \d|[.:]?$)`)
)

// isMarker reports whether r may be only the bullet or the number of a paragraph.
func (r *run) isMarker() bool {
	if len(r.words) > 2 || r.chars > 20 {
		return false
	}
	text := r.text()
	return bullet.MatchString(text) || number.MatchString(text)
}

func (r *run) isBullet() bool { return len(r.words) == 1 && bullet.MatchString(r.words[0].text) }

// marks reports whether r is the bullet or number of the text beside it.
func (r *run) marks(text *run) bool {
	if text.left-r.right >= 5*text.size || !r.isMarker() {
		return false
	}
	isWord := func(w word) bool {
		return len(w.text) > 2 && strings.ContainsFunc(w.text, unicode.IsLetter) && !unicode.IsDigit(w.initial())
	}
	return r.isBullet() || slices.ContainsFunc(text.words[:min(3, len(text.words))], isWord)
}

// startsWithMarker reports whether the line's first run is a bullet or a paragraph's number, and no cell.
func (l line) startsWithMarker() bool {
	switch {
	case len(l) == 1:
		return false
	case l[0].marks(last(l)), l[0].isBullet() && l[0].marks(l[1]):
		return true
	}
	isItem := len(l) == 3 && l[1].isBullet() && l[1].marks(l[2]) // as in "4.2 (a) Text"
	return isItem && l[0].isMarker()
}

// body returns the line without the markers that hang before it.
func (l line) body() line {
	for l.startsWithMarker() {
		l = l[1:]
	}
	return l
}

// hasCells reports whether wide gaps divide the line, other than after a marker or in a caption.
func (l line) hasCells() bool {
	if len(l.body()) == 1 {
		return false
	}
	return len(l) > 2 || l.label() == ""
}

// label returns the name that the line starts with if it is a caption, such as "Table 1.1".
func (l line) label() string {
	if !strings.ContainsRune("TDFCPS", l[0].words[0].initial()) {
		return ""
	}
	m := caption.FindStringSubmatch(l.text())
	if m == nil {
		return ""
	}
	return m[1]
}
