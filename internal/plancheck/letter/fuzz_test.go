package letter_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/export"
)

// A damaged file of the data folder is named in an error, or the letter can still be drafted, with its text as text.
func FuzzFiles(f *testing.F) {
	const signed = `"by":"A","time":"2030-01-02T03:04:05Z"`
	const assessment = `"verdict":"does_not_comply","severity":"major","explanation":"<script>","action":"Mend it."`
	files := []struct{ name, seed string }{
		{"../../office.json", `{"version":1,"content":{"name":"<script>","address":"a\nb","closing":"c"}}`},
		{"../../standard-comments.json", `{"version":1,"comments":[{"title":"Ramps",` + assessment + `,"cite":{"section":"405.2"},` + signed + `},{"title":"Doors"},{"title":"Aisles"}]}`},
		{"letter.json", `{"version":1,"content":{"reviewer":"A","addressee":"<script>","project":"P","permit":"1","language":"fr"}}`},
		{"letter-1.json", `{"version":1,"content":{"number":1,"issued":"2030-01-02T03:04:05Z","html":"<p>"}}`},
		{"numbering.json", `{"version":1,"highest":3}`},
		{"decisions.json", `{"version":2,"findings":{"1":{"state":"edited","edit":{` + assessment + `},"was":"does_not_comply",` + signed + `}},"seen":{"a":{` + signed + `}}}`},
		{"decisions.json", `{"version":2,"findings":{"2":{"state":"accepted"}},"comments":[{"number":2,"kind":"comment",` + assessment + `,"report":{"verified":true,"quote":"ramp","start":4,"end":8,"passages":[0]}}]}`},
	}
	for i, file := range files {
		f.Add(uint8(i), file.seed)
	}
	shared := newOffice(f)
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		path := filepath.Join(shared.svc.ReviewDir(shared.id), files[int(which)%len(files)].name)
		must(t, os.WriteFile(path, []byte(text), 0o600))
		defer os.Remove(path)
		if err := useFolder(t, shared); err != nil && !strings.Contains(err.Error(), path) {
			t.Fatalf("the error does not name %s: %v", filepath.Base(path), err)
		}
	})
}

func useFolder(t *testing.T, o *office) error {
	standards, err := o.svc.Standards()
	if err != nil {
		return err
	}
	for _, c := range standards {
		must(t, o.svc.RemoveStandard(t.Context(), c.Title))
	}
	r, err := o.svc.Load(t.Context(), o.id)
	if err != nil {
		return err
	}
	for _, format := range export.Formats {
		must(t, format.Write(io.Discard, r))
	}
	l, err := o.Draft(r)
	if err != nil {
		return err
	}
	lacks(t, l.HTML, "<script")
	_, err = o.Issued(o.id)
	return err
}
