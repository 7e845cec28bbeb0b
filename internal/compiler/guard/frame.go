package guard

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A frame takes a record for each of its pins and, in the user's code, for each local and stackalloc. Pointers into the
// class library's frames are trusted.
type frame struct {
	// used lists the locals that the function came with, and still uses.
	used  []*ir.Local
	slots []*slot
	// top keeps the thread's Top from before the frame, and records the address of the first.
	top, records *ir.Local
	// roots holds a copy of each variable that may be a pointer, in the order of variables.
	roots     *ir.Local
	variables []ir.Entity
}

// A slot is one record. It is for a local, or else for a stackalloc.
type slot struct {
	local *ir.Local
	alloc *ir.Value
	// state keeps the record's key, or for a pin its object. Handlers get no values, so it is a local.
	state  *ir.Local
	offset int
}

func (s *slot) isPin() bool { return s.local != nil && s.local.Role == ir.PinningLocal }

func (p *pass) wordLocal() *ir.Local { return p.f.NewLocal(mem.WordSize, mem.WordSize) }

func (p *pass) valueOf(l *ir.Local) *ir.Value { return p.read(ir.I64, l.Addr, 0, 0) }

func (p *pass) planFrame() {
	isUsers := p.isUsers(ir.Pos{Origin: p.f.Origin})
	isUsed := make([]bool, p.f.Arena().NumLocals())
	for _, b := range p.f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				if arg.Op == ir.OpLocalAddr && !isUsed[arg.Local.ID] {
					isUsed[arg.Local.ID] = true
					p.used = append(p.used, arg.Local)
				}
			}
			if v.Op == ir.OpStackAlloc && isUsers {
				p.addSlot(&slot{alloc: v})
			} else if v.Op == ir.OpGuard && ir.Guard(v.Int) == ir.GuardRoot && !slices.Contains(p.variables, v.Field) {
				p.variables = append(p.variables, v.Field)
			}
		}
	}
	for _, local := range p.used {
		if local.Role == ir.PinningLocal {
			p.addSlot(&slot{local: local})
		}
	}
	if len(p.variables) > 0 {
		p.roots = p.f.NewLocal(len(p.variables)*mem.WordSize, mem.WordSize)
		p.roots.Pinned = true
		p.addSlot(&slot{local: p.roots})
	}
	for _, local := range p.used {
		if isUsers && local.Type != nil && local.Role != ir.PinningLocal {
			p.addSlot(&slot{local: local})
		}
	}
	p.f.ClearsFrame, p.f.HasExactRoots = true, true
	if len(p.slots) > 0 || len(p.f.Handlers) > 0 {
		p.top, p.records = p.wordLocal(), p.wordLocal()
	}
}

func (p *pass) addSlot(s *slot) {
	s.state = p.wordLocal()
	s.offset = len(p.slots) * shadow.RecordSize
	if len(p.slots) < shadow.MostFrameRecords {
		p.slots = append(p.slots, s)
	}
}

func (p *pass) slotWhere(matches func(*slot) bool) *slot {
	if i := slices.IndexFunc(p.slots, matches); i >= 0 {
		return p.slots[i]
	}
	return nil
}

func (p *pass) tagOfLocal(local *ir.Local) *ir.Value {
	if s := p.slotWhere(func(s *slot) bool { return s.local == local && !s.isPin() }); s != nil {
		return p.valueOf(s.state)
	}
	return p.tagConst(shadow.Trusted)
}

func (p *pass) enterFrame() {
	for _, local := range p.used {
		if undefined := int64(0); local.Param == 0 {
			if local.Role == ir.UndefinedLocal {
				undefined = -1
			}
			p.fillShadow(local.Addr, p.f.Const(ir.I32, undefined), p.word(int64(local.Size)))
		}
	}
	if p.top == nil {
		return
	}
	top := p.readThread(ir.I64, shadow.ThreadTop)
	p.write(ir.I64, p.top.Addr, 0, top)
	if len(p.slots) == 0 {
		return
	}
	limit := p.readThread(ir.I64, shadow.ThreadLimit)
	hasRoom := p.compare(ir.Lt, top, limit)
	first := p.with(ir.OpAdd, p.choose(hasRoom, top, p.with(ir.OpAdd, limit, int64(shadow.MostFrameRecords*shadow.RecordSize))), int64(p.memory.Records))
	p.write(ir.I64, p.records.Addr, 0, first)
	for _, s := range p.slots {
		p.beginRecord(s, first, top, hasRoom)
	}
	p.writeThread(shadow.ThreadTop, p.with(ir.OpAdd, top, int64(len(p.slots)*shadow.RecordSize)))
	if p.roots != nil {
		p.effect(ir.OpZero, int(p.roots.Size), p.roots.Addr)
	}
}

func (p *pass) beginRecord(s *slot, first, top, hasRoom *ir.Value) {
	start := p.word(0)
	size := p.word(0)
	state := p.word(0)
	forbids := int64(shadow.AsReferences)
	if s.isPin() {
		forbids = 1 << (8 * (shadow.RecordIsPin - shadow.RecordForbids))
	} else {
		var t *types.Type
		pos := p.pos
		if s.local == nil {
			pos = s.alloc.Pos
		} else {
			start = s.local.Addr
			size = p.word(int64(s.local.Size))
			t, _ = s.local.Type.(*types.Type)
			if t != nil && t.ContainsByRefs() {
				forbids = 0
			} else if t != nil && hasReferences(t) {
				forbids = int64(shadow.AsPlain)
			}
		}
		uses := p.with(ir.OpAnd, p.read(ir.I64, first, s.offset, 0), -1<<shadow.UseShift)
		key := p.op(ir.OpAdd, uses, p.with(ir.OpAdd, top, int64(shadow.NextUse)|int64(p.NameLocal(pos, t))<<shadow.LocalShift|int64(s.offset)))
		p.write(ir.I64, first, s.offset, key)
		state = p.choose(hasRoom, key, p.tagConst(shadow.Trusted))
	}
	p.write(ir.I64, first, s.offset+shadow.RecordStart, start)
	p.write(ir.I64, first, s.offset+shadow.RecordLength, size)
	p.write(ir.I64, first, s.offset+shadow.RecordForbids, p.word(forbids))
	p.write(ir.I64, s.state.Addr, 0, state)
}

func (p *pass) leaveFrame() {
	for _, s := range p.slots {
		if s.isPin() {
			p.countPin(p.valueOf(s.state), -1, shadow.HistoryUnpinned)
		} else {
			p.write(ir.I32, p.valueOf(p.records), s.offset, p.f.Const(ir.I32, 0))
		}
	}
	if len(p.slots) > 0 {
		p.writeThread(shadow.ThreadTop, p.valueOf(p.top))
	}
}

func (p *pass) isPad(b *ir.Block) bool {
	return slices.ContainsFunc(p.f.Handlers, func(h *ir.Handler) bool { return h.Pad == b })
}

// resumeFrame ends the frames that an exception has left.
func (p *pass) resumeFrame() {
	own := p.with(ir.OpAdd, p.valueOf(p.top), int64(len(p.slots)*shadow.RecordSize))
	k := p.fork()
	k.require(p.compare(ir.Eq, p.readThread(ir.I64, shadow.ThreadTop), own))
	k.otherwise(func() { p.ask(p.Register(Site{Question: UnwindsTo}), own) })
}

// repin makes a pinning local hold whatever a tag names.
func (p *pass) repin(local *ir.Local, tag *ir.Value) {
	object := p.choose(p.hasAny(tag, int64(shadow.OfObject)), p.objectOf(tag), p.word(0))
	p.countPin(object, 1, shadow.HistoryPinned)
	if s := p.slotWhere(func(s *slot) bool { return s.local == local }); s != nil {
		p.countPin(p.valueOf(s.state), -1, shadow.HistoryUnpinned)
		p.write(ir.I64, s.state.Addr, 0, object)
		p.write(ir.I64, p.valueOf(p.records), s.offset+shadow.RecordStart, object)
	}
}

func (p *pass) countPin(object *ir.Value, change int64, history int) {
	if object.IsConst(0) {
		return
	}
	k := p.fork()
	k.onlyIf(p.is(ir.Ne, object, 0))
	status := p.statusOf(object)
	count := p.f.NewValue(ir.OpAtomicAdd, ir.I32, p.with(ir.OpAdd, status, int64(shadow.StatusPins)), p.f.Const(ir.I32, change))
	count.Mem = ir.I32
	p.add(count)
	if p.isUsers(p.pos) {
		p.write(ir.I32, p.tagAt(status), history, p.here())
	}
	k.end()
}

func (p *pass) stackAlloc(v *ir.Value) {
	size, undefined := v.Args[0], int64(0)
	p.requireDefined(size, "is used as a size")
	p.block.Append(v)
	if p.isUsers(v.Pos) && !v.Flags.Has(ir.Zeroed) {
		undefined = -1
	}
	p.fillShadow(v, p.f.Const(ir.I32, undefined), size)
	s := p.slotWhere(func(s *slot) bool { return s.alloc == v })
	if s == nil {
		p.shadows[v.ID].tag = p.tagConst(shadow.Trusted)
		return
	}
	p.shadows[v.ID].tag = p.valueOf(s.state)
	// In a loop, the one record grows downwards to cover every block.
	k := p.fork()
	first := p.valueOf(p.records)
	k.onlyIf(p.is(ir.Ne, size, 0))
	start := p.read(ir.I64, first, s.offset+shadow.RecordStart, 0)
	length := p.read(ir.I64, first, s.offset+shadow.RecordLength, 0)
	p.write(ir.I64, first, s.offset+shadow.RecordLength, p.choose(p.is(ir.Eq, length, 0), size, p.op(ir.OpSub, p.op(ir.OpAdd, start, length), v)))
	p.write(ir.I64, first, s.offset+shadow.RecordStart, v)
	k.end()
}

func (p *pass) keepRoot(v *ir.Value) {
	p.write(ir.I64, p.roots.Addr, slices.Index(p.variables, v.Field)*mem.WordSize, v.Args[0])
}
