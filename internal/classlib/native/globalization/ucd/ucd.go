// Package ucd answers from the Unicode Character Database, in the version that the collation tables have: properties, case
// mappings, normalization and grapheme clusters. Go's own tables would change with the version of Go.
package ucd

import (
	_ "embed"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
)

// Data is the table that ../gen writes: the fields of [Tables], in their order.
//
//go:embed ucd.bin
var Data string

// Tables are the content of [Data].
type Tables struct {
	Properties table.Trie[Properties]
	// Upper and Lower hold the distance to a character's simple case mapping.
	Upper, Lower table.Trie[int32]
	// Decompositions hold one step of a character's decomposition.
	Decompositions table.Trie[Mapping]
	// Domains hold what UTS #46 maps a character to. It is zero for a character that is kept, or is not allowed.
	Domains table.Trie[Mapping]
	// Mapped is the text that mappings refer to.
	Mapped []rune
	// Composites are the characters that have a canonical decomposition, but for Hangul syllables.
	Composites []rune
	// Compositions are pairs that compose, and what to, as [Composition] packs them, in ascending order.
	Compositions []uint64
}

// A Database answers questions about characters.
type Database struct{ tables Tables }

// Open reads [Data].
func Open() *Database {
	r := table.Reader(Data)
	return &Database{Tables{
		Properties:     table.NextTrie[Properties](&r),
		Upper:          table.NextTrie[int32](&r),
		Lower:          table.NextTrie[int32](&r),
		Decompositions: table.NextTrie[Mapping](&r),
		Domains:        table.NextTrie[Mapping](&r),
		Mapped:         table.Next[rune](&r),
		Composites:     table.Next[rune](&r),
		Compositions:   table.Next[uint64](&r),
	}}
}

// Bytes returns the tables in the form of [Data].
func (t *Tables) Bytes() []byte {
	data := t.Properties.AppendTo(nil)
	data = t.Upper.AppendTo(data)
	data = t.Lower.AppendTo(data)
	data = t.Decompositions.AppendTo(data)
	data = t.Domains.AppendTo(data)
	data = table.Append(data, t.Mapped)
	data = table.Append(data, t.Composites)
	return table.Append(data, t.Compositions)
}

// A Mapping is a place in [Tables.Mapped], a length and flags. Zero is none.
type Mapping uint32

const (
	mappingPresent Mapping = 1 << iota
	// Compatibility marks a decomposition that is not canonical.
	Compatibility

	mappingLengthShift = 2
	mappingStartShift  = 8
)

// AddMapping stores some text, which may be empty.
func (t *Tables) AddMapping(text []rune) Mapping {
	start := len(t.Mapped)
	t.Mapped = append(t.Mapped, text...)
	return Mapping(start<<mappingStartShift|len(text)<<mappingLengthShift) | mappingPresent
}

func (d *Database) mapped(m Mapping) []rune {
	length := uint8(m) >> mappingLengthShift
	return d.tables.Mapped[m>>mappingStartShift:][:length:length]
}

// Properties returns those of a character.
func (d *Database) Properties(r rune) Properties { return d.tables.Properties.Get(r) }

// Upper returns the simple upper-case mapping of a character.
func (d *Database) Upper(r rune) rune { return r + d.tables.Upper.Get(r) }

// Lower returns the simple lower-case mapping of a character.
func (d *Database) Lower(r rune) rune { return r + d.tables.Lower.Get(r) }

// CaseDistances returns what to add to a character for one of those mappings.
func (d *Database) CaseDistances(toUpper bool) *table.Trie[int32] {
	if toUpper {
		return &d.tables.Upper
	}
	return &d.tables.Lower
}

// Decomposition returns one step of a character's decomposition of either kind, or nothing.
func (d *Database) Decomposition(r rune) []rune { return d.mapped(d.tables.Decompositions.Get(r)) }

// Composites returns the characters that have a canonical decomposition, but for Hangul syllables.
func (d *Database) Composites() []rune { return d.tables.Composites }

// DomainMapping returns what UTS #46 replaces a character with, if it replaces it.
func (d *Database) DomainMapping(r rune) ([]rune, bool) {
	m := d.tables.Domains.Get(r)
	return d.mapped(m), m != 0
}
