//go:build unix

package filetool_test

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tenon/tenon/tools/filetool"
)

func TestAPipeDoesNotBlock(t *testing.T) {
	f := newFolder(t, nil, nil)
	must(t, syscall.Mkfifo(f.path("pipe"), 0o666))
	f.refuses("read_file", in{"path": "pipe"}, "not a regular file")
	f.gives("search_files", in{"query": "a"}, "No matches.\n[Skipped 1 that could not be read, such as pipe.]")
}

func TestAReaderNeverSeesPartOfAWrite(t *testing.T) {
	texts := []string{strings.Repeat("a", 100_000), strings.Repeat("b", 100_000)}
	f := newFolder(t, &filetool.Options{Write: true}, map[string]string{"a": texts[0]})
	var done atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for !done.Load() {
			if got, err := os.ReadFile(f.path("a")); string(got) != texts[0] && string(got) != texts[1] {
				t.Errorf("read %d bytes, %v", len(got), err)
				return
			}
		}
	})
	for i := range 10 {
		f.gives("write_file", in{"path": "a", "content": texts[i%2], "overwrite": true}, "Wrote 100000 bytes to a.")
	}
	done.Store(true)
	reader.Wait()
}
