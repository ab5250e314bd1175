package journal_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheJournalNeedsNothingFromOutside(t *testing.T) {
	outside := regexp.MustCompile(`"(context|io|log|math/rand|crypto/rand|net|os|sync)[/"]|anthropic|internal/(wire|backend)|time\.(Now|Since|Until|After\()|\bgo func`)
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if found := outside.Find(source); found != nil && !strings.HasSuffix(path, "_test.go") {
			t.Errorf("%s has %s: I/O, clocks and goroutines belong in the driver", path, found)
		}
	}
}
