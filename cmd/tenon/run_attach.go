package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/internal/attach"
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
		blocks, err := attach.Blocks(name, data)
		if err != nil {
			return fmt.Errorf("--attach %s: %w", shellWord(path), err)
		}
		s.attachments = append(s.attachments, blocks...)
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
