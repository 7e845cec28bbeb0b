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
	e *emitter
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
	offset mem.Offset
}

func (s *slot) isPin() bool { return s.local != nil && s.local.Role == ir.PinningLocal }

func (fr *frame) wordLocal() *ir.Local { return fr.e.f.NewLocal(mem.WordSize, mem.WordSize) }

func (fr *frame) valueOf(l *ir.Local) *ir.Value { return fr.e.read(ir.I64, l.Addr, 0, 0) }

func (fr *frame) plan() {
	e := fr.e
	isUsers := e.isUsers(ir.Pos{Origin: e.f.Origin})
	isUsed := make([]bool, e.f.Arena().NumLocals())
	for _, b := range e.f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				if arg.Op == ir.OpLocalAddr && !isUsed[arg.Local.ID] {
					isUsed[arg.Local.ID] = true
					fr.used = append(fr.used, arg.Local)
				}
			}
			if v.Op == ir.OpStackAlloc && isUsers {
				fr.addSlot(&slot{alloc: v})
			} else if v.Op == ir.OpGuard && ir.Guard(v.Int) == ir.GuardRoot && !slices.Contains(fr.variables, v.Field) {
				fr.variables = append(fr.variables, v.Field)
			}
		}
	}
	for _, local := range fr.used {
		if local.Role == ir.PinningLocal {
			fr.addSlot(&slot{local: local})
		}
	}
	if len(fr.variables) > 0 {
		fr.roots = e.f.NewLocal(mem.Words(len(fr.variables)), mem.WordSize)
		fr.roots.Pinned = true
		fr.addSlot(&slot{local: fr.roots})
	}
	for _, local := range fr.used {
		if isUsers && local.Type != nil && local.Role != ir.PinningLocal {
			fr.addSlot(&slot{local: local})
		}
	}
	e.f.ClearsFrame, e.f.HasExactRoots = true, true
	if len(fr.slots) > 0 || len(e.f.Handlers) > 0 {
		fr.top = fr.wordLocal()
		fr.records = fr.wordLocal()
	}
}

func (fr *frame) addSlot(s *slot) {
	s.state = fr.wordLocal()
	s.offset = mem.Offset(len(fr.slots) * shadow.RecordSize)
	if len(fr.slots) < shadow.MostFrameRecords {
		fr.slots = append(fr.slots, s)
	}
}

func (fr *frame) slotWhere(matches func(*slot) bool) *slot {
	if i := slices.IndexFunc(fr.slots, matches); i >= 0 {
		return fr.slots[i]
	}
	return nil
}

func (fr *frame) tagOfLocal(local *ir.Local) *ir.Value {
	if s := fr.slotWhere(func(s *slot) bool { return s.local == local && !s.isPin() }); s != nil {
		return fr.valueOf(s.state)
	}
	return fr.e.tagConst(shadow.Trusted)
}

func (fr *frame) enter() {
	e := fr.e
	for _, local := range fr.used {
		if undefined := int64(0); local.Param == 0 {
			if local.Role == ir.UndefinedLocal {
				undefined = -1
			}
			e.fillShadow(local.Addr, e.f.Const(ir.I32, undefined), e.word(int64(local.Size)))
		}
	}
	if fr.top == nil {
		return
	}
	top := e.readThread(ir.I64, shadow.ThreadTop)
	e.write(ir.I64, fr.top.Addr, 0, top)
	if len(fr.slots) == 0 {
		return
	}
	limit := e.readThread(ir.I64, shadow.ThreadLimit)
	hasRoom := e.compare(ir.Lt, top, limit)
	overflow := e.with(ir.OpAdd, limit, int64(shadow.MostFrameRecords*shadow.RecordSize))
	first := e.with(ir.OpAdd, e.choose(hasRoom, top, overflow), int64(e.memory.Records))
	e.write(ir.I64, fr.records.Addr, 0, first)
	for _, s := range fr.slots {
		fr.beginRecord(s, first, top, hasRoom)
	}
	e.writeThread(shadow.ThreadTop, e.with(ir.OpAdd, top, int64(len(fr.slots)*shadow.RecordSize)))
	if fr.roots != nil {
		e.effect(ir.OpZero, int(fr.roots.Size), fr.roots.Addr)
	}
}

func (fr *frame) beginRecord(s *slot, first, top, hasRoom *ir.Value) {
	e := fr.e
	start := e.word(0)
	size := e.word(0)
	state := e.word(0)
	forbids := int64(shadow.AsReferences)
	if s.isPin() {
		forbids = 1 << (8 * (shadow.RecordIsPin - shadow.RecordForbids))
	} else {
		var t *types.Type
		pos := e.pos
		if s.local == nil {
			pos = s.alloc.Pos
		} else {
			start = s.local.Addr
			size = e.word(int64(s.local.Size))
			t, _ = s.local.Type.(*types.Type)
			if t != nil && t.ContainsByRefs() {
				forbids = 0
			} else if t != nil && hasReferences(t) {
				forbids = int64(shadow.AsPlain)
			}
		}
		uses := e.with(ir.OpAnd, e.read(ir.I64, first, s.offset, 0), -1<<shadow.UseShift)
		name := int64(e.checker.NameLocal(pos, t)) << shadow.LocalShift
		key := e.op(ir.OpAdd, uses, e.with(ir.OpAdd, top, int64(shadow.NextUse)|name|int64(s.offset)))
		e.write(ir.I64, first, s.offset, key)
		state = e.choose(hasRoom, key, e.tagConst(shadow.Trusted))
	}
	e.write(ir.I64, first, s.offset+shadow.RecordStart, start)
	e.write(ir.I64, first, s.offset+shadow.RecordLength, size)
	e.write(ir.I64, first, s.offset+shadow.RecordForbids, e.word(forbids))
	e.write(ir.I64, s.state.Addr, 0, state)
}

func (fr *frame) leave() {
	e := fr.e
	for _, s := range fr.slots {
		if s.isPin() {
			fr.countPin(fr.valueOf(s.state), -1, shadow.HistoryUnpinned)
		} else {
			e.write(ir.I32, fr.valueOf(fr.records), s.offset, e.f.Const(ir.I32, 0))
		}
	}
	if len(fr.slots) > 0 {
		e.writeThread(shadow.ThreadTop, fr.valueOf(fr.top))
	}
}

func (fr *frame) isPad(b *ir.Block) bool {
	return slices.ContainsFunc(fr.e.f.Handlers, func(h *ir.Handler) bool { return h.Pad == b })
}

// resume ends the frames that an exception has left.
func (fr *frame) resume() {
	e := fr.e
	own := e.with(ir.OpAdd, fr.valueOf(fr.top), int64(len(fr.slots)*shadow.RecordSize))
	k := e.fork()
	k.require(e.compare(ir.Eq, e.readThread(ir.I64, shadow.ThreadTop), own))
	k.otherwise(func() { e.ask(e.checker.Register(Site{Question: UnwindsTo}), own) })
}

// repin makes a pinning local hold whatever a tag names.
func (fr *frame) repin(local *ir.Local, tag *ir.Value) {
	e := fr.e
	object := e.choose(e.hasAny(tag, int64(shadow.OfObject)), e.objectOf(tag), e.word(0))
	fr.countPin(object, 1, shadow.HistoryPinned)
	if s := fr.slotWhere(func(s *slot) bool { return s.local == local }); s != nil {
		fr.countPin(fr.valueOf(s.state), -1, shadow.HistoryUnpinned)
		e.write(ir.I64, s.state.Addr, 0, object)
		e.write(ir.I64, fr.valueOf(fr.records), s.offset+shadow.RecordStart, object)
	}
}

func (fr *frame) countPin(object *ir.Value, change int64, history mem.Offset) {
	e := fr.e
	if object.IsConst(0) {
		return
	}
	k := e.fork()
	k.onlyIf(e.is(ir.Ne, object, 0))
	status := e.statusOf(object)
	count := e.f.NewValue(ir.OpAtomicAdd, ir.I32, e.with(ir.OpAdd, status, int64(shadow.StatusPins)), e.f.Const(ir.I32, change))
	count.Mem = ir.I32
	e.add(count)
	if e.isUsers(e.pos) {
		e.write(ir.I32, e.tagAt(status), history, e.here())
	}
	k.end()
}

func (fr *frame) keepRoot(v *ir.Value) {
	fr.e.write(ir.I64, fr.roots.Addr, mem.Offset(slices.Index(fr.variables, v.Field)*mem.WordSize), v.Args[0])
}
