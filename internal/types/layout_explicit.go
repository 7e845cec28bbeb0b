package types

import (
	"fmt"
	"slices"
)

func (b *layoutBuilder) placeExplicit() {
	if b.t.IsGeneric() {
		b.t.refuse("generic types cannot have explicit layout")
	}
	pack, size := b.packing()
	b.Explicit = true
	b.Size, b.Align = b.inherited.Size, min(b.inherited.Align, pack)
	for i := range b.fields {
		p := &b.fields[i]
		f := b.t.def.fields()[p.index]
		offset, ok := f.explicitOffset()
		if !ok {
			b.t.refuse(fmt.Sprintf("field '%s' was not given an explicit offset", f.name))
		}
		p.offset = b.inherited.Size + offset
		b.Size = max(b.Size, p.end())
		b.Align = max(b.Align, min(p.layout.Align, pack))
	}
	b.pad(size)
	if b.checkPointers() {
		b.Align = PointerSize
		b.Size = alignUp(b.Size, PointerSize)
	}
}

// checkPointers makes sure that the collector can trust every reference and byref, and reports whether there is one.
func (b *layoutBuilder) checkPointers() (found bool) {
	references := func(l *Layout) []int { return l.Refs }
	byRefs := func(l *Layout) []int { return l.ByRefs }
	for _, p := range b.fields {
		for _, pointers := range []func(*Layout) []int{references, byRefs} {
			for _, inner := range pointers(p.layout) {
				b.checkPointer(p.offset+inner, pointers)
				found = true
			}
		}
	}
	return found
}

// checkPointer refuses a pointer that is misaligned, or shares bytes with anything but a pointer of its own sort.
func (b *layoutBuilder) checkPointer(offset int, pointers func(*Layout) []int) {
	clashes := func(p placement) bool {
		if p.end() <= offset || p.offset >= offset+PointerSize {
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
