// Package textfile turns the bytes of a text file into a string.
package textfile

import (
	"fmt"
	"io"
	"os"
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

// ReadBytes returns a file of at most limit bytes, which is a whole number of MB.
func ReadBytes(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	tooLarge := fmt.Errorf("%s: the file is larger than %d MB", path, limit>>20)
	if info, err := f.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1)) // a pipe has no size
	if len(data) > limit {
		return nil, tooLarge
	}
	return data, err
}

// Read is [ReadBytes] and then [Decode]. Its errors name the path.
func Read(path string, limit int) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func notText(r rune) bool { return r == utf8.RuneError || r == 0 }
