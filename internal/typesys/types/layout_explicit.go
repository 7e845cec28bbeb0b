package types

import (
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

func (b *layoutBuilder) placeExplicit() {
	if b.t.IsGeneric() {
		b.t.refuse("generic types cannot have explicit layout")
	}
	pack, size := b.packing()
	b.Explicit = true
	b.Size = b.inherited.Size
	b.Align = min(b.inherited.Align, mem.Size(pack))
	start := b.explicitStart()
	for i := range b.fields {
		p := &b.fields[i]
		f := &b.t.def.fields()[p.index]
		offset, ok := f.explicitOffset()
		if !ok {
			b.t.refuse(fmt.Sprintf("field '%s' was not given an explicit offset", f.name()))
		}
		p.offset = mem.Offset(start) + offset
		b.Size = max(b.Size, p.end())
		b.Align = max(b.Align, min(p.layout.Align, mem.Size(pack)))
	}
	// A class ends with its last field, whatever size it declares.
	if b.t.kind == ValueType {
		b.pad(size)
	}
	hasPointers := b.checkPointers()
	if hasPointers {
		b.Align = PointerSize
		b.Size = mem.AlignUp(b.Size, PointerSize)
	}
}

// explicitStart returns what explicit offsets count from. CoreCLR skips the inherited fields twice.
func (b *layoutBuilder) explicitStart() int {
	again := b.inherited.Size
	if b.inherited.sequential {
		again = max(again, 1)
	}
	if slices.ContainsFunc(b.fields, func(p placement) bool { return len(p.layout.Refs) > 0 }) {
		again = mem.AlignUp(again, PointerSize)
	}
	return int(b.inherited.Size + again)
}

// checkPointers makes sure that the collector can trust every reference and byref, and reports whether there is one.
func (b *layoutBuilder) checkPointers() (found bool) {
	references := func(l *Layout) []mem.Offset { return l.Refs }
	byRefs := func(l *Layout) []mem.Offset { return l.ByRefs }
	for _, p := range b.fields {
		for _, pointers := range []func(*Layout) []mem.Offset{references, byRefs} {
			for _, inner := range pointers(p.layout) {
				b.checkPointer(p.offset+inner, pointers)
				found = true
			}
		}
	}
	return found
}

// checkPointer refuses a pointer that is misaligned, or shares bytes with anything but a pointer of its own sort.
func (b *layoutBuilder) checkPointer(offset mem.Offset, pointers func(*Layout) []mem.Offset) {
	clashes := func(p placement) bool {
		if p.end() <= mem.Size(offset) || p.offset >= offset+PointerSize {
			return false
		}
		_, same := slices.BinarySearch(pointers(p.layout), offset-p.offset)
		return !same
	}
	if offset%PointerSize != 0 || slices.ContainsFunc(b.fields, clashes) {
		b.t.refuse(fmt.Sprintf("it contains an object field at offset %d that is incorrectly aligned or "+
			"overlapped by a non-object field", offset))
	}
}
