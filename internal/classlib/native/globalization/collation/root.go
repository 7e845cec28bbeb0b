package collation

import (
	_ "embed"
	"sync"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// rootData is the root order, as [RootWriter] writes it.
//
//go:embed root.bin
var rootData string

// rootTables are what rootData holds besides the mappings.
type rootTables struct {
	// Primaries are the primary weights in use, in order, but for most of the ideographs'.
	Primaries []uint32
	// Variants are all elements in use that are not plain, in order and without their case.
	Variants []Element
	RootFacts
}

// RootFacts describe the layout of the root order's weights.
type RootFacts struct {
	// Scripts hold the first two bytes of the weights with which each group and script starts, in order, and then their end.
	Scripts []uint16
	// ScriptNames has a line for each of those, with its codes parted by spaces. A range that is kept free has none.
	ScriptNames []byte
	// Compressible are the lead bytes that a sort key writes once for a run of weights.
	Compressible []byte
	// Versions are the major versions of the Unicode Collation Algorithm and of CLDR.
	Versions []byte
}

// A Root is the root order, and the source of all others.
type Root struct {
	mappings     mappings
	tables       rootTables
	compressible [256]bool
	characters   *ucd.Database
	// composites lists the characters whose canonical decomposition starts with a character.
	composites func() map[rune][]composite
	// tailorings and reorderings are those that have been asked for, by their rules.
	tailorings  cache[tailoringKey, *Tailoring]
	reorderings cache[string, reordering]
}

// Open reads rootData.
func Open(characters *ucd.Database) *Root {
	r := table.Reader(rootData)
	root := &Root{characters: characters}
	root.mappings.entries = table.NextTrie[entry](&r)
	root.mappings.elements = table.Next[Element](&r)
	copy(root.mappings.unsafe[:], table.Next[uint64](&r))
	root.readContexts(&r)
	root.tables = rootTables{
		Primaries: table.Next[uint32](&r),
		Variants:  table.Next[Element](&r),
		RootFacts: RootFacts{
			Scripts:      table.Next[uint16](&r),
			ScriptNames:  table.Next[byte](&r),
			Compressible: table.Next[byte](&r),
			Versions:     table.Next[byte](&r),
		},
	}
	for _, lead := range root.tables.Compressible {
		root.compressible[lead] = true
	}
	root.composites = sync.OnceValue(func() map[rune][]composite { return compositesByFirst(characters) })
	return root
}

// readContexts reads, for each context, its count of sequences and the three lengths of each.
func (root *Root) readContexts(r *table.Reader) {
	lengths := table.Next[uint8](r)
	text := table.Next[rune](r)
	elements := table.Next[Element](r)
	for len(lengths) > 0 {
		all := make(context, take(&lengths, 1)[0])
		for i := range all {
			each := take(&lengths, 3)
			all[i] = sequence{prefix: take(&text, each[0]), suffix: take(&text, each[1]), elements: take(&elements, each[2])}
		}
		root.mappings.contexts = append(root.mappings.contexts, all)
	}
}

func take[T any](from *[]T, count uint8) []T {
	taken := (*from)[:count:count]
	*from = (*from)[count:]
	return taken
}

// A cache makes each of its values once.
type cache[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (c *cache[K, V]) get(key K, create func() V) V {
	c.mu.Lock()
	if c.values == nil {
		c.values = map[K]func() V{}
	}
	if c.values[key] == nil {
		c.values[key] = sync.OnceValue(create)
	}
	value := c.values[key]
	c.mu.Unlock()
	return value()
}
