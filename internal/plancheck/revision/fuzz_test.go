package revision_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/report"
	"github.com/tenon/tenon/internal/plancheck/revision"
)

// After any edit, each passage is in one change or has a partner. A report does not differ from itself.
func FuzzCompare(f *testing.F) {
	const text = "# 1 Doors\n\nWidth: 32 in\n\nThe doors are these:\n\n|Door|Width|\n|-|-|\n|North|32|\n|South|32|\n\n# 2 Ramps\n\nWidth: 32 in\n\n1. It is flat.\n2. It is dry.\n"
	f.Add(text, uint8(18), uint8(2), "33")
	f.Add(text, uint8(60), uint8(40), "\n\n# 2 Stairs\n\n")
	f.Fuzz(func(t *testing.T, text string, at, removed uint8, added string) {
		start := min(int(at), len(text))
		edited := text[:start] + added + text[min(start+int(removed), len(text)):]
		if strings.HasPrefix(text, "%PDF-") || strings.HasPrefix(edited, "%PDF-") {
			t.Skip("that parser is PDFium's")
		}
		before, errBefore := report.Read(t.Context(), "a.md", []byte(text))
		after, errAfter := report.Read(t.Context(), "a.md", []byte(edited))
		if errBefore != nil || errAfter != nil {
			return
		}
		check(t, before, before)
		d := compare(t, before, after)
		counts := make([]int, len(before.Passages))
		for _, c := range d.Changes {
			for _, i := range c.WasPassages {
				counts[i]++
			}
		}
		for _, p := range before.Passages {
			if _, same := d.Passage(p.Index); same {
				counts[p.Index]++
			}
			if start, end, same := d.Range(p.Start, p.End()); same && (start > end || end > len(after.Text)) {
				t.Fatalf("%q has moved to %d-%d of %q", p.Text, start, end, after.Text)
			}
			if counts[p.Index] != 1 {
				t.Fatalf("%q is counted %d times: %q", p.Text, counts[p.Index], describe(d, after))
			}
		}
		revision.Words(text, edited)
	})
}
