package journal

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// A field that no frozen conversation has could change without a test failing.
func TestEveryFieldIsFrozenAndDocumented(t *testing.T) {
	paths, _ := filepath.Glob("../../store/testdata/*/*.jsonl")
	var frozen []byte
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		frozen = append(frozen, data...)
	}
	manual, _ := os.ReadFile("../../docs/reference/journal.md")
	public, _ := os.ReadFile("../../record.go")
	for kind := range kinds {
		if !bytes.Contains(frozen, []byte(`"kind":"`+kind+`"`)) {
			t.Errorf("the kind %s is in no folder of store/testdata: use it in TestFreeze or TestFreezeLive, and freeze a new one", kind)
		}
		if !bytes.Contains(manual, []byte("| `"+kind+"` |")) || !bytes.Contains(public, []byte(`Kind = "`+kind+`"`)) {
			t.Errorf("the kind %s needs a row in docs/reference/journal.md, and a constant in the root's record.go", kind)
		}
	}
	for _, v := range []any{Record{}, Opening{}, Origin{}, Rules{}, Plan{}, Usage{}} {
		for field := range reflect.TypeOf(v).Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.IsExported() && !bytes.Contains(frozen, []byte(`"`+name+`":`)) {
				t.Errorf("%T.%s is in no folder of store/testdata: use it in TestFreeze or TestFreezeLive, and freeze a new one", v, field.Name)
			}
			if field.IsExported() && !bytes.Contains(manual, []byte("`"+name+"`")) {
				t.Errorf("%T.%s is not in docs/reference/journal.md", v, field.Name)
			}
		}
	}
}
