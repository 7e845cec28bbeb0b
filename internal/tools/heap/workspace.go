package heap

import (
	"errors"
	"fmt"

	"github.com/vitro/vitro/internal/base/mem"
)

// A workspace has tables outside Go's heap. Only their pages that are used take memory, and only until they are freed.
type workspace struct {
	tables map[mem.Addr]mem.Region
	// err is the first failure. The tables that are asked for after it are nil.
	err error
}

// newTable returns zeros.
func newTable[T any](w *workspace, length int) []T {
	if w.err != nil {
		return nil
	}
	region, err := mem.Reserve(mem.AlignUp(mem.Size(length+1)*mem.SizeOf[T](), mem.PageSize))
	if err != nil {
		w.err = fmt.Errorf("no memory for a snapshot: %w", err)
		return nil
	}
	// Large tables are read all over, which with small pages is mostly waiting for the page tables.
	const large = 16 << 20
	if region.Size > large {
		region.Sub(large/4, region.Size-large/4).PreferHugePages()
	}
	if w.tables == nil {
		w.tables = map[mem.Addr]mem.Region{}
	}
	w.tables[region.Base] = region
	return mem.Slice[T](region.Base, length+1)[:length]
}

func freeTable[T any](w *workspace, table []T) {
	start := mem.AddrOf(table)
	if region, ok := w.tables[start]; ok && region.Release() == nil {
		delete(w.tables, start)
	}
}

func (w *workspace) close() (err error) {
	for _, region := range w.tables {
		err = errors.Join(err, region.Release())
	}
	return err
}
