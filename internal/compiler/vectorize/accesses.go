package vectorize

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// These write a step's loads and stores. It stores no element that its turns would not, even with the value that it has: another
// thread may own it.

// isFlipped reports whether a stream's elements lie in another order than the lanes.
func (s *step) isFlipped(st *stream) bool { return st.step < 0 != s.isDownward }

func (s *step) flip(v *ir.Value, size int) *ir.Value {
	indices := s.b.f.LaneConst(vectorType, size, func(index int) int64 { return int64(vectorSize/size - 1 - index) })
	return s.b.onLanes(ir.OpVecShuffle, ir.IntegerLane(size), false, v, indices)
}

// addressOf returns where the lowest of a stream's elements in this step lies.
func (s *step) addressOf(st *stream) (address *ir.Value, offset int64) {
	lowest := s.offset
	if st.step < 0 {
		lowest += s.lanes() - 1
	}
	return s.b.advanced(st.base, st.step, s.turn), st.offset + int64(lowest)*st.step
}

func (s *step) loadBytes(st *stream, from, length int) *ir.Value {
	mem := vectorType
	switch length {
	case ir.V128.Size():
		mem = ir.V128
	case ir.V64.Size():
		mem = ir.V64
	}
	address, offset := s.addressOf(st)
	return s.b.load(mem, address, offset+int64(from))
}

// inMemoryOrder returns the parts of a node as a stream's elements lie.
func (s *step) inMemoryOrder(st *stream, n *node) []*ir.Value {
	parts := s.parts(n, st.mem.Size())
	if s.isFlipped(st) {
		slices.Reverse(parts)
		for i, part := range parts {
			parts[i] = s.flip(part, st.mem.Size())
		}
	}
	return parts
}

// load returns one part of a stream's elements.
func (s *step) load(st *stream, part int) *ir.Value {
	size := st.mem.Size()
	switch {
	case !st.isDense():
		return s.loadSpaced(st, part)
	case s.isFlipped(st):
		return s.flip(s.loadBytes(st, (size/s.laneSize-1-part)*vectorSize, vectorSize), size)
	}
	return s.loadBytes(st, part*vectorSize, vectorSize)
}

// store writes the streams that move, after it has made every load that they need.
func (s *step) store(m *memory) {
	type pending struct {
		to            *stream
		values, masks []*ir.Value
	}
	var all []pending
	for _, st := range m.written() {
		switch {
		case !st.isDense():
		case st.mask.is(-1):
			all = append(all, pending{to: st, values: s.inMemoryOrder(st, st.value)})
		default:
			all = append(all, pending{st, s.inMemoryOrder(st, st.value), s.inMemoryOrder(st, st.mask)})
		}
	}
	for _, record := range m.records {
		all = append(all, pending{to: record[0], values: s.interleave(record)})
	}
	for _, p := range all {
		if p.masks != nil {
			s.storeSome(p.to, p.values, p.masks)
		} else {
			address, offset := s.addressOf(p.to)
			s.b.storeAll(address, offset, p.values)
		}
	}
}

func (b *builder) storeAll(address *ir.Value, offset int64, values []*ir.Value) {
	for part, value := range values {
		b.store(vectorType, address, offset+int64(part*vectorSize), value)
	}
}

// storeSome writes the elements whose lanes are set in some masks.
func (s *step) storeSome(st *stream, values, masks []*ir.Value) {
	plan := s.b.plan
	address, offset := s.addressOf(st)
	chosen := s.b.signs(st.mem, masks)
	some := plan.newJoin()
	after := plan.newJoin()
	s.b.branch(chosen, 0.5, some.with(), after.with())
	s.b.block = after.block

	b := newBuilder(plan, some.block)
	if st.mem.Size() < 4 {
		all := plan.newJoin()
		b.goOnIf(b.compare(ir.Ne, chosen, b.f.Const(ir.I32, 1<<s.lanes()-1)), 0.5, all.with())
		plain := newBuilder(plan, all.block)
		plain.storeAll(address, offset, values)
		plain.jump(after.with())
		b.storeOneByOne(st.mem, b.plus(address, offset), values, chosen, after)
		return
	}
	for part, value := range values {
		to := b.plus(address, offset+int64(part*vectorSize))
		b.append(b.f.NewOnLanes(ir.OpStoreMasked, ir.Void, st.mem, 0, to, masks[part], value))
	}
	b.jump(after.with())
}

// storeOneByOne copies each lane whose bit is set from a local, since there is no masked store of bytes or shorts.
func (b *builder) storeOneByOne(lane ir.Type, address *ir.Value, values []*ir.Value, chosen *ir.Value, after join) {
	local := b.f.NewLocal(mem.Size(len(values)*vectorSize), 8).Addr
	b.storeAll(local, 0, values)
	next := b.plan.newJoin(chosen)
	b.jump(next.with(chosen))
	b.block = next.block
	left := next.phis[0]
	index := b.extend(ir.I64, ir.U32, b.op(ir.OpTrailingZeros, ir.I32, left))
	size := int64(lane.Size())
	element := b.load(lane, b.advanced(local, size, index), 0)
	b.store(lane, b.advanced(address, size, index), 0, element)
	left = b.op(ir.OpAnd, ir.I32, left, b.plus(left, -1))
	b.branch(left, 0.75, next.with(left), after.with())
}
