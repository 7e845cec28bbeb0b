package inflate

import (
	"math/bits"
	"sync"
)

// The sizes of the alphabets of RFC 1951, with the symbols that may not be used.
const (
	literalSymbols  = 288
	distanceSymbols = 32
	longestCode     = 15

	// EndOfBlock is the symbol between the literals and the lengths.
	EndOfBlock = 256
	// LongestMatch is the length that has a symbol to itself.
	LongestMatch = 258
)

// An entry is a symbol and the length of its code. Zero is none.
type entry uint16

const lengthBits = 4

func (e entry) symbol() int  { return int(e >> lengthBits) }
func (e entry) length() uint { return uint(e & (1<<lengthBits - 1)) }

// quickBits is the length of the longest codes that one look-up finds.
const quickBits = 10

// A code is a canonical Huffman code.
type code struct {
	// quick is indexed by as many of the next bits as mask has.
	quick [1 << quickBits]entry
	mask  uint64
	// counts hold the number of codes of each length, and symbols are in the order of their codes.
	counts  [longestCode + 1]uint16
	symbols [literalSymbols]uint16
}

// set builds the code from each symbol's length. It reports whether that is valid: complete, or at most one code of one bit.
func (c *code) set(lengths []uint8) bool {
	clear(c.counts[:])
	for _, length := range lengths {
		c.counts[length]++
	}
	var places, firsts [longestCode + 2]uint16
	unused, longest := 1, 1
	for length := 1; length <= longestCode; length++ {
		count := c.counts[length]
		unused = 2*unused - int(count)
		if unused < 0 {
			return false
		}
		if count > 0 {
			longest = length
		}
		places[length+1] = places[length] + count
		firsts[length+1] = (firsts[length] + count) << 1
	}
	quick := c.quick[:1<<min(longest, quickBits)]
	c.mask = uint64(len(quick) - 1)
	clear(quick)
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		c.symbols[places[length]] = uint16(symbol)
		places[length]++
		if length <= quickBits {
			for i := int(bits.Reverse16(firsts[length]) >> (16 - length)); i < len(quick); i += 1 << length {
				quick[i] = entry(symbol)<<lengthBits | entry(length)
			}
			firsts[length]++
		}
	}
	return unused == 0 || longest == 1
}

// invalid is a symbol of no alphabet.
const invalid = literalSymbols<<lengthBits | 1

// find decodes the start of some bits.
func (c *code) find(next uint64) entry {
	if e := c.quick[next&c.mask&(1<<quickBits-1)]; e != 0 {
		return e
	}
	return c.findLong(next)
}

func (c *code) findLong(next uint64) entry {
	// rank is the place of the bits so far among the prefixes of their length.
	rank, before := 0, 0
	for length := 1; length <= longestCode; length++ {
		rank = 2*rank + int(next&1)
		next >>= 1
		count := int(c.counts[length])
		if rank < count {
			return entry(c.symbols[before+rank])<<lengthBits | entry(length)
		}
		rank -= count
		before += count
	}
	return invalid
}

// codes are those of one block.
type codes struct{ literals, distances code }

// FixedLength returns the length of a literal's or length's fixed code. That of a distance has five bits.
func FixedLength(symbol int) uint8 {
	switch {
	case symbol < 144:
		return 8
	case symbol < EndOfBlock:
		return 9
	case symbol < 280:
		return 7
	}
	return 8
}

// FixedDistanceLength is the length of every distance's fixed code.
const FixedDistanceLength = 5

var fixedCodes = sync.OnceValue(func() *codes {
	var lengths [literalSymbols + distanceSymbols]uint8
	for i := range lengths {
		lengths[i] = FixedDistanceLength
		if i < literalSymbols {
			lengths[i] = FixedLength(i)
		}
	}
	c := new(codes)
	c.literals.set(lengths[:literalSymbols])
	c.distances.set(lengths[literalSymbols:])
	return c
})

// A Span is the values that one symbol stands for: a first one, and how many more bits choose among them.
type Span struct {
	First uint16
	Bits  uint8
}

// Lengths are the spans of the symbols after [EndOfBlock], and Distances those of the other alphabet.
var (
	Lengths = [...]Span{
		{3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0}, {8, 0}, {9, 0}, {10, 0}, {11, 1}, {13, 1}, {15, 1}, {17, 1}, {19, 2}, {23, 2}, {27, 2},
		{31, 2}, {35, 3}, {43, 3}, {51, 3}, {59, 3}, {67, 4}, {83, 4}, {99, 4}, {115, 4}, {131, 5}, {163, 5}, {195, 5}, {227, 5},
		{LongestMatch, 0},
	}
	Distances = [...]Span{
		{1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 1}, {7, 1}, {9, 2}, {13, 2}, {17, 3}, {25, 3}, {33, 4}, {49, 4}, {65, 5}, {97, 5}, {129, 6},
		{193, 6}, {257, 7}, {385, 7}, {513, 8}, {769, 8}, {1025, 9}, {1537, 9}, {2049, 10}, {3073, 10}, {4097, 11}, {6145, 11},
		{8193, 12}, {12289, 12}, {16385, 13}, {24577, 13},
	}
)

func (s Span) value(next uint64) int { return int(s.First) + int(next&(1<<(s.Bits&63)-1)) }
