package codes

import (
	"context"
	"database/sql"
	_ "embed"
	"strings"

	"github.com/tenon/tenon/internal/plancheck/codes/internal/number"
)

// In digest.txt, blank lines separate entries. An entry is "number | heading"
// and then its text, or "# title" and then the edition of the code that the
// following entries summarise.
//
//go:embed digest.txt
var digestText string

func addDigest(ctx context.Context, db *sql.DB) error {
	doc := Document{
		Title:   "Digest of the ADA Standards and 24 CFR 3280.305 (a summary, not the legal text)",
		Edition: "ADA 2010; 24 CFR 2021",
	}
	var open []string
	// Git may check the file out with Windows line ends.
	for entry := range strings.SplitSeq(strings.ReplaceAll(digestText, "\r", ""), "\n\n") {
		first, text, _ := strings.Cut(entry, "\n")
		if title, ok := strings.CutPrefix(first, "# "); ok {
			doc.Provisions = append(doc.Provisions, Provision{Heading: title, Text: text})
			continue
		}
		n, heading, _ := strings.Cut(first, " | ")
		for len(open) > 0 && !number.Within(n, open[len(open)-1]) {
			open = open[:len(open)-1]
		}
		open = append(open, n)
		doc.Provisions = append(doc.Provisions, Provision{Depth: len(open), Number: n, Heading: heading, Text: text})
	}
	_, err := add(ctx, db, Digest, doc)
	return err
}
