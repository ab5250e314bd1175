package report

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"
)

// An archive is the zipped parts of a DOCX.
type archive struct {
	*zip.Reader
	// unzipped counts the bytes read so far. A small file could otherwise name
	// one large part again and again.
	unzipped *int64
}

var errUnzipsTooLarge = tooLarge("a DOCX once unzipped", MaxUnzippedBytes)

func openArchive(data []byte, unzipped *int64) (archive, error) {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return archive{}, damaged("it cannot be unzipped, and may have been cut short")
	}
	// The zip package holds each file to the size that it declares.
	var size uint64
	for _, f := range files.File {
		size += min(f.UncompressedSize64, MaxUnzippedBytes+1)
		if size > MaxUnzippedBytes {
			return archive{}, errUnzipsTooLarge
		}
	}
	return archive{files, unzipped}, nil
}

// Open counts the part towards the limit.
func (a archive) Open(name string) (fs.File, error) {
	info, err := fs.Stat(a.Reader, name)
	if err != nil {
		return nil, err
	}
	*a.unzipped += info.Size()
	if a.overLimit() {
		return nil, errUnzipsTooLarge
	}
	return a.Reader.Open(name)
}

func (a archive) overLimit() bool { return *a.unzipped > MaxUnzippedBytes }

// elements is [eachElement] for a part. One that is absent has no elements.
func (a archive) elements(ctx context.Context, name string, keep func(string) bool, fn func(*node)) (root *node, err error) {
	f, err := a.Open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, ErrTooLarge):
		return nil, err
	case err != nil:
		return nil, damaged(fmt.Sprintf("%q cannot be unzipped", name))
	}
	defer func() { _ = f.Close() }() // only read
	root, err = eachElement(ctx, f, keep, fn)
	if errors.Is(err, errBadXML) {
		return nil, damaged(fmt.Sprintf("%q inside it cannot be read", name))
	}
	return root, err
}

// each calls fn with each element of a part.
func (a archive) each(ctx context.Context, name string, fn func(*node)) error {
	_, err := a.elements(ctx, name, holdsText, fn)
	return err
}

// tree returns a small part whole, or nil if it is absent or cannot be read.
func (a archive) tree(ctx context.Context, name string, keep func(string) bool) *node {
	const largest = 16 << 20
	info, err := fs.Stat(a.Reader, name)
	if err != nil || info.Size() > largest {
		return nil
	}
	var children []*node
	root, err := a.elements(ctx, name, keep, func(n *node) { children = append(children, n) })
	if err != nil || root == nil {
		return nil
	}
	root.children = children
	return root
}

// A relationship leads from one part to another, or out of the file.
type relationship struct {
	kind, target string
	external     bool
}

// relationships returns those of a part by their ids. The archive's own are those of "".
func (a archive) relationships(ctx context.Context, part string) (map[string]relationship, error) {
	folder, name := path.Split(part)
	found := map[string]relationship{}
	err := a.each(ctx, folder+"_rels/"+name+".rels", func(n *node) {
		target := n.attr("Target")
		if unescaped, err := url.PathUnescape(target); err == nil {
			target = unescaped
		}
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		found[n.attr("Id")] = relationship{path.Base(n.attr("Type")), strings.TrimPrefix(target, "/"), n.attr("TargetMode") == "External"}
	})
	return found, err
}

// mainPart returns the name of the part that holds the document's body.
func (a archive) mainPart(ctx context.Context) (string, error) {
	links, err := a.relationships(ctx, "")
	if err != nil {
		return "", err
	}
	var main string
	for _, link := range links {
		if link.kind == "officeDocument" {
			main = max(main, link.target) // There is one, but the choice must not depend on the map's order.
		}
	}
	if path.Dir(main) != "word" {
		return "", fmt.Errorf("%w: this is an archive, a spreadsheet or another program's document; %s", ErrUnsupported, supported)
	}
	if _, err := fs.Stat(a.Reader, main); err != nil {
		return "", damaged("its main text is missing")
	}
	return main, nil
}
