// Package codes is plancheck's library of building codes: it stores them,
// looks up a section by its number and searches them by subject.
//
// Package importer reads a publisher's file into a [Document], and
// [Library.Add] stores it:
//
//	lib, err := codes.Open(ctx, dir)
//	doc, report, err := importer.Load(ctx, "2010-stds.md")
//	code, err := lib.Add(ctx, "ada", doc)
//	section, err := lib.Lookup(ctx, "ada", "§ 404.2.3")
//	hits, err := lib.Search(ctx, []string{"ada"}, "how wide must a door be?", 5)
//
// Every library also holds the code named [Digest].
package codes

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
	"github.com/tenon/tenon/internal/plancheck/pdf"
)

// Digest is the name of the built-in code: summaries of provisions of the ADA
// Standards and of 24 CFR 3280.305. It cannot be replaced or removed.
const Digest = "digest"

// Labels to show beside text that is not a code's binding text.
const (
	SummaryNotice  = "Summary, not the legal text: check the published code before relying on it."
	AdvisoryNotice = "Advisory, not binding"
)

// ErrNoCode is wrapped by the error for a name that is not in the library.
var ErrNoCode = errors.New("no such code")

// A Code describes one code in a library.
type Code struct {
	Name     string    `json:"name"`
	Title    string    `json:"title"`
	Edition  string    `json:"edition"`          // empty if the source gave none
	Source   string    `json:"source,omitempty"` // the file or URL that it came from
	Sections int       `json:"sections"`
	Summary  bool      `json:"summary"` // show SummaryNotice with it
	Added    time.Time `json:"added,omitzero"`

	PDF   string `json:"pdf,omitempty"`  // names the file for [Library.Draw], if the code is a PDF
	Pages int    `json:"pages,omitzero"` // of that file

	// If either of these is set, show [Code.Caution] with the code.
	Gaps        []string `json:"gaps,omitempty"`        // see [Document]
	ImportAgain bool     `json:"import_again,omitzero"` // the first release imported it from a PDF
}

// A Section is a numbered provision and all that it contains. It is a complete
// copy, which a review can keep after the code is replaced.
type Section struct {
	Code    string `json:"code"`    // the code's name in the library
	Title   string `json:"title"`   // the code's title; in the digest, that of the code summarised
	Edition string `json:"edition"` // likewise
	Number  string `json:"section"` // as the code writes it, however it was asked for
	Heading string `json:"heading"`

	// Text is the binding text, as plain text: the section's own, with its
	// exceptions and tables, then each subsection after its number and heading.
	// A table has one row a line, with "|" around the cells.
	Text string `json:"text"`
	// OwnText is the start of Text, up to the first subsection. It may be empty.
	OwnText string `json:"-"`

	Parents    []Ref      `json:"parents,omitempty"`    // outermost first
	Children   []Ref      `json:"children,omitempty"`   // direct subsections
	Advisories []Advisory `json:"advisories,omitempty"` // its own and its subsections'; never part of Text

	PDF     string   `json:"pdf,omitempty"`     // as in [Code]: the file that Regions are in
	Regions []Region `json:"regions,omitempty"` // where Text is printed, in reading order
	// OwnRegions are where OwnText is printed.
	OwnRegions []Region `json:"-"`

	Summary bool   `json:"summary"`          // Text is a summary
	Notice  string `json:"notice,omitempty"` // SummaryNotice if Summary: show it with the text
}

// Ref returns the section's number and heading.
func (s Section) Ref() Ref { return Ref{Number: s.Number, Heading: s.Heading} }

// A Ref names a section's parent or child.
type Ref struct {
	Number  string `json:"section,omitempty"` // empty for a chapter or other division, which cannot be looked up
	Heading string `json:"heading,omitempty"`
	// Text is a parent's own text, which may hold a condition or an exception
	// that governs all its subsections.
	Text string `json:"text,omitempty"`
}

// String returns the number and the heading.
func (r Ref) String() string { return strings.TrimSpace(r.Number + " " + r.Heading) }

// Cited returns the number and the heading as they are shown: "§ 404.2 Doors", but
// with no sign before a name such as "Appendix A" or "Use of guidance".
func (r Ref) Cited() string {
	if r.Number == "" || number.IsName(r.Number) {
		return r.String()
	}
	return "§ " + r.String()
}

// An Advisory is a note that explains a provision and binds nobody.
type Advisory struct {
	Title   string `json:"title,omitempty"`
	Text    string `json:"text"`
	Binding bool   `json:"binding"` // always false, so that JSON says so too
}

// A Hit is a section that a search found.
type Hit struct {
	Code    string  `json:"code"`
	Number  string  `json:"section"`
	Heading string  `json:"heading"`
	Path    string  `json:"path,omitempty"` // its parents, as in "404 Doors > 404.2 Manual Doors"
	Snippet string  `json:"snippet"`        // a few hundred characters of its text
	Score   float64 `json:"score"`          // higher is better; comparable only within one search
	Summary bool    `json:"summary"`
	Notice  string  `json:"notice,omitempty"` // SummaryNotice if Summary
}

// Ref returns the section's number and heading.
func (h Hit) Ref() Ref { return Ref{Number: h.Number, Heading: h.Heading} }

// A NotFoundError says that a code has no section with some number.
type NotFoundError struct {
	Code    string
	Section string // as it was asked for
	Near    []Ref  // up to five sections that may have been meant, best first
}

func (e *NotFoundError) Error() string {
	msg := fmt.Sprintf("code %s has no section %.80q", e.Code, e.Section)
	if len(e.Near) == 0 {
		return msg + ": search it by subject"
	}
	near := make([]string, len(e.Near))
	for i, r := range e.Near {
		near[i] = r.String()
	}
	return msg + "; nearest: " + strings.Join(near, "; ")
}

// A Document is a code that is ready to be added to a library.
type Document struct {
	Title      string
	Edition    string
	Source     string
	Provisions []Provision // in reading order

	// Gaps say what the import found to be missing, each as a phrase such as
	// "the numbering skips 2C4 to 2C9". A code that has any is incomplete.
	Gaps []string

	PDF   []byte // the file, if it is a PDF
	Pages int    // how many it has
}

// A Region is where part of a section is printed, in a code imported from a PDF.
type Region struct {
	Page int `json:"page"` // position in the file, from 1
	pdf.Rect
	Kind  RegionKind `json:"kind"`
	Label string     `json:"label,omitempty"` // of a table or diagram that has a caption, as in "Table 1.1"
}

// A RegionKind says what a [Region] shows.
type RegionKind string

// The kinds of region.
const (
	TextRegion    RegionKind = "text"
	TableRegion   RegionKind = "table"
	DiagramRegion RegionKind = "diagram" // also a whole page that has no text layer
)

// A Provision is one entry in a document's outline.
type Provision struct {
	// Depth is 0 at the top. An entry's parent is the last before it that is less deep.
	Depth      int
	Number     string // unique in the document; a name if the text has only a heading; empty for a chapter or other division
	Heading    string
	Text       string // its own, without its subsections'
	Advisories []Advisory
	Regions    []Region // of its own text, tables and diagrams, in reading order
}
