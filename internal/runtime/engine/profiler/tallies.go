package profiler

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// tallies is Go's side of the hash table that [abi.Tally] describes. It belongs to one thread.
type tallies struct {
	context *abi.Context
	entries []abi.Tally
	used    int
}

// find returns the entry for a key, or the empty one where it would go.
func (ts *tallies) find(key uint64) *abi.Tally {
	for i := int(key*abi.TallySpread>>abi.TallyShift) / abi.TallySize; ; i++ {
		if entry := &ts.entries[i&(len(ts.entries)-1)]; entry.Key == key || entry.Key == 0 {
			return entry
		}
	}
}

// add keeps the table a quarter full, since a longer search is a branch that is mispredicted.
func (ts *tallies) add(entry abi.Tally) {
	ts.used++
	if 4*ts.used > len(ts.entries) {
		ts.resize(4 * len(ts.entries))
	}
	*ts.find(entry.Key) = entry
}

func (ts *tallies) resize(size int) {
	region, err := mem.Reserve(mem.Size(size * abi.TallySize))
	if err != nil {
		panic(err)
	}
	old := ts.entries
	ts.entries = mem.Slice[abi.Tally](region.Base, size)
	for _, entry := range old {
		if entry.Key != 0 {
			*ts.find(entry.Key) = entry
		}
	}
	ts.context.Tallies = region.Base
	ts.context.TallyMask = uintptr((size - 1) * abi.TallySize)
	_ = mem.Region{Base: mem.AddrOf(old), Size: mem.Size(len(old) * abi.TallySize)}.Release() // The first has none before it.
}
