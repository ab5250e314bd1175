package sqlite

import (
	"encoding/binary"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// With secure_delete, SQLite overwrites a row that is deleted. But when it has earlier
// moved that row to another page, a copy may remain in the unused middle of the first.
// Only VACUUM removes those, and it stops all writers while it rewrites the whole file.
// So the store reaches its file through a layer that wipes the unused middle of each
// page on its way from the log. See https://sqlite.org/fileformat2.html#b_tree_pages.

const wipingVFSName = "tenon"

func init() { vfs.Register(wipingVFSName, wipingVFS{vfs.Find("os")}) }

// A wipingVFS is the operating system's files, with each database a [wipingFile].
type wipingVFS struct{ vfs.VFS }

func (v wipingVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	isDatabase := flags&vfs.OPEN_MAIN_DB != 0
	file, flags, err := vfsutil.WrapOpenFilename(v.VFS, name, flags)
	if err != nil || !isDatabase {
		return file, flags, err
	}
	return &wipingFile{File: file}, flags, nil
}

// A wipingFile is a database whose pages are wiped as a checkpoint writes them.
type wipingFile struct {
	vfs.File
	wiping bool
	page   []byte // a copy of the one being written
}

// maxWipedPages bounds the files that are wiped: 64 GiB with the usual size of page. A page
// that is no part of a tree begins with the number of another, and in a file of twice
// this many the first byte of that could pass for a kind of page.
const maxWipedPages = 1 << 24

// CheckpointStart turns wiping on, if that is safe for this file.
func (f *wipingFile) CheckpointStart() {
	var header [100]byte
	_, readErr := f.ReadAt(header[:], 0)
	size, sizeErr := f.Size()
	if readErr != nil || sizeErr != nil {
		return
	}
	pageSize := int64(binary.BigEndian.Uint16(header[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	hasChecksums := header[20] != 0 // another program has reserved room in each page
	f.wiping = !hasChecksums && size < maxWipedPages*pageSize
}

func (f *wipingFile) CheckpointDone() { f.wiping = false }

func (f *wipingFile) WriteAt(p []byte, offset int64) (int, error) {
	if !f.wiping || len(p) < minPageSize {
		return f.File.WriteAt(p, offset)
	}
	f.page = append(f.page[:0], p...)
	clear(unused(f.page))
	return f.File.WriteAt(f.page, offset)
}

// unused returns the part of a page that lies between the pointers to its cells and the
// cells themselves. It returns nothing unless the page is of a kind that can hold text.
func unused(page []byte) []byte {
	const indexInterior, indexLeaf, tableLeaf = 0x02, 0x0a, 0x0d
	var headerSize int
	switch page[0] {
	case indexLeaf, tableLeaf:
		headerSize = 8
	case indexInterior:
		headerSize = 12
	default:
		return nil
	}
	number := func(at int) int { return int(binary.BigEndian.Uint16(page[at:])) }
	cells, end := number(3), number(5)
	start := headerSize + 2*cells
	// The maps that auto_vacuum keeps can begin like a page with no cells.
	if cells == 0 || start > end || end > len(page) {
		return nil
	}
	for at := headerSize; at < start; at += 2 {
		if number(at) < end { // the page is damaged, and is left for recovery
			return nil
		}
	}
	return page[start:end]
}

// The rest pass on the abilities of the file beneath.

func (f *wipingFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }
func (f *wipingFile) HasMoved() (bool, error)        { return vfsutil.WrapHasMoved(f.File) }
func (f *wipingFile) SizeHint(size int64) error      { return vfsutil.WrapSizeHint(f.File, size) }
func (f *wipingFile) BeginAtomicWrite() error        { return vfsutil.WrapBeginAtomicWrite(f.File) }
func (f *wipingFile) CommitAtomicWrite() error       { return vfsutil.WrapCommitAtomicWrite(f.File) }
func (f *wipingFile) RollbackAtomicWrite() error     { return vfsutil.WrapRollbackAtomicWrite(f.File) }
