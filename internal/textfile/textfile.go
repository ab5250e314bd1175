// Package textfile turns the bytes of a text file into a string.
package textfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns the text of a UTF-8 file, or of a UTF-16 file that starts with
// a byte-order mark. The mark is dropped and every line ends in "\n".
//
// Anything else is an error that names the first line at fault. So is U+FFFD,
// which marks a character lost here or in an earlier conversion. Other
// encodings are never guessed: a wrong guess would change "½" or "°" silently.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("not valid text (%w): save it as UTF-8", err)
	}
	text := lineEnds.Replace(string(decoded))
	if i := strings.IndexFunc(text, notText); i >= 0 {
		return "", fmt.Errorf("line %d is not valid text: save it as UTF-8", 1+strings.Count(text[:i], "\n"))
	}
	return text, nil
}

func notText(r rune) bool { return r == utf8.RuneError || r == 0 }
