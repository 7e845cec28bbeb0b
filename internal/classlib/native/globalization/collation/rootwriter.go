package collation

import (
	"maps"
	"slices"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
)

// A RootWriter makes rootData.
type RootWriter struct {
	mappings mappings
	used     map[Element]bool
}

// NewRootWriter returns one with no mappings.
func NewRootWriter() *RootWriter {
	return &RootWriter{mappings: mappings{entries: table.NewTrie[entry]()}, used: map[Element]bool{}}
}

// Map adds the mapping of some text after a prefix.
func (w *RootWriter) Map(prefix, text []rune, elements []Element) {
	w.mappings.set(prefix, text, elements)
}

// Reserve keeps tailorings from using some weights.
func (w *RootWriter) Reserve(elements []Element) {
	for _, e := range elements {
		w.used[e.withCase(lowerCase)] = true
	}
}

// MarkUnsafe notes that the text before a character may combine with it.
func (w *RootWriter) MarkUnsafe(r rune) { w.mappings.unsafe.add(r) }

// Bytes returns the table.
func (w *RootWriter) Bytes(facts RootFacts) []byte {
	m := &w.mappings
	var lengths []uint8
	var text []rune
	var elements, variants []Element
	var primaries []uint32
	for _, all := range m.contexts {
		lengths = append(lengths, uint8(len(all)))
		for _, s := range all {
			lengths = append(lengths, uint8(len(s.prefix)), uint8(len(s.suffix)), uint8(len(s.elements)))
			text = slices.Concat(text, s.prefix, s.suffix)
			elements = append(elements, s.elements...)
		}
	}
	for _, e := range slices.Sorted(maps.Keys(w.used)) {
		primaries = append(primaries, e.primary())
		if e != PlainElement(e.primary()) {
			variants = append(variants, e)
		}
	}
	data := m.entries.AppendTo(nil)
	data = table.Append(data, m.elements)
	data = table.Append(data, m.unsafe[:])
	data = table.Append(data, lengths)
	data = table.Append(data, text)
	data = table.Append(data, elements)
	data = table.Append(data, slices.Compact(primaries))
	data = table.Append(data, variants)
	data = table.Append(data, facts.Scripts)
	data = table.Append(data, facts.ScriptNames)
	data = table.Append(data, facts.Compressible)
	return table.Append(data, facts.Versions)
}
