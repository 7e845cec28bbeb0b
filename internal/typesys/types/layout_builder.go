package types

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// Fields are placed where CoreCLR places them, since programs see offsets and sizes through unsafe code.
//
// A type's flags ask for one of three layouts. Explicit takes offsets from metadata. Sequential keeps declaration
// order, but only while the type holds no object reference. Auto, which is everything else, puts object references
// first, then primitives by falling size, then structs.

// A placement is an instance field on its way to an offset.
type placement struct {
	index    int
	layout   *Layout
	isStruct bool
	offset   mem.Offset
}

func (p *placement) end() mem.Size { return mem.Size(p.offset) + p.layout.Size }

// A layoutBuilder places one type's declared instance fields after its inherited ones.
type layoutBuilder struct {
	t         *Type
	inherited *Layout
	fields    []placement
	Layout
}

func (t *Type) computeLayout(outer *trail) *Layout {
	t.def.checkCreated()
	b := &layoutBuilder{t: t, inherited: &scalarLayouts[0]}
	if base := t.Base(); base != nil && base != t.Universe().Core.Object && t.kind == Class {
		b.inherited = base.Layout()
		if t.Flags().Layout() != metadata.TypeAutoLayout && base.Flags().Layout() == metadata.TypeAutoLayout {
			t.refuse("it has a fixed layout and its base class has none")
		}
	}
	b.collectFields(outer)
	switch {
	case t.def.hasExplicitLayout():
		b.placeExplicit()
	case b.staysSequential():
		b.placeSequential()
	default:
		b.placeAuto()
	}
	b.repeatInlineArray()
	if b.Size > MaxInstanceSize {
		t.refuse("its fields are too large")
	}
	return b.finish()
}

func (b *layoutBuilder) collectFields(outer *trail) {
	b.fields = make([]placement, 0, len(b.t.def.fields()))
	for f := range b.t.def.allFields {
		if f.isStatic() {
			continue
		}
		// The type of a field that is a reference need not load, and may be in an assembly that is missing.
		p := placement{index: int(f.index)}
		if kind, known := f.kind(); known {
			p.layout = kind.variableLayout()
		} else {
			ft := f.on(b.t).Type()
			p.layout = ft.variableLayout(outer)
			p.isStruct = ft.kind == ValueType && !ft.IsEnum()
		}
		if len(p.layout.ByRefs) > 0 && !b.t.IsByRefLike() {
			b.t.refuse("only a byref-like type may have a byref or byref-like instance field")
		}
		b.fields = append(b.fields, p)
	}
}

func (b *layoutBuilder) holdsReferences() bool {
	return len(b.inherited.Refs) > 0 ||
		slices.ContainsFunc(b.fields, func(p placement) bool { return len(p.layout.Refs) > 0 })
}

func (b *layoutBuilder) staysSequential() bool {
	if b.t.IsEnum() {
		return true
	}
	derivesFromRoot := b.t.kind == ValueType || b.t.Depth() <= 1
	return b.t.def.hasSequentialLayout() && (derivesFromRoot || b.inherited.sequential) && !b.holdsReferences()
}

// packing returns the type's limit on its fields' alignment and its least size, or 0 for none.
func (b *layoutBuilder) packing() (pack int, size mem.Size) {
	const widest = 128
	pack, size = b.t.def.classLayout()
	if pack > widest || pack&(pack-1) != 0 {
		b.t.refuse("its packing size is not valid")
	}
	if pack == 0 {
		pack = widest
	}
	return pack, size
}

func (b *layoutBuilder) placeSequential() {
	pack, size := b.packing()
	b.sequential = true
	b.Size = b.inherited.Size
	b.Align = min(b.inherited.Align, mem.Size(pack))
	for i := range b.fields {
		p := &b.fields[i]
		align := min(p.layout.Align, mem.Size(pack))
		b.append(p, align)
		b.Align = max(b.Align, align)
	}
	if b.t.Is(contract.Vector) && b.t.Universe().HasVectors {
		size = 32
	}
	b.pad(size)
	b.Align = max(b.Align, hardwareAlignment(b.t))
}

// hardwareAlignment is what the machine's ABI asks of the structs that stand for its wide registers, or 1.
func hardwareAlignment(t *Type) mem.Size {
	switch {
	case t.Is(contract.Int128), t.Is(contract.UInt128), t.Is(contract.Vector128):
		return 16
	case t.Is(contract.Vector256):
		return 32
	case t.Is(contract.Vector512):
		return 64
	}
	return 1
}

// pad ends a sequential or explicit layout. A declared size is taken as it is, aligned or not.
func (b *layoutBuilder) pad(declared mem.Size) {
	if declared > 0 {
		b.HasExplicitSize = true
		b.Size = max(b.Size, b.inherited.Size+declared)
	} else {
		b.Size = mem.AlignUp(b.Size, b.Align)
	}
	if b.t.kind == ValueType {
		b.Size = max(b.Size, 1)
	}
}

func (b *layoutBuilder) append(p *placement, align mem.Size) {
	p.offset = mem.Offset(mem.AlignUp(b.Size, align))
	b.Size = p.end()
}

func (b *layoutBuilder) placeAuto() {
	b.Auto = true
	b.Size = b.inherited.Size
	var scalars, structs []*placement
	for i := range b.fields {
		if p := &b.fields[i]; p.isStruct {
			structs = append(structs, p)
		} else {
			scalars = append(scalars, p)
		}
	}
	slices.SortStableFunc(scalars, func(p, q *placement) int {
		return int(q.layout.Size-p.layout.Size) + len(q.layout.Refs) - len(p.layout.Refs)
	})
	widest := 1
	for _, p := range b.fillGap(scalars) {
		b.append(p, p.layout.Align)
		widest = PointerSize
	}
	for _, p := range structs {
		align := p.layout.Align
		if len(p.layout.Refs) > 0 {
			align = PointerSize
		}
		b.append(p, align)
		widest = max(widest, int(align))
	}
	b.Align = PointerSize
	if b.t.kind == ValueType {
		b.roundAutoStruct(widest)
	}
}

// fillGap puts small fields between the inherited ones and the next aligned offset, for as long as a larger field
// would otherwise leave that gap empty. It returns the fields that are left, still sorted by falling size.
func (b *layoutBuilder) fillGap(scalars []*placement) []*placement {
	for gap := mem.Size(1); gap < PointerSize; gap *= 2 {
		if b.Size%(2*gap) == 0 {
			continue
		}
		i := slices.IndexFunc(scalars, func(p *placement) bool { return p.layout.Size <= gap })
		// CoreCLR gives up at the first gap that nothing fits, though a wider one may follow.
		if i <= 0 {
			break
		}
		gap = scalars[i].layout.Size
		b.append(scalars[i], gap)
		scalars = slices.Delete(scalars, i, i+1)
	}
	return scalars
}

// roundAutoStruct rounds a small struct up to a power of two, and a larger one to its widest field.
func (b *layoutBuilder) roundAutoStruct(widest int) {
	switch {
	case b.Size <= PointerSize:
		b.Align = 1
		for b.Align < b.Size {
			b.Align *= 2
		}
	case b.holdsReferences():
		b.Align = PointerSize
	default:
		b.Align = mem.Size(widest)
	}
	b.Size = mem.AlignUp(max(b.Size, 1), b.Align)
}

func (b *layoutBuilder) repeatInlineArray() {
	length, ok := b.t.def.inlineArrayLength()
	if !ok || b.t.kind != ValueType {
		return
	}
	_, size := b.t.def.classLayout()
	switch {
	case len(b.fields) != 1:
		b.t.refuse("an inline array must have exactly one instance field")
	case length <= 0:
		b.t.refuse("an inline array's length must be greater than 0")
	case b.Explicit || size != 0:
		b.t.refuse("an inline array cannot have an explicit layout or size")
	case b.t.IsGeneric() && b.t.Definition().field(b.fields[0].index).Type().IsParam() && length > MaxInstanceSize/PointerSize:
		b.t.refuse("its fields would be too large for some type arguments")
	}
	// An automatic layout that is aligned to its size still is when it has grown. Only a power of two can be an alignment.
	grown := min(b.Size*mem.Size(length), PointerSize)
	if b.Auto && b.Align == min(b.Size, PointerSize) && grown&(grown-1) == 0 {
		b.Align = grown
	}
	b.Repeat = length
	b.Size *= mem.Size(length)
}

// finish gathers the fields' offsets and pointers.
func (b *layoutBuilder) finish() *Layout {
	l := b.Layout
	l.offsets = make([]mem.Offset, len(b.t.def.fields()))
	l.Refs = slices.Clone(b.inherited.Refs)
	for _, p := range b.fields {
		l.offsets[p.index] = p.offset
		l.Refs = l.spread(l.Refs, p.layout.Refs, p.offset)
		l.ByRefs = l.spread(l.ByRefs, p.layout.ByRefs, p.offset)
		l.Explicit = l.Explicit || p.layout.Explicit
		l.HasExplicitSize = l.HasExplicitSize || p.layout.HasExplicitSize
		l.Auto = l.Auto || p.layout.Auto
	}
	slices.Sort(l.Refs)
	slices.Sort(l.ByRefs)
	l.Refs = slices.Compact(l.Refs)
	l.ByRefs = slices.Compact(l.ByRefs)
	return &l
}

// spread appends a field's pointer offsets, once for each element if l is an inline array.
func (l *Layout) spread(all, field []mem.Offset, offset mem.Offset) []mem.Offset {
	if len(field) == 0 {
		return all
	}
	count := max(l.Repeat, 1)
	for i := range count {
		for _, inner := range field {
			all = append(all, mem.Offset(i*(int(l.Size)/count))+offset+inner)
		}
	}
	return all
}
