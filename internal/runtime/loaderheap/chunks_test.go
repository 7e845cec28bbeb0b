package loaderheap

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"
)

type testBlock struct {
	mem.Region
	owner *allocator
	fill  byte
}

// TestBlocksNeverOverlap allocates for several owners and releases some, and wants each block zeroed, owned and left intact.
func TestBlocksNeverOverlap(t *testing.T) {
	for seed := range uint64(8) {
		region, err := mem.Reserve(64 << 20)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = region.Release() })
		budget := mem.NewBudget(region.Size)
		pool := &chunkPool{arena: mem.NewArena(region, budget), budget: budget, wipe: mem.Region.Wipe}
		exercise(t, pool, seed)
		if budget.Left() != budget.Limit() {
			t.Errorf("seed %d: %d bytes are still charged", seed, budget.Limit()-budget.Left())
		}
		if used := pool.arena.Used().Size; used > 8<<20 {
			t.Errorf("seed %d: the arena has grown to %d bytes, so chunks are not reused", seed, used)
		}
	}
}

func exercise(t *testing.T, pool *chunkPool, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var owners [6]*allocator
	var blocks []testBlock
	release := func(index int) {
		owner := owners[index]
		owners[index] = new(allocator)
		if owner == nil {
			return
		}
		for _, b := range blocks {
			if bytes.Count(b.Base.Bytes(b.Size), []byte{b.fill}) != int(b.Size) || pool.ownerOf(b.End()-1) != b.owner {
				t.Fatalf("seed %d: the block at %v has lost its content or its owner", seed, b.Base)
			}
		}
		blocks = slices.DeleteFunc(blocks, func(b testBlock) bool { return b.owner == owner })
		if err := pool.release(owner.data, Reuse); err != nil {
			t.Fatal(err)
		}
	}
	for step := range 4000 {
		index := random.IntN(len(owners))
		if owners[index] == nil || random.IntN(20) == 0 {
			release(index)
		}
		b := testBlock{owner: owners[index], fill: byte(1 + step%255)}
		b.Size = mem.Size(1 + random.IntN(40<<random.IntN(11)))
		b.Base, _ = pool.alloc(b.owner, &b.owner.data, b.Size, Alignment)
		content := b.Base.Bytes(b.Size)
		if b.Base%Alignment != 0 || bytes.Count(content, []byte{0}) != int(b.Size) {
			t.Fatalf("seed %d: the block at %v is not aligned, or not zeroed", seed, b.Base)
		}
		copy(content, bytes.Repeat([]byte{b.fill}, int(b.Size)))
		blocks = append(blocks, b)
	}
	for index := range owners {
		release(index)
	}
}
