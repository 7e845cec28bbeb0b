package collation

// An Element is a collation element: 32 bits of primary weight, 16 of secondary, and 16 of tertiary, whose top two give
// the case. A weight is a fraction: its bytes start at the top, and those that it does not need are zero.
type Element uint64

// Weights with a fixed meaning.
const (
	// commonWeight is the secondary and the tertiary weight of a plain letter.
	commonWeight = 0x0500
	// lowestWeight lies below every secondary and tertiary weight.
	lowestWeight = 0x0100
	// separatorPrimary is the weight of U+FFFE, which parts the fields of a merged text.
	separatorPrimary = 0x02000000
	// UnassignedLead starts the weights of characters that the root order does not list.
	UnassignedLead = 0xFE
	// firstHanLead leaves room below those for 129,000 ideographs.
	firstHanLead = UnassignedLead - 4

	caseShift    = 14
	caseMask     = 3 << caseShift
	tertiaryMask = 0x3F3F
)

// A letterCase is the value of an element's case bits.
type letterCase uint8

const (
	lowerCase letterCase = iota
	mixedCase
	upperCase
)

// NewElement packs three weights.
func NewElement(primary uint32, secondary, tertiary uint16) Element {
	return Element(primary)<<32 | Element(secondary)<<16 | Element(tertiary)
}

// PlainElement returns that of a letter with no accent or variant.
func PlainElement(primary uint32) Element { return NewElement(primary, commonWeight, commonWeight) }

func (e Element) primary() uint32        { return uint32(e >> 32) }
func (e Element) secondary() uint16      { return uint16(e >> 16) }
func (e Element) tertiary() uint16       { return uint16(e) & tertiaryMask }
func (e Element) letterCase() letterCase { return letterCase(uint16(e) >> caseShift) }

func (e Element) withCase(c letterCase) Element { return e&^caseMask | Element(c)<<caseShift }

// weight returns that of a level.
func (e Element) weight(level Level) uint32 {
	switch level {
	case Primary:
		return e.primary()
	case Secondary:
		return uint32(e.secondary())
	}
	return uint32(e.tertiary())
}

// strength returns the first level at which the element has a weight.
func (e Element) strength() Level {
	level := Primary
	for level < equal && e.weight(level) == 0 {
		level++
	}
	return level
}

// byteValues is the number of values that a trailing byte of a weight can have, from firstByte on.
const (
	firstByte  = 2
	byteValues = 0x100 - firstByte
)

// unassignedPrimary orders by code point, and leaves room between neighbours.
func unassignedPrimary(r rune) uint32 {
	const perThirdByte, spacing, firstSecondByte = 18, 14, 4
	n := uint32(r) + 1
	fourth := firstByte + n%perThirdByte*spacing
	third := firstByte + n/perThirdByte%byteValues
	second := firstSecondByte + n/perThirdByte/byteValues
	return UnassignedLead<<24 | second<<16 | third<<8 | fourth
}

// HanPrimary returns the weight of the ideograph at a place in the order by radical and strokes. They take every other
// weight of three bytes.
func HanPrimary(place int) uint32 {
	const perLead = byteValues * byteValues
	n := 2 * place
	return uint32((firstHanLead+n/perLead)<<24 | (firstByte+n/byteValues%byteValues)<<16 | (firstByte+n%byteValues)<<8)
}
