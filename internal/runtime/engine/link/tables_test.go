package link

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/code"
)

// TestCodeMapAgreesWithAList adds and removes code in random places, some of it longer than a bucket.
func TestCodeMapAgreesWithAList(t *testing.T) {
	const slots, slotSize, steps = 200, 5000, 400
	const codeSize = (slots + 8) * slotSize
	space, err := mem.Reserve(codeSize + steps*mem.SizeOf[Code]())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = space.Release() })
	base := space.Base
	descriptions := mem.Slice[Code](base.After(codeSize), steps)
	end := func(c *Code) mem.Addr { return c.At(c.size) }
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := &CodeMap{space: space.Sub(0, codeSize)}
		var all []*Code
		for step := range steps {
			c := &descriptions[step]
			c.start = distance(base + mem.Addr(random.IntN(slots)*slotSize) - c.address())
			c.size = code.Offset(1 + random.IntN(slotSize<<random.IntN(4)))
			overlaps := func(other *Code) bool { return other.Start() <= end(c) && c.Start() <= end(other) }
			m.remove(func(start mem.Addr) bool {
				return slices.ContainsFunc(all, func(other *Code) bool { return other.Start() == start && overlaps(other) })
			})
			m.add(c)
			all = append(slices.DeleteFunc(all, overlaps), c)

			anywhere := base + mem.Addr(random.IntN(slots*slotSize))
			for _, pc := range []mem.Addr{c.Start(), c.Start() + 1, end(c), end(c) + 1, anywhere, base - 1} {
				var want *Code
				if i := slices.IndexFunc(all, func(c *Code) bool { return c.Start() < pc && pc <= end(c) }); i >= 0 {
					want = all[i]
				}
				if got := m.Find(pc); got != want {
					t.Fatalf("seed %d: Find(%v) = %+v, want %+v", seed, pc, got, want)
				}
			}
		}
		if got := len(slices.Collect(m.All)); got != len(all) {
			t.Fatalf("seed %d: All yields %d pieces of code, want %d", seed, got, len(all))
		}
	}
}

// probe searches as generated code does: from the key's hash, to the key or an empty entry, with no test for the table's end.
func probe(table *cacheTable, key mem.Addr) (value mem.Addr) {
	for i := int(key/abi.CacheEntrySize) & (table.size() - 1); ; i++ {
		if found, value := table.entries[i].load(); found == key || found == 0 {
			return value
		}
	}
}

func TestEverySearchOfACacheEnds(t *testing.T) {
	const size, keys = 64, 300
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		table := &cacheTable{entries: make([]cacheEntry, size+cacheSlack)}
		want := map[mem.Addr]mem.Addr{}
		// All keys start their search near the end, where it could run off.
		keyOf := func(n int) mem.Addr { return mem.Addr((n+1)*size-1-n%12) * abi.CacheEntrySize }
		for i := range 100 {
			key := keyOf(random.IntN(keys))
			if table.tryPut(key, mem.Addr(i+1)) {
				want[key] = mem.Addr(i + 1)
			}
		}
		for n := range keys {
			if got := probe(table, keyOf(n)); got != want[keyOf(n)] {
				t.Fatalf("seed %d: key %d has %v, want %v", seed, n, got, want[keyOf(n)])
			}
		}
		if len(want) == 0 || len(want) > size/4 {
			t.Fatalf("seed %d: %d keys went into a table of %d", seed, len(want), size)
		}
	}
}
