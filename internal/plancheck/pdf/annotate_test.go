package pdf_test

import (
	"bytes"
	"crypto/md5"
	"crypto/rc4"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/pdf"
	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
)

var oneNote = []pdf.Annotation{{Page: 1, Number: 1, Contents: "Show the landing."}}

func TestAnnotateEndsACrossReferenceStream(t *testing.T) {
	file, _, _ := bytes.Cut(pdftest.File(pdftest.Page{}), []byte("xref\n"))
	objects := regexp.MustCompile(`(?m)^\d+ 0 obj`).FindAllIndex(file, -1)
	var table []byte
	for _, at := range objects {
		table = binary.BigEndian.AppendUint16(append(table, 1), uint16(at[0]))
	}
	n := len(objects)
	file = fmt.Appendf(file, "%d 0 obj\n<< /Type /XRef /Root 1 0 R /Size %d /Index [1 %d] /W [1 2 0] /Length %d >>\nstream\n%s\nendstream\nendobj\nstartxref\n%d\n%%%%EOF\n",
		n+1, n+2, n, len(table), table, len(file))

	marked, err := pdf.Annotate(t.Context(), file, oneNote)
	update, kept := bytes.CutPrefix(marked, file)
	if whole := regexp.MustCompile(`(?s)Show the landing.*obj <</Type/XRef.*endstream\s+endobj\s+startxref`); err != nil || !kept || !whole.Match(update) {
		t.Fatalf("%v: %q", err, update)
	}
	if _, err := pdf.Read(t.Context(), marked); err != nil {
		t.Error(err)
	}
}

// restricted returns a PDF that opens with no password, and grants some permissions.
func restricted(t *testing.T, permissions int32) []byte {
	padding, _ := hex.DecodeString("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
	owner, user := make([]byte, 32), make([]byte, 32)
	key := md5.Sum(slices.Concat(padding, owner, binary.LittleEndian.AppendUint32(nil, uint32(permissions)), []byte{1}))
	cipher, err := rc4.NewCipher(key[:5])
	if err != nil {
		t.Fatal(err)
	}
	cipher.XORKeyStream(user, padding)
	trailer := fmt.Appendf(nil, "/Root 1 0 R /ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P %d /O <%x> /U <%x> >>", permissions, owner, user)
	return bytes.Replace(pdftest.File(pdftest.Page{}), []byte("/Root 1 0 R"), trailer, 1)
}

func TestAnnotateHeedsPermissions(t *testing.T) {
	const all, comments = -4, 1 << 5
	if _, err := pdf.Annotate(t.Context(), restricted(t, all), oneNote); err != nil {
		t.Error(err)
	}
	if _, err := pdf.Annotate(t.Context(), restricted(t, all&^comments), oneNote); !errors.Is(err, pdf.ErrLocked) {
		t.Errorf("got %v", err)
	}
}
