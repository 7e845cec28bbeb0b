package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// memory is all that a loop reads and writes.
type memory struct {
	streams []*stream
	records [][]*stream
	// clock counts the accesses so far.
	clock int
	// isReadBlindly says that some load has no bounds check, so only turns that do run may make it.
	isReadBlindly bool
}

// A place is an address in the first turn, and how far that moves in each.
type place struct {
	base         *ir.Value
	offset, step int64
}

// A stream is the accesses to one place: to a further element in each turn, or to the same one.
type stream struct {
	place
	// mem is a signed integer or a float.
	mem ir.Type
	// access is one of them, and a store if there is any.
	access *ir.Value
	// lastLoad and firstStore are by the memory's clock, or 0.
	lastLoad, firstStore int
	// value is what has been stored, in the turns that ran one of the blocks in storers. mask has those turns.
	value, mask *node
	storers     []*ir.Block
	// variable is what a place that does not move holds, if it is stored to.
	variable *variable
}

func (st *stream) isStored() bool { return st.firstStore != 0 }

// isDense reports whether each element lies next to that of the turn before.
func (st *stream) isDense() bool { return max(st.step, -st.step) == int64(st.mem.Size()) }

// keepsPaceWith reports whether two dense streams are the same distance apart in all turns.
func (st *stream) keepsPaceWith(other *stream) bool {
	return st.step == other.step && st.isDense() && other.isDense()
}

func (s *scanner) addressOf(v *ir.Value) *node {
	address := s.nodeOf(v.Args[0])
	if !address.isAffine() || address.isConst() {
		refuse("an address does not move by a constant in each turn")
	}
	return address
}

func (s *scanner) streamOf(v *ir.Value) *stream {
	const mostStreams = 32
	address := s.addressOf(v)
	if v.Flags.Has(ir.MayFault) {
		s.limits.requireNonNull(address.scalar)
	}
	size := int64(v.Mem.Size())
	distance := max(address.step, -address.step)
	isField := address.step > 0 && distance%size == 0 && distance <= mostFields*size
	if distance != 0 && distance != size && !isField {
		refuse("its elements of size %d lie %d bytes apart", size, distance)
	}
	s.memory.clock++
	at := place{address.scalar, v.Int, address.step}
	mem := laneType(v.Mem, v.Mem.Size())
	for _, st := range s.memory.streams {
		if st.place == at && st.mem == mem {
			return st
		}
	}
	if len(s.memory.streams) == mostStreams {
		refuse("it reaches too many places in memory")
	}
	st := &stream{place: at, mem: mem, access: v}
	s.memory.streams = append(s.memory.streams, st)
	return st
}

func (s *scanner) load(v *ir.Value) *node {
	if v.Flags.Has(ir.Invariant) && s.addressOf(v).kind == steady {
		if v.Flags.Has(ir.MayFault) {
			s.limits.requireNonNull(s.addressOf(v).scalar)
		}
		return s.g.steady(s.loadAhead(v, s.addressOf(v).scalar))
	}
	st := s.streamOf(v)
	st.lastLoad = s.memory.clock
	var n *node
	switch {
	case st.step != 0 && isReference(v.Mem):
		refuse("it reads another reference in each turn")
	case st.step != 0:
		s.memory.isReadBlindly = s.memory.isReadBlindly || !s.isInBounds(v)
		if !s.isInBounds(v) && !s.paths.reach(v.Block).is(-1) {
			refuse("it reads through a pointer in some turns only")
		}
		n = s.g.intern(form{kind: loaded, t: v.Type, mem: v.Mem, stream: st}, intervalOf(v.Mem))
	case st.variable == nil && !s.isEverStored(v):
		return s.g.steady(s.loadAhead(v, st.base))
	case v.Mem.IsSmall():
		refuse("it updates a byte or a short in memory")
	default:
		n = s.variableAt(st, v).node
	}
	if !st.isStored() {
		return n
	}
	stored := st.value
	if !v.Mem.IsFloat() {
		stored = s.g.extend(v.Mem, stored)
	}
	return s.g.choose(s.paths.reachAny(st.storers), stored, n)
}

// isInBounds reports whether an access is to an element of an array, a string or a span. The limits then cover it in all turns.
func (s *scanner) isInBounds(v *ir.Value) bool {
	address := v.Args[0]
	isElement := address.Flags.Has(ir.Element) || address.Flags.Has(ir.SpanElement) && v.Int == 0
	return address.Op == ir.OpAdd && isElement && s.nodeOf(address.Args[0]).kind == steady
}

// isEverStored reports whether the loop has a store to the very address of a load.
func (s *scanner) isEverStored(load *ir.Value) bool {
	address := s.before.unique(load.Args[0])
	isToIt := func(v *ir.Value) bool {
		return v.Op == ir.OpStore && v.Int == load.Int && s.before.unique(v.Args[0]) == address
	}
	return slices.ContainsFunc(s.loop.Blocks, func(b *ir.Block) bool { return s.stays(b) && slices.ContainsFunc(b.Values, isToIt) })
}

// loadAhead reads before the loop what an access with a steady address reaches.
func (s *scanner) loadAhead(v, base *ir.Value) *ir.Value {
	address := v.Args[0]
	isValid := address.Type == ir.Ref || address.IsNonNull() || address.Flags.Has(ir.SpanElement) ||
		address.Type == ir.Byref && address.Op != ir.OpAdd && address.Op != ir.OpSub
	if !isValid && (!s.paths.reach(v.Block).is(-1) || !s.exit.is(0)) {
		refuse("it reads through a pointer in some turns only")
	}
	load := s.f.Clone(v)
	load.Op = ir.OpLoad
	load.Type = v.Mem.Widened()
	load.Flags &^= ir.MayFault
	load.SetArgs(base)
	return s.before.add(load)
}

func (s *scanner) variableAt(st *stream, v *ir.Value) *variable {
	if st.variable == nil {
		st.variable = s.newVariable(v.Mem.Widened(), s.loadAhead(v, st.base))
		st.variable.next = st.variable.node
	}
	return st.variable
}

func (s *scanner) store(v *ir.Value) {
	st := s.streamOf(v)
	if st.step == 0 {
		if st.variable == nil && st.lastLoad != 0 {
			refuse("each turn reads what the one before wrote")
		}
		s.variableAt(st, v)
	}
	value := s.nodeOf(v.Args[1])
	if st.isStored() {
		value = s.g.choose(s.paths.reach(v.Block), value, st.value)
	} else {
		st.firstStore = s.memory.clock
	}
	st.access, st.value = v, value
	st.storers = append(st.storers, v.Block)
}

func (s *scanner) finishStreams() {
	if s.memory.isReadBlindly && !s.exit.is(0) {
		refuse("it may end early, and nothing shows how far its pointer may be read")
	}
	for _, st := range s.memory.streams {
		if !st.isStored() {
			continue
		}
		st.mask = s.paths.reachAny(st.storers)
		if st.variable != nil {
			st.variable.next = s.g.choose(st.mask, st.value, st.variable.node)
			s.findOriginal(st)
		}
	}
	s.findRecords()
}

// findOriginal recognizes a place that only keeps a copy of a phi, as a variable has that a handler reads.
func (s *scanner) findOriginal(st *stream) {
	copied := st.variable
	for _, n := range s.phis {
		if n.kind != carried || st.lastLoad != 0 || n.t != st.mem || n.t.IsFloat() {
			continue
		}
		if original := s.variableOf(n); original.next == s.g.choose(st.mask, st.value, n) {
			s.limits.require(ir.Eq, copied.first, original.first)
			copied.original = original
			return
		}
	}
}

// written returns the streams that move and are stored to.
func (m *memory) written() []*stream {
	return slices.DeleteFunc(slices.Clone(m.streams), func(st *stream) bool { return st.step == 0 || !st.isStored() })
}
