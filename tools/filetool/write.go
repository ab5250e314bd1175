package filetool

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

const writeDescription = "Create a text file in the folder, or replace the whole of one, making any missing subfolders. " +
	"Use it to save work that the user asked for. To change a file, get all of it with @read_file first, and send it back without the line numbers. " +
	"The file is written completely or not at all. Returns the path and the number of bytes written."

type writeInput struct {
	Path      string `json:"path" jsonschema:"minLength=1" desc:"The file, relative to the folder, such as reports/2026/march.md."`
	Content   string `json:"content" desc:"The complete text of the file, which is saved as UTF-8."`
	Overwrite bool   `json:"overwrite,omitempty" desc:"Set to true to replace a file that exists, losing its old text. Otherwise such a call fails and changes nothing."`
}

func (f *folder) write(ctx context.Context, root *os.Root, in writeInput) (string, error) {
	name, err := f.locate(root, in.Path)
	if err != nil {
		return "", err
	}
	old, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = root.MkdirAll(path.Dir(name), 0o777)
	case err != nil:
	case !old.Mode().IsRegular():
		err = errors.New("it is a folder, a link or a device, and cannot be replaced")
	case old.Mode()&0o200 == 0:
		err = errors.New("it is marked read-only")
	case !in.Overwrite:
		err = errors.New("it exists; set overwrite to replace it")
	}
	if err == nil {
		err = replace(ctx, root, name, in.Content, old)
	}
	if err != nil {
		return "", f.explain(name, err)
	}
	return fmt.Sprintf("Wrote %d bytes to %s.", len(in.Content), name), nil
}

// replace writes beside the file and renames, so that a crash leaves the old text
// or the new. The file keeps the permissions of old, if there is one.
func replace(ctx context.Context, root *os.Root, name, content string, old fs.FileInfo) error {
	temp := path.Join(path.Dir(name), ".tenon-"+rand.Text())
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temp) }() // gone already, if all went well
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = file.WriteString(content)
	}
	if err := errors.Join(err, file.Sync(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
