package filetool

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

const listDescription = "List the files in the folder and its subfolders, in order of path. " +
	"Use it first, to learn what there is, or to find a file by its name; to find one by its content, use @search_files. " +
	"Returns a line for each file, with its path and its size in bytes. If there are more, the last line gives the offset of the next page."

type listInput struct {
	Path   string `json:"path,omitempty" desc:"The subfolder to list, relative to the folder, such as reports/2026. Leave it out to list everything."`
	Glob   string `json:"glob,omitempty" desc:"Keep only the files whose name matches this pattern, such as *.md. It is matched against the name without its folders, ignoring case."`
	Offset int    `json:"offset,omitempty" jsonschema:"minimum=0" desc:"The number of files to skip, to get a later page."`
	Limit  int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=1000,default=200" desc:"The largest number of files to return."`
}

func (f *folder) list(ctx context.Context, root *os.Root, in listInput) (string, error) {
	p := page{offset: in.Offset, limit: in.Limit}
	err := f.walk(ctx, root, in.Path, in.Glob, &p, func(name string, size int64) bool {
		return p.add(fmt.Sprintf("%s (%d bytes)", name, size))
	})
	return p.text("files"), err
}

// walk visits the regular files under dir until visit returns false. It follows a
// link to a file inside the root, and no link to a folder, which could be a loop.
func (f *folder) walk(ctx context.Context, root *os.Root, dir, glob string, p *page, visit func(name string, size int64) bool) error {
	dir, err := f.locate(root, dir)
	if err != nil {
		return err
	}
	glob = cmp.Or(strings.TrimPrefix(strings.ToLower(appearance(glob)), "**/"), "*")
	if _, err := path.Match(glob, ""); err != nil || strings.Contains(glob, "/") {
		return fmt.Errorf("the glob %q is not a pattern for a name, such as *.md; a subfolder goes in path", glob)
	}
	return fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && name == dir:
			return f.explain(name, err)
		case err != nil:
			p.skip(name)
			return nil
		case f.hides(path.Base(name)) && entry.IsDir():
			return fs.SkipDir
		case f.hides(path.Base(name)) || entry.IsDir():
			return nil
		}
		if ok, _ := path.Match(glob, strings.ToLower(appearance(entry.Name()))); !ok {
			return nil
		}
		if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || !entry.Type().IsRegular() && f.checkLinks(name) != nil {
			p.skip(name)
		} else if !visit(name, info.Size()) {
			return fs.SkipAll
		}
		return nil
	})
}

// A page keeps the lines from offset on, and says what it leaves out.
type page struct {
	offset, limit int

	kept    strings.Builder
	seen    int
	more    bool
	skipped int
	example string // the first path that was skipped
}

// add reports whether there is room for more.
func (p *page) add(line string) bool {
	if p.more = p.seen-p.offset >= p.limit || p.kept.Len() > pageBytes; p.more {
		return false
	}
	if p.seen++; p.seen > p.offset {
		p.kept.WriteString(line + "\n")
	}
	return true
}

func (p *page) skip(name string) { p.skipped, p.example = p.skipped+1, cmp.Or(p.example, name) }

func (p *page) text(noun string) string {
	text := p.kept.String()
	if p.seen == 0 {
		text = "No " + noun + ".\n"
	} else if text == "" {
		text = fmt.Sprintf("No %s at this offset: there are %d in all.\n", noun, p.seen)
	}
	if p.skipped > 0 {
		text += fmt.Sprintf("[Skipped %d that could not be read, such as %s.]\n", p.skipped, p.example)
	}
	if p.more {
		text += fmt.Sprintf("[There are more %s. Call again with offset=%d.]", noun, p.seen)
	}
	return strings.TrimSuffix(text, "\n")
}
