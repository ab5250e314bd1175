// Package textfile turns the bytes of a text file into a string.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Faults that no change of encoding mends. Test for them with [errors.Is].
var (
	ErrBinary        = errors.New("it is not a text file")
	ErrLostCharacter = errors.New("a character was lost in an earlier conversion")
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns the text of a UTF-8 file, or of a UTF-16 file that starts with
// a byte-order mark. The mark is dropped and every line ends in "\n".
//
// A file that is not text is an [ErrBinary]. Any other error names the first
// line at fault, which may be one that holds U+FFFD, the mark of a lost character.
// Other encodings are never guessed: a wrong guess would change "½" or "°" silently.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("not valid text (%w): save it as UTF-8", err)
	}
	text := lineEnds.Replace(string(decoded))
	fault := strings.IndexFunc(text, notText)
	if fault < 0 {
		return text, nil
	}
	line := 1 + strings.Count(text[:fault], "\n")
	switch {
	case IsImage(data):
		return "", fmt.Errorf("%w but an image", ErrBinary)
	case isBinary(data):
		return "", fmt.Errorf("%w but binary data (%s)", ErrBinary, http.DetectContentType(data))
	case strings.HasPrefix(text[fault:], "\ufffd") && storesReplacement(data):
		return "", fmt.Errorf("line %d holds \"\ufffd\" (U+FFFD), so %w: type that character again, or export the file again from its original", line, ErrLostCharacter)
	case text[fault] == 0:
		return "", fmt.Errorf("line %d is not valid text: save it as UTF-8, with no NUL characters", line)
	}
	return "", fmt.Errorf("line %d is not valid text: save it as UTF-8", line)
}

// IsImage reports whether a file starts as an image does, whatever its name.
func IsImage(data []byte) bool {
	mediaType := http.DetectContentType(data)
	if mediaType == "image/bmp" { // Its signature is only "BM", which may start a text.
		return isBinary(data)
	}
	return strings.HasPrefix(mediaType, "image/")
}

// isBinary reports whether a file starts with bytes that no text has.
func isBinary(data []byte) bool {
	const sniffed = 512
	// Text in UTF-16 or UTF-32 is full of NULs, so they prove nothing. The
	// letter in front keeps a text's first word from passing for a signature.
	start := append([]byte("a"), bytes.ReplaceAll(data[:min(len(data), sniffed)], []byte{0}, nil)...)
	hasControls := !strings.HasPrefix(http.DetectContentType(start), "text/")
	return !isUTF16(data) && hasControls || bytes.HasPrefix(data, []byte("%PDF-"))
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// storesReplacement reports whether a U+FFFD in the decoded text stands in the
// file itself. The UTF-16 decoder also writes one for what it cannot read.
func storesReplacement(data []byte) bool {
	return !isUTF16(data) || bytes.Contains(data, []byte("\xfd\xff")) || bytes.Contains(data, []byte("\xff\xfd"))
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
