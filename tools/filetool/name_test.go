package filetool_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tenon/tenon/tools/filetool"
)

const composed, decomposed = "caf\u00e9", "cafe\u0301"

func TestANameIsFoundAsItIsTyped(t *testing.T) {
	for _, c := range [][2]string{ // as saved, and as typed
		{"Screenshot at 9.41\u202fAM.txt", "Screenshot at 9.41 AM.txt"},
		{"a b.txt", "a\u00a0b.txt"},
		{"Of\ufb01ce\u2026.txt", "Office....txt"},
		{decomposed + "/" + composed + "\u3000notes.txt", composed + "/" + decomposed + " notes.txt"},
		{"\u1112\u1161\u11ab \u304b\u3099.txt", "\ud55c \u304c.txt"},
		{"\u202aAnn’s plan – “final”\u200e.txt", `Ann's plan - "final".txt`},
	} {
		saved, typed := c[0], c[1]
		f := newFolder(t, &filetool.Options{Write: true}, map[string]string{saved: "old"})
		f.gives("read_file", in{"path": typed}, "1\told")
		if f.call("search_files", in{"path": typed, "query": "old"}).IsError {
			t.Errorf("%+q cannot be searched", typed)
		}
		f.refuses("write_file", in{"path": typed, "content": "new"}, "it exists")
		f.call("write_file", in{"path": typed, "content": "new", "overwrite": true})
		f.holds(saved, "new")
	}
}

func TestFoldersAndGlobsAreFoundAsTheyAreTyped(t *testing.T) {
	const dir = "9\u202fAM"
	f := newFolder(t, &filetool.Options{Write: true}, map[string]string{dir + "/" + decomposed: "", "m²": ""})
	f.gives("list_files", in{"path": "9 AM", "glob": "CAFÉ*"}, dir+"/"+decomposed+" (0 bytes)")
	f.gives("write_file", in{"path": "9 AM/new/a b", "content": "x"}, "Wrote 1 bytes to "+dir+"/new/a b.")
	for _, other := range []string{"m2", "9 AM/cafe", "9AM"} {
		f.refuses("read_file", in{"path": other}, "does not exist")
	}
}

func TestNamesThatLookAlike(t *testing.T) {
	f := newFolder(t, &filetool.Options{Write: true}, map[string]string{
		"a\u00a0b": "no-break", "a\u202fb": "narrow",
		"c d/both": "plain", "c\u00a0d/both": "no-break", "c\u00a0d/one": "only",
	})
	const candidates = `["a\u00a0b" "a\u202fb"]`
	f.refuses("read_file", in{"path": "a b"}, candidates)
	f.refuses("write_file", in{"path": "a b", "content": "", "overwrite": true}, candidates)
	f.gives("read_file", in{"path": "a\u202fb"}, "1\tnarrow")
	f.gives("read_file", in{"path": "c d/both"}, "1\tplain")
	f.gives("read_file", in{"path": "c d/one"}, "1\tonly")
	f.gives("write_file", in{"path": "c d/new", "content": ""}, "Wrote 0 bytes to c d/new.")
}

func TestALookalikeLeadsNowhereNew(t *testing.T) {
	f := newFolder(t, &filetool.Options{Write: true}, map[string]string{".env": "classified", ".git/a\u00a0b": "", ".git/a\u202fb": ""})
	for link, target := range map[string]string{"up\u00a0here": "..", "to\u00a0env": ".env", "git": ".git", "x\u00a0y": ".", "x\u202fy": "."} {
		if err := os.Symlink(target, f.path(link)); err != nil {
			t.Skip(err)
		}
	}
	f.refuses("read_file", in{"path": "up here/secret.txt"}, "escapes")
	f.refuses("write_file", in{"path": "up here/new.txt", "content": ""}, "escapes")
	f.refuses("read_file", in{"path": "git/a b"}, "hidden")
	for _, name := range []string{"\u200b.env", "to env", "\u200b../secret.txt", ".\u200b./secret.txt"} {
		if got := f.call("read_file", in{"path": name}); !got.IsError {
			t.Errorf("%+q gave %s", name, got.Text())
		}
	}
	f.refuses("read_file", in{"path": strings.Repeat("x y/", 200) + "a"}, "look alike")
}
