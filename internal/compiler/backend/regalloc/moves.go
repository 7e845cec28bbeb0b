package regalloc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A place is a value in a register. With NoReg it is in its slot, or is a constant that has to be made.
type place struct {
	value mir.Value
	reg   mir.Reg
}

// A location numbers the registers, and after them the slots. All constants that have to be made share one.
type location int32

const nowhere = mir.MaxRegs + location(mir.NoSlot)

func locationOf(f *mir.Func, p place) location {
	if p.reg != mir.NoReg {
		return location(p.reg)
	}
	return mir.MaxRegs + location(f.Values[p.value].Slot)
}

func newMove(f *mir.Func, to, from place) *mir.Instr {
	return f.NewInstr(mir.Move, f.Values[from.value].Type,
		mir.Operand{Value: to.value, Role: mir.Writes, Reg: to.reg}, mir.Operand{Value: from.value, Reg: from.reg})
}

// A parallelMove collects copies that happen at once, and orders them so that none overwrites what another has yet to read.
type parallelMove struct {
	f      *mir.Func
	copies []pendingCopy
	// traffic is by location. It is all zero between flushes.
	traffic []traffic
	ready   []int32
	// spare has the registers that no copy and no other value needs.
	spare mir.RegSet
	// asides has, by type, the values whose slots stand in when no register is spare: one for cycles and one for borrowing.
	asides [2][ir.TypeCount]mir.Value
}

type pendingCopy struct {
	to, from place
	isDone   bool
}

type traffic struct {
	// readers counts the copies that have yet to read the location. writer is 1 plus the index of the one that will write it.
	readers, writer int32
}

func (m *parallelMove) reset(f *mir.Func) {
	m.f = f
	clear(m.asides[:])
}

func (m *parallelMove) isEmpty() bool { return len(m.copies) == 0 }

// add leaves out a copy to where the value is. The slots of both places must have been assigned, unless just one is a slot.
func (m *parallelMove) add(to, from place) {
	if locationOf(m.f, to) != locationOf(m.f, from) {
		m.copies = append(m.copies, pendingCopy{to: to, from: from})
	}
}

func (m *parallelMove) trafficAt(p place) *traffic {
	at := int(locationOf(m.f, p))
	for len(m.traffic) <= at {
		m.traffic = append(m.traffic, traffic{})
	}
	return &m.traffic[at]
}

// flush appends the moves to some code. They may go through the spare registers that they do not name.
func (m *parallelMove) flush(code []*mir.Instr, spare mir.RegSet) []*mir.Instr {
	if len(m.copies) == 1 {
		m.spare = spare
		code = m.emit(code, m.copies[0].to, m.copies[0].from)
		m.copies = m.copies[:0]
		return code
	}
	for i, c := range m.copies {
		spare &^= c.to.reg.Set() | c.from.reg.Set()
		m.trafficAt(c.from).readers++
		m.trafficAt(c.to).writer = int32(i + 1)
	}
	m.spare = spare
	m.ready = m.ready[:0]
	for i := len(m.copies) - 1; i >= 0; i-- {
		if m.trafficAt(m.copies[i].to).readers == 0 {
			m.ready = append(m.ready, int32(i))
		}
	}
	code = m.drain(code)
	// What is left goes round in cycles. Putting one source aside lets all of its cycle go.
	for i := range m.copies {
		if c := &m.copies[i]; !c.isDone {
			aside := m.asideFor(c.from.value)
			m.spare &^= aside.reg.Set()
			code = m.emit(code, aside, c.from)
			m.hasRead(c.from)
			c.from = aside
			m.trafficAt(aside).readers++
			code = m.drain(code)
			m.spare = spare
		}
	}
	m.copies = m.copies[:0]
	return code
}

func (m *parallelMove) drain(code []*mir.Instr) []*mir.Instr {
	for len(m.ready) > 0 {
		c := &m.copies[m.ready[len(m.ready)-1]]
		m.ready = m.ready[:len(m.ready)-1]
		code = m.emit(code, c.to, c.from)
		c.isDone = true
		m.trafficAt(c.to).writer = 0
		m.hasRead(c.from)
	}
	return code
}

func (m *parallelMove) hasRead(from place) {
	t := m.trafficAt(from)
	t.readers--
	if t.readers == 0 && t.writer != 0 {
		m.ready = append(m.ready, t.writer-1)
	}
}

// emit takes a copy from memory to memory through a spare register, or else through one that it saves meanwhile.
func (m *parallelMove) emit(code []*mir.Instr, to, from place) []*mir.Instr {
	f := m.f
	if to.reg != mir.NoReg || from.reg != mir.NoReg {
		return append(code, newMove(f, to, from))
	}
	class := f.ClassOf(from.value)
	through := place{from.value, m.spareOf(class)}
	if through.reg != mir.NoReg {
		return append(code, newMove(f, through, from), newMove(f, to, through))
	}
	through.reg = f.Machine.Order[class][0]
	saved := m.aside(1, m.widestType(class))
	borrowed := place{saved.value, through.reg}
	return append(code, newMove(f, saved, borrowed), newMove(f, through, from), newMove(f, to, through), newMove(f, borrowed, saved))
}

func (m *parallelMove) spareOf(class mir.Class) mir.Reg {
	for _, r := range m.f.Machine.Order[class] {
		if m.spare.Has(r) {
			return r
		}
	}
	return mir.NoReg
}

func (m *parallelMove) asideFor(v mir.Value) place {
	if r := m.spareOf(m.f.ClassOf(v)); r != mir.NoReg {
		return place{v, r}
	}
	return m.aside(0, m.f.Values[v].Type)
}

func (m *parallelMove) aside(purpose int, t ir.Type) place {
	v := &m.asides[purpose][t]
	if *v == mir.NoValue {
		*v = m.f.NewValue(t, nil)
		m.f.Values[*v].Slot = m.f.NewSlot(slotSize(t))
	}
	return place{*v, mir.NoReg}
}

// widestType returns a type as large as any value of a class that the function has.
func (m *parallelMove) widestType(class mir.Class) ir.Type {
	if class == mir.Integers {
		return ir.I64
	}
	for t := ir.V256; t >= ir.F64; t-- {
		if m.asides[1][t] != mir.NoValue {
			return t
		}
	}
	widest := ir.F64
	for _, info := range m.f.Values {
		if info.Type.IsVector() {
			widest = max(widest, info.Type)
		}
	}
	return widest
}

func slotSize(t ir.Type) int32 { return int32(max(t.Size(), mem.WordSize)) }
