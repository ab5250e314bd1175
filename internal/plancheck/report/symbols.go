package report

import (
	"cmp"
	"strings"
	"unicode"
)

// unknownSymbol stands for a character whose look is not known.
const unknownSymbol = '\uf8ff'

// symbolFonts says what fonts that have their own alphabets show for each code.
// A tick in Wingdings is stored as "ü", and 50 μm in Symbol as "50 mm".
var symbolFonts = map[string]map[rune]rune{
	"symbol": pairs(
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ£³°±´¸¹»·Ö¢²-@¥¬®ºµ×Æå¶Ðò^Þ\u00a0",
		"αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥°±×÷≠≈•√′″−≅∞←→≡∝⋅∅∑∂∠∫⊥⇒ ",
		"0123456789!#%&()*+,./:;<=>?[]_{|}~",
		"0123456789!#%&()*+,./:;<=>?[]_{|}~"),
	"wingdings": pairs(
		"ûüýþxopqr¨", "✗✓☒☑☒☐☐☐☐☐",
		"lmn¡¢£¤¥§\u009fŸuv«", "●○■○○○◉◎▪••◆❖★",
		"CDJKL", "👍👎☺😐☹",
		"ßàáâçèéêïðóØ", "←→↑↓←→↑↓⇦⇨⬄➢"),
	"wingdings 2": pairs("OPQRST£*", "✗✓☒☑☒☒☐☐", "\u0097\u0098\u0099¢", "•●○■"),
	"wingdings 3": {},
	"webdings":    pairs("arcgn", "✓✗☐■●"),
	"marlett":     pairs("abr", "✓✓✗"),
	"mt extra":    {},

	"zapfdingbats":   dingbats,
	"zapf dingbats":  dingbats,
	"monotype sorts": dingbats,
}

var dingbats = pairs("345678opqrlmn", "✓✓✗✗✗✗☐☐☐☐●○■")

// pairs maps the characters of each odd string to those of the next.
func pairs(lists ...string) map[rune]rune {
	shows := map[rune]rune{}
	for i := 0; i < len(lists); i += 2 {
		shown := []rune(lists[i+1])
		for j, code := range []rune(lists[i]) {
			shows[code] = shown[j]
		}
	}
	return shows
}

func fontName(fonts *node) string { return cmp.Or(fonts.attr("ascii"), fonts.attr("hAnsi")) }

// inFont returns what a font shows for text.
func inFont(font, text string) string {
	shows, isSymbolFont := symbolFonts[strings.ToLower(font)]
	return strings.Map(func(r rune) rune {
		if isSymbolFont && r>>8 == 0xF0 { // Word may store the code as U+F0xx.
			r &= 0xFF
		}
		if shown, ok := shows[r]; ok {
			return shown
		}
		ownCode := isSymbolFont && r <= 0xFF && !unicode.IsSpace(r)
		if ownCode || r > unicode.MaxLatin1 && unicode.Is(unicode.Co, r) {
			return unknownSymbol
		}
		return r
	}, text)
}

// bullet returns a list's bullet. Its shape matters only in a checklist.
func bullet(font, text string) string {
	if shown := inFont(font, text); shown != "" && strings.Contains("☐☑☒✓✔✗✘□", shown) {
		return shown
	}
	return "•"
}
