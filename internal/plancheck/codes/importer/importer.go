// Package importer reads building codes as their publishers ship them: eCFR
// XML, Markdown or text with numbered sections or French articles, PDF with
// numbered paragraphs, and CSV or JSON for a firm's own rules.
package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/textfile"
)

// MaxSize is the size in bytes of the largest file that can be imported.
const MaxSize = 100 << 20

// Timeout is how long a download may take, unless its context ends sooner.
const Timeout = 2 * time.Minute

// What a file takes in memory depends on these more than on its size.
const (
	maxLines = 1_000_000
	maxTags  = 5_000_000
)

var errTooLarge = fmt.Errorf("it is larger than %d MB: import it in parts", MaxSize>>20)

// Load reads the code in a file, or at an http or https URL. The document's
// title and edition are what the source states; change them before adding it
// if the user knows better.
func Load(ctx context.Context, location string) (codes.Document, Report, error) {
	var data []byte
	var err error
	source, name := location, filepath.Base(location)
	if u, uerr := url.Parse(location); uerr == nil && u.Host != "" {
		data, err = download(ctx, u)
		// The source is stored and shown, and these parts may hold a secret.
		u.User, u.RawQuery, u.Fragment = nil, "", ""
		source, name = u.String(), path.Base(u.Path)
	} else {
		data, err = readFile(location)
	}
	if err != nil {
		return codes.Document{}, Report{}, fmt.Errorf("reading %s: %w", source, err)
	}
	doc, report, err := parse(ctx, name, data)
	if err != nil {
		return codes.Document{}, Report{}, fmt.Errorf("importing %s: %w", source, err)
	}
	doc.Source = source
	return doc, report, nil
}

// Parse is like [Load] for the contents of a file with the given name.
func Parse(ctx context.Context, name string, data []byte) (codes.Document, Report, error) {
	doc, report, err := parse(ctx, name, data)
	if err != nil {
		return codes.Document{}, Report{}, fmt.Errorf("importing %s: %w", name, err)
	}
	doc.Source = name
	return doc, report, nil
}

func readFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	defer func() { _ = f.Close() }() // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("it is a folder: name one file")
	}
	return readAll(f, info.Size())
}

func download(ctx context.Context, u *url.URL) ([]byte, error) {
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("only http and https URLs can be read")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, Timeout,
		fmt.Errorf("the download took more than %v: save the file, then import it", Timeout))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "plancheck")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which may hold a secret
	}
	defer func() { _ = resp.Body.Close() }() // only read
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return readAll(resp.Body, resp.ContentLength)
}

func readAll(r io.Reader, statedSize int64) ([]byte, error) {
	if statedSize > MaxSize {
		return nil, errTooLarge
	}
	return io.ReadAll(io.LimitReader(r, MaxSize+1))
}

func parse(ctx context.Context, name string, data []byte) (codes.Document, Report, error) {
	var r Report
	ext := path.Ext(name)
	doc, err := read(ctx, strings.ToLower(ext), data, &r)
	if err != nil {
		return doc, r, err
	}
	r.count(doc)
	if !slices.ContainsFunc(doc.Provisions, func(p codes.Provision) bool { return p.Number != "" && p.Number != frontMatter }) {
		return doc, r, fmt.Errorf("read as %s, it has no numbered sections: each should start a line, as in "+
			`"405.2 Slope.", "§ 3280.305 Design" or "Article R111-2"`, r.Format)
	}
	r.checkKept(doc)
	doc.Gaps = r.Gaps
	if doc.Title == "" {
		doc.Title = strings.TrimSuffix(name, ext)
	}
	return doc, r, ctx.Err()
}

var (
	webPage   = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)`)
	xmlStart  = regexp.MustCompile(`^\s*<(\?xml|DIV\d|DLPSTEXTCLASS|ECFR)`)
	jsonStart = regexp.MustCompile(`^\s*(\{\s*"|\[\s*\{)`)
)

const getText = "use the publisher's XML, PDF or text file or, for a scan, the text that an OCR program reads from it"

// read chooses a format by content where it can, since a URL often has no extension.
func read(ctx context.Context, ext string, data []byte, r *Report) (codes.Document, error) {
	switch {
	case len(data) > MaxSize:
		return codes.Document{}, errTooLarge
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return readPDF(ctx, data, r)
	case textfile.IsImage(data):
		return codes.Document{}, errors.New("it is an image, which has no text to cite: " + getText)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), bytes.HasPrefix(data, []byte(`{\rtf`)), ext == ".doc", ext == ".xls":
		return codes.Document{}, errors.New("it is a word processor's file, a workbook or an archive: save it as text, PDF or CSV")
	}
	text, err := textfile.Decode(data)
	switch {
	case err == nil && webPage.MatchString(text):
		return codes.Document{}, errors.New("it is a web page: use the publisher's XML, PDF or text file")
	case ext == ".pdf":
		return readPDF(ctx, data, r)
	case errors.Is(err, textfile.ErrBinary):
		return codes.Document{}, fmt.Errorf("%w: %s", err, getText)
	case err != nil:
		return codes.Document{}, err
	case strings.TrimSpace(text) == "":
		return codes.Document{}, errors.New("it is empty")
	case ext == ".xml", xmlStart.MatchString(text):
		if strings.Count(text, "<") > maxTags {
			return codes.Document{}, fmt.Errorf("it has more than %d million tags: import it in parts", maxTags/1_000_000)
		}
		return readECFR(text, r)
	case strings.Count(text, "\n") > maxLines:
		return codes.Document{}, errors.New("it has more than a million lines: import it in parts")
	case ext == ".json", jsonStart.MatchString(text):
		return readJSON(text, r)
	case ext == ".csv", ext == ".tsv", ext != ".md" && hasRuleHeader(text):
		return readCSV(text, r)
	}
	return readText(text, r)
}
