package storetest_test

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/storetest"
)

// A memory is the least that a store can be.
type memory struct {
	mu      sync.Mutex
	records map[string][][]byte
}

func newMemory() *memory { return &memory{records: map[string][][]byte{}} }

func (m *memory) Load(_ context.Context, id string, from int) ([][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := m.records[id]
	return appendCopies(nil, all[min(from, len(all)):]), nil
}

func (m *memory) Append(_ context.Context, b tenon.Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.records[b.ID]) != b.At {
		return tenon.ErrConflict
	}
	m.records[b.ID] = appendCopies(m.records[b.ID], b.Records)
	return nil
}

func appendCopies(dst, records [][]byte) [][]byte {
	for _, r := range records {
		dst = append(dst, bytes.Clone(r))
	}
	return dst
}

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) tenon.Store { return newMemory() })
}

// The heart of the contract is that of two appends at one position, one fails.
func Example() {
	s := newMemory()
	b := tenon.Batch{ID: "c", At: 0, Records: [][]byte{[]byte("a record")}}
	fmt.Println(s.Append(context.Background(), b))
	fmt.Println(s.Append(context.Background(), b))
	// Output:
	// <nil>
	// tenon: conflict with another writer
}
