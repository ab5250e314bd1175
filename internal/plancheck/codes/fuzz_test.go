package codes_test

import (
	"errors"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// Any text, as a citation or a query, finds sections that can be cited in turn, or plainly finds none.
func FuzzCitation(f *testing.F) {
	for _, text := range []string{
		"§ 404.2.3 Clear Width", "Section 90.5 (c)(3)", "art. R. 111-2", "Table 404.2", "Appendix B, paragraph B1.2", "404.2.9", "Chapter 4",
		`"clear width" OR door* -ramp NEAR(1/2 inch) éclairage`,
	} {
		f.Add(text)
	}
	lib := add(f, open(f, f.TempDir()), "sample", sample)
	f.Fuzz(func(t *testing.T, text string) {
		var found []codes.Ref
		section, err := lib.Lookup(t.Context(), "sample", text)
		if missing, ok := errors.AsType[*codes.NotFoundError](err); ok {
			found = missing.Near
			if len(err.Error()) > 4000 {
				t.Fatalf("the error takes %d bytes", len(err.Error()))
			}
		} else if err != nil {
			t.Fatal(err)
		} else {
			found = append(found, section.Ref())
		}
		hits, err := lib.Search(t.Context(), []string{"sample"}, text, 3)
		if err != nil || len(hits) > 3 {
			t.Fatalf("got %d hits, %v", len(hits), err)
		}
		for _, hit := range hits {
			found = append(found, hit.Ref())
		}
		for _, ref := range found {
			if ref.Number != "" && lookup(t, lib, "sample", ref.String()).Ref() != ref {
				t.Fatalf("%q does not find itself", ref)
			}
		}
	})
}
