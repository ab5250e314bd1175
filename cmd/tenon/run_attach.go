package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/media"
	"github.com/tenon/tenon/internal/textfile"
)

// maxAttachedBytes is as much as one request can hold, in base64.
const maxAttachedBytes = 24 << 20

func attachFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "attach", nil, "send an image, a PDF or a text `file` with the message; - is standard input (can be repeated)")
}

// attach reads the files that go with the next message. It does so before a run is
// stored, so that one which the API would refuse leaves nothing behind.
func (s *session) attach(ctx context.Context, paths []string) error {
	total := 0
	for _, path := range paths {
		name, data, err := s.readAttachment(ctx, path)
		if err != nil {
			return fmt.Errorf("--attach: %w", err)
		}
		if total += len(data); total > maxAttachedBytes {
			return fmt.Errorf("--attach: the files come to more than %d MB, which no request can hold", maxAttachedBytes>>20)
		}
		block, err := blockOf(data)
		if err != nil {
			return fmt.Errorf("--attach %s: %w", shellWord(path), err)
		}
		s.attachments = append(s.attachments, tenon.Text(fmt.Sprintf("Attached, %q:", name)), block)
	}
	return nil
}

func (s *session) readAttachment(ctx context.Context, path string) (name string, data []byte, err error) {
	if path != "-" {
		data, err = textfile.ReadBytes(path, maxAttachedBytes)
		return filepath.Base(path), data, err
	}
	s.stdinUsed = true
	data, err = readStdin(ctx, s.stdin, maxAttachedBytes)
	return "standard input", data, err
}

// blockOf goes by what a file holds, and not by its name. Text is sent as text, since
// local servers drop a document.
func blockOf(data []byte) (tenon.Block, error) {
	if textfile.IsImage(data) {
		return acceptable(tenon.Image(data))
	}
	if http.DetectContentType(data) == "application/pdf" {
		return acceptable(tenon.PDF(data))
	}
	text, err := textfile.Decode(data)
	if errors.Is(err, textfile.ErrBinary) {
		err = errors.New("it is not text, a PDF, or a JPEG, PNG, GIF or WebP image: export it as one of those")
	} else if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("it is empty")
	}
	return tenon.Text(text), err
}

// acceptable returns b, and why the API would refuse it.
func acceptable(b tenon.Block) (tenon.Block, error) {
	data, _ := b.MarshalJSON() // which cannot fail
	return b, media.Check([]content.Block{content.Raw(data)})
}
