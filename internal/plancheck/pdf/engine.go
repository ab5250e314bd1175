package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxSandboxes   = 4
	maxMemoryPages = 1 << 14 // of 64 KiB: 1 GiB a sandbox
)

// engine compiles PDFium, which takes seconds unless the result is on disk.
// The cache only saves time, so one that is unusable is done without.
var engine = sync.OnceValues(func() (pdfium.Pool, error) {
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemoryPages)
	if dir, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "plancheck")); err == nil {
			if pool, err := newPool(config.WithCompilationCache(cache)); err == nil {
				return pool, nil
			}
		}
	}
	return newPool(config)
})

func newPool(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal:      maxSandboxes,
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // the default would mount the whole disk
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
}

// A document is a PDF open in a sandbox of its own.
type document struct {
	lib   pdfium.Pdfium
	ref   references.FPDF_DOCUMENT
	pages int

	// handles counts the objects that were asked for. The library remembers
	// each of them until the sandbox is closed.
	handles int

	tagsTooWide bool // see [maxSiblings]
}

func (d *document) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: d.ref, Index: index}}
}

// withDocument opens data and runs fn. A call into PDFium cannot be
// interrupted, so on cancellation fn is left to finish in the background.
func withDocument[T any](ctx context.Context, data []byte, fn func(*document) (T, error)) (T, error) {
	var value, zero T
	if err := checkWhole(data); err != nil {
		return zero, err
	}
	done := make(chan error, 1)
	go func() {
		done <- inSandbox(ctx, data, func(doc *document) (err error) {
			defer contain(&err)
			value, err = fn(doc)
			return err
		})
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// contain turns a panic into an error, so that one strange file cannot stop a server.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a fault in plancheck stopped it from reading this PDF (%v): print it to a new PDF and try that", cause)
	}
}

// checkWhole refuses a file that was cut short. PDFium would repair it and show
// the lost pages as blank.
func checkWhole(data []byte) error {
	const margin = 1024 // readers accept this much before the header and after the end mark
	if !bytes.Contains(data[:min(len(data), margin)], []byte("%PDF-")) {
		return fmt.Errorf("%w (it does not start like a PDF)", ErrDamaged)
	}
	data = bytes.TrimRight(data, "\x00 \r\n")
	if !bytes.Contains(data[max(0, len(data)-margin):], []byte("%%EOF")) {
		return fmt.Errorf("%w (its end is missing)", ErrDamaged)
	}
	return nil
}

func inSandbox(ctx context.Context, data []byte, fn func(*document) error) error {
	pool, err := engine()
	if err != nil {
		return fmt.Errorf("starting the PDF reader: %w", err)
	}
	lib, err := pool.GetInstanceWithContext(ctx)
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("starting the PDF reader: %w", err)
	}
	defer func() { _ = lib.Close() }() // the sandbox is discarded either way

	opened, err := lib.OpenDocument(&requests.OpenDocument{FileReader: bytes.NewReader(data), FileReaderSize: int64(len(data))})
	if errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity) {
		return ErrEncrypted
	} else if err != nil {
		return fmt.Errorf("%w (its structure cannot be read)", ErrDamaged)
	}
	count, err := lib.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return fn(&document{lib: lib, ref: opened.Document, pages: count.PageCount})
}
