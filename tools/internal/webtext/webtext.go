// Package webtext reads content in the encoding that it declares.
package webtext

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
)

// ToUTF8 converts content from the encoding named by its byte-order mark, its content
// type, its XML prolog or its meta tag. Content that names none is returned as it is,
// and so is UTF-8 with the wrong label, which many servers send.
func ToUTF8(data []byte, contentType string) []byte {
	encoding, name, certain := charset.DetermineEncoding(data, contentType)
	if inProlog, _ := charset.Lookup(prologLabel(data)); inProlog != nil && !certain {
		encoding = inProlog
	}
	guessed := encoding == charmap.Windows1252 // a declared encoding comes wrapped
	passesForUTF8 := certain && (strings.HasPrefix(name, "utf-16") || name == "iso-2022-jp")
	if !guessed && (passesForUTF8 || !utf8.Valid(data)) {
		data, _ = encoding.NewDecoder().Bytes(data) // it replaces what it cannot decode
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// prologLabel returns the encoding in an XML prolog, which package charset does not read.
func prologLabel(data []byte) (label string) {
	d := xml.NewDecoder(io.LimitReader(bytes.NewReader(bytes.TrimSpace(data)), 1024))
	d.CharsetReader = func(declared string, r io.Reader) (io.Reader, error) {
		label = declared
		return r, nil
	}
	_, _ = d.RawToken() // what is not XML has no label
	return label
}
