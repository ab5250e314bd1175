package filetool

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxLookalikes bounds the paths that resolve follows at once, which links could multiply.
const maxLookalikes = 20

// resolve returns the path in the folder that name stands for. A model cannot see how an
// accent is composed or which kind of space a name has, so unless name exists, that is
// the one path which looks like it. The part of name that matches nothing is kept.
func (f *folder) resolve(root *os.Root, name string) (string, error) {
	if _, err := root.Lstat(name); err == nil {
		return name, nil
	}
	parts := strings.Split(name, "/")
	found, matched := []string{"."}, 0
	for ; matched < len(parts) && len(found) <= maxLookalikes; matched++ {
		var next []string
		for _, dir := range found {
			next = append(next, f.lookalikes(root, dir, parts[matched])...)
		}
		if len(next) == 0 {
			break
		}
		found = next
	}
	typed := path.Join(parts[:matched]...)
	switch {
	case slices.Contains(found, typed):
		return name, nil
	case len(found) > 1:
		return "", fmt.Errorf("%+q could be any of %+q, which look alike: give one exactly, with its escapes", typed, found)
	}
	return path.Join(found[0], path.Join(parts[matched:]...)), nil
}

// lookalikes returns the paths in dir, other than hidden ones, whose last name looks like base.
func (f *folder) lookalikes(root *os.Root, dir, base string) (paths []string) {
	if info, err := root.Stat(dir); err != nil || !info.IsDir() { // opening a pipe would block
		return nil
	}
	entries, _ := fs.ReadDir(root.FS(), dir) // what cannot be listed matches only exactly
	want := appearance(base)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if appearance(entry.Name()) == want && !f.hides(entry.Name()) && f.checkLinks(name) == nil {
			paths = append(paths, name)
		}
	}
	return paths
}

// ligatures are what editors and PDFs put in place of several typed characters.
var ligatures = strings.NewReplacer("…", "...", "ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")

// appearance returns the same text for names that a reader would type in the same way.
// It keeps what a reader can tell apart, such as case, accents and superscripts.
func appearance(name string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector): // invisible
			return -1
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Dash, r):
			return '-'
		case strings.ContainsRune("‘’ʼ", r):
			return '\''
		case strings.ContainsRune("“”", r):
			return '"'
		}
		return r
	}, ligatures.Replace(name)))
}
