package filetool_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/filetool"
)

type in = map[string]any

// A folder is a root with files in it, and a file named secret.txt beside it.
type folder struct {
	*testing.T
	dir   string
	tools []*tenon.Tool
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T, opts *filetool.Options, files map[string]string) *folder {
	f := &folder{T: t, dir: filepath.Join(t.TempDir(), "root")}
	must(t, os.Mkdir(f.dir, 0o777))
	must(t, os.WriteFile(f.path("../secret.txt"), []byte("classified"), 0o666))
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
		must(t, os.WriteFile(f.path(name), []byte(text), 0o666))
	}
	var err error
	f.tools, err = filetool.New(f.dir, opts)
	must(t, err)
	return f
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) call(name string, input in) *tenon.CallResult {
	f.Helper()
	data, _ := json.Marshal(input)
	tool := f.tools[slices.IndexFunc(f.tools, func(t *tenon.Tool) bool { return t.Info().Name == name })]
	call, err := tool.Call(f.Context(), tenon.CallRequest{Input: data})
	must(f.T, err)
	return call.Result
}

func (f *folder) gives(name string, input in, want string) {
	f.Helper()
	if got := f.call(name, input); got.IsError || got.Text() != want {
		f.Errorf("%s %v:\n got %q\nwant %q", name, input, got.Text(), want)
	}
}

func (f *folder) refuses(name string, input in, reason string) {
	f.Helper()
	if got := f.call(name, input); !got.IsError || !strings.Contains(got.Text(), reason) || strings.Contains(got.Text(), f.dir) {
		f.Errorf("%s %v: got %q, want an error with %q and without the folder's place", name, input, got.Text(), reason)
	}
}

func (f *folder) holds(name, want string) {
	f.Helper()
	if got, err := os.ReadFile(f.path(name)); string(got) != want {
		f.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestAnAgentGetsTheTools(t *testing.T) {
	f := newFolder(t, &filetool.Options{Prefix: "notes_", About: "Ask a@b.", Write: true}, map[string]string{"a.md": "hello"})
	for i, name := range []string{"notes_list_files", "notes_search_files", "notes_read_file", "notes_write_file"} {
		if info := f.tools[i].Info(); info.Name != name || info.ReadOnly != (i < 3) || !strings.HasSuffix(info.Description, " Ask a@b.") {
			t.Errorf("tool %d is %s, read-only %v: %s", i, info.Name, info.ReadOnly, info.Description)
		}
	}
	srv := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("notes_read_file", `{"path":"a.md"}`)), tenontest.Say("Done."))
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: f.tools})
	must(t, err)
	_, err = agent.Run(t.Context(), "Read it.")
	must(t, err)
	if got := srv.Requests()[1].Results()[0].Text; got != "1\thello" {
		t.Errorf("the model got %q", got)
	}
}

func TestNew(t *testing.T) {
	f := newFolder(t, nil, map[string]string{"a": ""})
	if slices.ContainsFunc(f.tools, func(t *tenon.Tool) bool { return !t.Info().ReadOnly }) {
		t.Error("a tool can write by default")
	}
	for dir, prefix := range map[string]string{f.path("missing"): "", f.path("a"): "", f.dir: "my notes"} {
		if _, err := filetool.New(dir, &filetool.Options{Prefix: prefix}); err == nil {
			t.Errorf("New(%q) with the prefix %q succeeded", dir, prefix)
		}
	}
}

func TestList(t *testing.T) {
	f := newFolder(t, nil, map[string]string{"a.md": "1", "b/C.MD": "22", "b/d.txt": "", "é f.md": "333"})
	f.gives("list_files", in{}, "a.md (1 bytes)\nb/C.MD (2 bytes)\nb/d.txt (0 bytes)\né f.md (3 bytes)")
	f.gives("list_files", in{"path": "./b/", "glob": "**/*.md"}, "b/C.MD (2 bytes)")
	f.gives("list_files", in{"offset": 1, "limit": 1}, "b/C.MD (2 bytes)\n[There are more files. Call again with offset=2.]")
	f.gives("list_files", in{"offset": 3, "limit": 1}, "é f.md (3 bytes)")
	f.gives("list_files", in{"offset": 9}, "No files at this offset: there are 4 in all.")
	f.gives("list_files", in{"glob": "*.pdf"}, "No files.")
	f.refuses("list_files", in{"glob": "b/*.md"}, "a subfolder goes in path")
	f.refuses("list_files", in{"path": "c"}, "does not exist")
}

func TestSearch(t *testing.T) {
	f := newFolder(t, nil, map[string]string{"a.md": "Café (1)\nbill\nCAFÉ 2", "b.bin": "\x00café", "long": strings.Repeat("é", 5000) + "needle" + strings.Repeat("é", 5000)})
	f.gives("search_files", in{"query": "café"}, "a.md:1: Café (1)\na.md:3: CAFÉ 2\n[Skipped 1 that could not be read, such as b.bin.]")
	f.gives("search_files", in{"query": "(1", "path": "a.md"}, "a.md:1: Café (1)")
	f.gives("search_files", in{"query": `^b|\d$`, "regexp": true, "glob": "*.md", "limit": 1}, "a.md:2: bill\n[There are more matches. Call again with offset=1.]")
	f.refuses("search_files", in{"query": "(1", "regexp": true}, "missing closing )")
	if got := f.call("search_files", in{"query": "needle", "path": "long"}).Text(); len(got) > 500 || !strings.Contains(got, "éneedleé") {
		t.Errorf("a long line gave %q", got)
	}
}

func TestRead(t *testing.T) {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	f := newFolder(t, nil, map[string]string{
		"lf": "é\n\nb\n", "crlf": "\xef\xbb\xbfé\r\n\r\nb", "utf16": "\xff\xfe\xe9\x00\n\x00\n\x00b\x00", "latin1": "a\n\xe9",
		"empty": "", "d/picture": picture.String(), "d/report": "%PDF-1.4\n%%EOF\n", "huge": "",
	})
	for _, name := range []string{"lf", "crlf", "utf16"} {
		f.gives("read_file", in{"path": name}, "1\té\n2\t\n3\tb")
	}
	f.gives("read_file", in{"path": "lf", "line": 2, "limit": 1}, "2\t\n[The file has 3 lines. Call again with line=3.]")
	f.gives("read_file", in{"path": "empty"}, "[The file is empty.]")
	f.refuses("read_file", in{"path": "lf", "line": 4}, "the last is 3")
	f.refuses("read_file", in{"path": "latin1"}, "line 2 is not valid text")
	f.refuses("read_file", in{"path": "d"}, "use list_files")
	f.refuses("read_file", in{"path": "nothing"}, "does not exist")
	for name, want := range map[string]string{"d/picture": "image", "d/report": "document"} {
		if got := f.call("read_file", in{"path": name}).Content[0]; got.Type() != want {
			t.Errorf("%s gave a block of type %s: %s", name, got.Type(), got.Text())
		}
	}
	must(t, os.Truncate(f.path("huge"), 21<<20))
	f.refuses("read_file", in{"path": "huge"}, "the limit is 20 MB")
}

func TestPagesAddUpToTheFile(t *testing.T) {
	want := strings.Repeat("short\n", 2500) + "x" + strings.Repeat("€", 60_000) + "\n" + strings.Repeat(strings.Repeat("y", 999)+"\n", 200)
	f := newFolder(t, nil, map[string]string{"a": want})
	next := regexp.MustCompile(`\n\[.*line=(\d+)(?: and skip=(\d+))?\.\]$`)
	var got strings.Builder
	for line, skip := 1, 0; line > 0; {
		page := f.call("read_file", in{"path": "a", "line": line, "skip": skip}).Text()
		if line, skip = 0, 0; next.MatchString(page) {
			m := next.FindStringSubmatch(page)
			line, _ = strconv.Atoi(m[1])
			skip, _ = strconv.Atoi(m[2])
		}
		got.WriteString(regexp.MustCompile(`(?m)^\d+\t`).ReplaceAllString(next.ReplaceAllString(page, ""), ""))
		if skip == 0 {
			got.WriteString("\n")
		}
	}
	if got.String() != want {
		t.Errorf("the pages have %d bytes and differ from the file, which has %d", got.Len(), len(want))
	}
}

func TestWrite(t *testing.T) {
	f := newFolder(t, &filetool.Options{Write: true}, map[string]string{"old": "before", "locked": "kept"})
	f.gives("write_file", in{"path": "a/b/new.md", "content": "é"}, "Wrote 2 bytes to a/b/new.md.")
	f.holds("a/b/new.md", "é")
	f.refuses("write_file", in{"path": "old", "content": "after"}, "set overwrite")
	f.holds("old", "before")
	f.refuses("write_file", in{"path": "a", "content": "", "overwrite": true}, "it is a folder")
	must(t, os.Chmod(f.path("locked"), 0o444))
	f.refuses("write_file", in{"path": "locked", "content": "", "overwrite": true}, "read-only")

	must(t, os.Chmod(f.path("old"), 0o700))
	before, _ := os.Stat(f.path("old"))
	f.gives("write_file", in{"path": "old", "content": "after", "overwrite": true}, "Wrote 5 bytes to old.")
	f.holds("old", "after")
	if after, _ := os.Stat(f.path("old")); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
	if entries, _ := os.ReadDir(f.dir); len(entries) != 3 {
		t.Errorf("something was left behind: %v", entries)
	}
}

func TestPathsStayInside(t *testing.T) {
	f := newFolder(t, &filetool.Options{Write: true, Hidden: true}, map[string]string{"a/b": "inside"})
	for _, path := range []string{"..", "../secret.txt", "a/../../secret.txt", "../root/a/b", f.path("../secret.txt")} {
		f.refusesAll(path, "outside the folder")
	}
	f.refusesAll("a\x00b", "")
	f.gives("read_file", in{"path": "a/../a/b"}, "1\tinside")
	f.holds("../secret.txt", "classified")
}

func (f *folder) refusesAll(path, reason string) {
	f.Helper()
	f.refuses("list_files", in{"path": path}, reason)
	f.refuses("search_files", in{"path": path, "query": "c"}, reason)
	f.refuses("read_file", in{"path": path}, reason)
	f.refuses("write_file", in{"path": path, "content": "changed", "overwrite": true}, reason)
}

func (f *folder) link(name, target string) {
	if err := os.Symlink(target, f.path(name)); err != nil {
		f.Skipf("this test needs symbolic links: %v", err)
	}
}

func TestLinksStayInside(t *testing.T) {
	f := newFolder(t, &filetool.Options{Write: true}, map[string]string{"a": "inside"})
	f.link("alias", "a")
	f.link("relative", "../secret.txt")
	f.link("absolute", f.path("../secret.txt"))
	f.link("up", "..")
	f.link("loop", ".")
	f.link("dangling", "../new")
	for _, path := range []string{"relative", "absolute", "up", "up/secret.txt", "up/new/file", "dangling", "dangling/file"} {
		f.refusesAll(path, "")
	}
	f.gives("search_files", in{"query": "i"}, "a:1: inside\nalias:1: inside\n[Skipped 5 that could not be read, such as absolute.]")
	f.holds("../secret.txt", "classified")
	if entries, _ := os.ReadDir(f.path("..")); len(entries) != 2 {
		t.Errorf("something was made outside: %v", entries)
	}
}

func TestHiddenNames(t *testing.T) {
	files := map[string]string{".env": "key", ".git/config": "key", "a": "key"}
	newFolder(t, &filetool.Options{Hidden: true}, files).gives("search_files", in{"query": "key"}, ".env:1: key\n.git/config:1: key\na:1: key")

	f := newFolder(t, &filetool.Options{Write: true}, files)
	f.link("settings", ".env")
	f.link("repo", ".git")
	f.link("hooks", "repo/hooks")
	f.refusesAll("hooks/pre-commit", "leads nowhere")
	for _, path := range []string{".env", ".git/config", "a/../.env", "settings", "repo/config", "repo/hooks/pre-commit"} {
		f.refusesAll(path, "is hidden")
	}
	f.gives("search_files", in{"query": "key"}, "a:1: key\n[Skipped 3 that could not be read, such as hooks.]")
}
