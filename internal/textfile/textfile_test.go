package textfile_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/textfile"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":     "é\n½\n",
		"with mark": "\xef\xbb\xbfé\n½\n",
		"CRLF":      "é\r\n½\r\n",
		"CR":        "é\r½\r",
		"UTF-16LE":  "\xff\xfe\xe9\x00\r\x00\n\x00\xbd\x00\r\x00\n\x00",
		"UTF-16BE":  "\xfe\xff\x00\xe9\x00\n\x00\xbd\x00\n",
	} {
		if got, err := textfile.Decode([]byte(data)); got != "é\n½\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if got, err := textfile.Decode(nil); got != "" || err != nil {
		t.Errorf("empty: got %q, %v", got, err)
	}
}

func TestDecodeNamesTheLineAndTheFix(t *testing.T) {
	for name, tt := range map[string]struct{ data, line string }{
		"Windows-1252":        {"a\r\nb\r\n\xe9t\xe9", "line 3 "},
		"starts like a BMP":   {"BM 12 caf\xe9", "line 1 "},
		"bad byte after mark": {"\xef\xbb\xbfa\n\xff", "line 2 "},
		"UTF-16 without mark": {"a\x00b\x00", "line 1 "},
		"UTF-16 cut short":    {"\xff\xfea\x00\n\x00b", "line 2 "},
		"UTF-32":              {"\xff\xfe\x00\x00a\x00\x00\x00", "line 1 "},
	} {
		_, err := textfile.Decode([]byte(tt.data))
		if err == nil || !strings.Contains(err.Error(), tt.line) || !strings.Contains(err.Error(), "save it as UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDecodeDoesNotBlameTheEncodingForOtherFaults(t *testing.T) {
	for name, tt := range map[string]struct {
		data string
		is   error
		says string
	}{
		"PNG":              {"\x89PNG\r\n\x1a\n\x00\x00", textfile.ErrBinary, "an image"},
		"JPEG":             {"\xff\xd8\xff\xe0", textfile.ErrBinary, "an image"},
		"BMP":              {"BM\x36\x03\x00\x00", textfile.ErrBinary, "an image"},
		"gzip":             {"\x1f\x8b\x08\x00", textfile.ErrBinary, "gzip"},
		"PDF":              {"%PDF-1.7\n%\xe2\xe3", textfile.ErrBinary, "pdf"},
		"a program":        {"\x7fELF\x02\x01\x01\x00", textfile.ErrBinary, "binary data"},
		"U+FFFD":           {"a\n45\ufffd", textfile.ErrLostCharacter, "line 2 "},
		"U+FFFD in UTF-16": {"\xff\xfea\x00\n\x00\xfd\xff", textfile.ErrLostCharacter, "line 2 "},
	} {
		_, err := textfile.Decode([]byte(tt.data))
		if !errors.Is(err, tt.is) || !strings.Contains(err.Error(), tt.says) || strings.Contains(err.Error(), "UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
