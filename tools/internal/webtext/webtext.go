// Package webtext reads content in the encoding that it declares.
package webtext

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
)

// prolog finds the encoding in an XML prolog, which package charset does not read.
var prolog = regexp.MustCompile(`^\s*<\?xml\s[^>]*?\bencoding\s*=\s*["']([^"'>]+)`)

// ToUTF8 converts content from the encoding named by its byte-order mark, its content
// type, its XML prolog or its meta tag. Content that names none is returned as it is,
// and so is UTF-8 with the wrong label, which many servers send.
func ToUTF8(data []byte, contentType string) []byte {
	encoding, name, certain := charset.DetermineEncoding(data, contentType)
	if m := prolog.FindSubmatch(data); m != nil && !certain {
		if declared, label := charset.Lookup(string(m[1])); declared != nil {
			encoding, name = declared, label
		}
	}
	guessed := encoding == charmap.Windows1252 // a declared encoding comes wrapped
	// These two can pass for UTF-8.
	isUTF16 := certain && strings.HasPrefix(name, "utf-16")
	isJIS := name == "iso-2022-jp" && bytes.Contains(data, []byte("\x1b"))
	if !guessed && (isUTF16 || isJIS || !utf8.Valid(data)) {
		data, _ = encoding.NewDecoder().Bytes(data) // it replaces what it cannot decode
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}
