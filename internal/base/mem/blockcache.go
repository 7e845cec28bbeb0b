package mem

import "unsafe"

// A BlockCache holds small blocks that one thread has freed, for its generated code to allocate again without a lock.
// Only those with the least padding go there.
type BlockCache struct {
	// Bytes is the sum of their capacities.
	Bytes Size
	// First has a list for each capacity, in steps of BlockHeaderSize. As in a [Pool], the first word of a header links to the next.
	First [MaxCachedBlock/BlockHeaderSize + 1]Addr
}

// The bounds of a BlockCache.
const (
	MaxCachedBlock = 1280
	MaxCachedBytes = 32 << 10
)

// Offsets in a BlockCache, and from the start of a block's header.
const (
	BlockCacheBytes = Offset(unsafe.Offsetof(BlockCache{}.Bytes))
	BlockCacheFirst = Offset(unsafe.Offsetof(BlockCache{}.First))

	BlockPadding  = Offset(unsafe.Offsetof(blockHeader{}.markedPadding))
	BlockCapacity = Offset(unsafe.Offsetof(blockHeader{}.markedCapacity))
)

// IsFull reports whether the cache may have no room for a block.
func (c *BlockCache) IsFull() bool { return c.Bytes > MaxCachedBytes-MaxCachedBlock }
