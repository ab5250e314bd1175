package filetool

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/tenon/tenon/internal/textfile"
)

const searchDescription = "Search the text files in the folder and its subfolders for lines that contain a word or phrase, ignoring case. " +
	"Use it to find where something is mentioned, then @read_file to see it in context. It does not look inside PDFs or images. " +
	"Returns each matching line as path:line number: text. If there are more, the last line gives the offset of the next page."

type searchInput struct {
	Query  string `json:"query" jsonschema:"minLength=1,maxLength=1000" desc:"The exact text to find within one line, such as late invoice. A short query finds more."`
	Regexp bool   `json:"regexp,omitempty" desc:"Set to true to read the query as a regular expression in RE2 syntax, such as invoices?|bills?."`
	Path   string `json:"path,omitempty" desc:"The subfolder or file to search, relative to the folder, such as reports/2026. Leave it out to search everything."`
	Glob   string `json:"glob,omitempty" desc:"Search only the files whose name matches this pattern, such as *.md. It is matched against the name without its folders, ignoring case."`
	Offset int    `json:"offset,omitempty" jsonschema:"minimum=0" desc:"The number of matching lines to skip, to get a later page."`
	Limit  int    `json:"limit,omitempty" jsonschema:"minimum=1,maximum=500,default=50" desc:"The largest number of matching lines to return."`
}

func (f *folder) search(ctx context.Context, root *os.Root, in searchInput) (string, error) {
	if !in.Regexp {
		in.Query = regexp.QuoteMeta(in.Query)
	}
	query, err := regexp.Compile("(?i)" + in.Query)
	if err != nil {
		return "", err
	}
	p := page{offset: in.Offset, limit: in.Limit}
	err = f.walk(ctx, root, in.Path, in.Glob, &p, func(name string, _ int64) bool {
		var text string
		data, err := f.load(root, name)
		if err == nil {
			text, err = textfile.Decode(data)
		}
		if err != nil {
			p.skip(name)
		}
		n := 0
		for line := range strings.Lines(text) {
			n, line = n+1, strings.TrimSuffix(line, "\n")
			if at := query.FindStringIndex(line); at != nil && !p.add(fmt.Sprintf("%s:%d: %s", name, n, excerpt(line, at[0]))) {
				return false
			}
		}
		return true
	})
	return p.text("matches"), err
}

// excerpt shortens a long line to the part around a match.
func excerpt(line string, at int) string {
	const before, width = 100, 400
	if len(line) > width && at > before {
		line = "…" + line[runeStart(line, at-before):]
	}
	if len(line) > width {
		line = line[:runeStart(line, width)] + "…"
	}
	return line
}
