// Package filetool gives a model the files in one folder, and nothing outside it.
//
// [New] returns list_files, search_files and read_file and, if asked, write_file.
// Every path goes through an [os.Root], so neither ".." nor a symbolic link leads
// out. Long results come in pages that say how to get the next one.
package filetool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// Options change what [New] offers. A nil pointer gives the defaults.
type Options struct {
	// Prefix goes before each tool's name, as "notes_" does in notes_read_file.
	Prefix string

	// About tells the model what the folder holds, in a sentence that ends each
	// tool's description.
	About string

	// Write adds write_file.
	Write bool

	// Hidden opens up names that start with a dot. They are closed by default, as
	// .env holds secrets and a write under .git can run code.
	Hidden bool

	_ [0]func() // keeps == from compiling, so that any field can be added
}

const (
	maxFileBytes = 20 << 20
	pageBytes    = 50_000 // well under the default cap on a result, so that a page's last line survives
)

// A folder holds no open handle, so there is nothing to close.
type folder struct {
	dir string
	Options
}

// New returns tools for the files under dir, which must exist. All but write_file
// are read-only.
func New(dir string, opts *Options) ([]*tenon.Tool, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("filetool: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("filetool: %w", err)
	}
	root.Close()

	f := &folder{dir: dir}
	if opts != nil {
		f.Options = *opts
	}
	tools := []*tenon.Tool{
		newTool(f, "list_files", listDescription, f.list, tenon.ReadOnly()),
		newTool(f, "search_files", searchDescription, f.search, tenon.ReadOnly()),
		newTool(f, "read_file", readDescription, f.read, tenon.ReadOnly()),
	}
	if f.Write {
		tools = append(tools, newTool(f, "write_file", writeDescription, f.write))
	}
	if err := tools[0].Info().Err; err != nil {
		return nil, fmt.Errorf("filetool: the prefix %q: %w", f.Prefix, err)
	}
	return tools, nil
}

// newTool gives fn an open root. In a description, @ stands for the prefix.
func newTool[In, Out any](f *folder, name, description string, fn func(context.Context, *os.Root, In) (Out, error), opts ...tenon.Option) *tenon.Tool {
	description = strings.TrimSpace(strings.ReplaceAll(description, "@", f.Prefix) + " " + f.About)
	return tenon.Func(f.Prefix+name, description, func(ctx context.Context, in In) (out Out, err error) {
		root, err := os.OpenRoot(f.dir)
		if err != nil {
			return out, f.explain("the folder", err)
		}
		defer root.Close()
		return fn(ctx, root, in)
	}, opts...)
}

// locate returns the path that the model means, in the form that [fs.FS] takes.
func (f *folder) locate(root *os.Root, given string) (string, error) {
	name := path.Clean(filepath.ToSlash(given))
	if !fs.ValidPath(name) || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q is outside the folder: give a path relative to it, with no leading / or .. in it", given)
	}
	if f.hidesAny(name) {
		return "", fmt.Errorf("%q %w", given, errHidden)
	}
	name, err := f.resolve(root, name)
	if err != nil {
		return "", err
	}
	if err := f.checkLinks(name); err != nil {
		return "", fmt.Errorf("%q %w", given, err)
	}
	return name, nil
}

var errHidden = errors.New("is hidden: names that start with a dot are not available")

func (f *folder) hidesAny(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), f.hides)
}

func (f *folder) hides(base string) bool {
	return !f.Hidden && base != "." && base != ".." && strings.HasPrefix(base, ".")
}

// checkLinks refuses a name, which need not exist yet, that is another name for
// something hidden. Links that leave the folder are os.Root's to refuse.
func (f *folder) checkLinks(name string) error {
	for ; !f.Hidden && name != "."; name = path.Dir(name) {
		full := filepath.Join(f.dir, name)
		if _, err := os.Lstat(full); err != nil {
			continue
		}
		target, err := filepath.EvalSymlinks(full)
		if err != nil { // a write could create what it points to
			return errors.New("goes through a link that leads nowhere")
		}
		dir, _ := filepath.EvalSymlinks(f.dir) // it is on the way to full
		if target, _ = filepath.Rel(dir, target); f.hidesAny(filepath.ToSlash(target)) {
			return errHidden
		}
		break
	}
	return nil
}

// explain words err for the model, which need not know where the folder is.
func (f *folder) explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; %slist_files shows what does", name, f.Prefix)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// load returns a whole file. It looks before it opens, as opening a pipe would block.
func (f *folder) load(root *os.Root, name string) ([]byte, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("it is a folder; use %slist_files", f.Prefix)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d MB", info.Size(), maxFileBytes>>20)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileBytes))
}
