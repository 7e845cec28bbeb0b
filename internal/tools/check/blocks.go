package check

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A blockClass says where a block comes from.
type blockClass uint8

const (
	nativeBlock blockClass = iota
	mapping
	gcHandle
	staticField
	constantData
)

// A block is an allocation that is neither in the heap nor in a frame.
type block struct {
	mem.Region
	key              shadow.Tag
	field            *types.Field
	allocated, freed shadow.TraceID
	class            blockClass
	// isUsers says that the user's code asked for it, and isPin that it is a handle that pins.
	isUsers, isPin, isFreed bool
	// isMarshalled says that no call returned its address, so that no pointer to it need have a tag.
	isMarshalled bool
}

func (b *block) String() string {
	switch b.class {
	case mapping:
		return "a mapping of " + bytesText(b.Size)
	case gcHandle:
		return "a GC handle"
	case staticField:
		return fmt.Sprintf("the static field %s, of %s", lookup.Name(b.field), bytesText(b.Size))
	case constantData:
		return "constant data of " + bytesText(b.Size)
	}
	return "a native block of " + bytesText(b.Size)
}

// A freed block is remembered for a while, and its addresses are kept from new ones, for the sake of hidden pointers.
const (
	maxRemembered = 1 << 16
	maxHeldBytes  = 8 << 20
)

// Blocks are found by the granules that they touch. Large ones have larger granules.
const (
	smallShift = 12
	largeShift = 20
	maxSmall   = 64 << 10
)

type granule struct {
	index mem.Addr
	shift uint8
}

type blocks struct {
	records *shadow.Memory
	// byRecord is indexed by a record's number.
	byRecord    []*block
	freeRecords []int
	byGranule   map[granule][]*block
	// remembered is the queue of freed blocks, and held that of those among them that are held.
	remembered, held []*block
	heldBytes        mem.Size
}

func newBlocks(records *shadow.Memory) blocks {
	reserved := shadow.FirstFree.Offset() / shadow.RecordSize
	return blocks{records: records, byRecord: make([]*block, reserved), byGranule: map[granule][]*block{}}
}

// record gives a block its key.
func (s *blocks) record(b *block, forbids shadow.Uses) shadow.Tag {
	number := len(s.byRecord)
	if last := len(s.freeRecords) - 1; last >= 0 {
		number, s.freeRecords = s.freeRecords[last], s.freeRecords[:last]
	} else if number*shadow.RecordSize == firstFrameRecord {
		b.key = shadow.Trusted
		return b.key
	} else {
		s.byRecord = append(s.byRecord, nil)
	}
	r := s.records.Record(number * shadow.RecordSize)
	b.key = r.Key + shadow.NextUse + shadow.Tag(number*shadow.RecordSize)
	s.byRecord[number] = b
	*r = shadow.Record{Key: b.key, Start: b.Base, Size: b.Size, Forbids: forbids}
	return b.key
}

// withKey returns nil for a block that is forgotten, and for what is no block's key.
func (s *blocks) withKey(key shadow.Tag) *block {
	if number := key.Offset() / shadow.RecordSize; number < len(s.byRecord) && s.byRecord[number] != nil && s.byRecord[number].key == key {
		return s.byRecord[number]
	}
	return nil
}

func (b *block) granules(yield func(granule) bool) {
	shift := uint8(smallShift)
	if b.Size > maxSmall {
		shift = largeShift
	}
	for index := b.Base >> shift; index <= b.End()>>shift; index++ {
		if !yield(granule{index, shift}) {
			return
		}
	}
}

func (s *blocks) add(b *block, forbids shadow.Uses) {
	s.record(b, forbids)
	for g := range b.granules {
		s.byGranule[g] = append(s.byGranule[g], b)
	}
}

// at returns the block that holds an address, or else one that ends there, or nil.
func (s *blocks) at(address mem.Addr) (ending *block) {
	for _, shift := range [...]uint8{smallShift, largeShift} {
		for _, b := range s.byGranule[granule{address >> shift, shift}] {
			if b.Contains(address) || b.Base == address {
				return b
			} else if b.End() == address && b.class == nativeBlock {
				ending = b
			}
		}
	}
	return ending
}

// end frees a block. It calls release for each one, perhaps this, whose addresses may now be used again.
func (s *blocks) end(b *block, freed shadow.TraceID, holds bool, release func(*block)) {
	b.isFreed, b.freed = true, freed
	if b.key != shadow.Trusted {
		s.records.Record(b.key.Offset()).End()
	}
	s.remembered = append(s.remembered, b)
	if holds && b.Size <= maxHeldBytes/2 {
		s.held = append(s.held, b)
		s.heldBytes += b.Size
	} else {
		s.letGo(b, release)
	}
	for s.heldBytes > maxHeldBytes || len(s.held) > maxRemembered {
		s.heldBytes -= s.held[0].Size
		s.letGo(s.held[0], release)
		s.held = s.held[1:]
	}
	if len(s.remembered) > maxRemembered {
		if oldest := s.remembered[0]; oldest.key != shadow.Trusted {
			number := oldest.key.Offset() / shadow.RecordSize
			s.byRecord[number] = nil
			s.freeRecords = append(s.freeRecords, number)
		}
		s.remembered = s.remembered[1:]
	}
}

func (s *blocks) letGo(b *block, release func(*block)) {
	for g := range b.granules {
		s.byGranule[g] = slices.DeleteFunc(s.byGranule[g], func(other *block) bool { return other == b })
		if len(s.byGranule[g]) == 0 {
			delete(s.byGranule, g)
		}
	}
	s.records.Clear(b.Region)
	release(b)
}
