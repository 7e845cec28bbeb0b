package amd64

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/backend/asm"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A parallelMove collects moves that happen at once, as for phis and arguments, and emits them in a safe order.
type parallelMove struct {
	a   *asm.Assembler
	sel *selector
	loc *locations
	// copies read registers and slots. loads write floating values, and so can come last.
	copies, loads []move
	// readers counts the copies that read each place. It is nil while they are few enough to search.
	readers map[asm.Operand]int
}

type move struct {
	t        ir.Type
	to, from asm.Operand
	floating *ir.Value // in place of from
}

func (m *parallelMove) add(to asm.Operand, v *ir.Value) {
	if v.Block == nil {
		m.loads = append(m.loads, move{t: v.Type, to: to, floating: v})
	} else if from := m.loc.home(v); from != to {
		m.copies = append(m.copies, move{t: v.Type, to: to, from: from})
	}
}

func (m *parallelMove) isEmpty() bool { return len(m.copies)+len(m.loads) == 0 }

func (m *parallelMove) discard() {
	m.copies, m.loads = m.copies[:0], m.loads[:0]
	m.readers = nil
}

// receive moves values that arrive together to their homes.
func (m *parallelMove) receive(values []*ir.Value, from func(*ir.Value) asm.Operand) {
	for _, v := range values {
		if m.sel.isEmitted(v) {
			m.copies = append(m.copies, move{t: v.Type, to: m.loc.home(v), from: from(v)})
		}
	}
	m.flush()
	for _, v := range values {
		if m.sel.isEmitted(v) {
			m.loc.storeIfAsked(v)
		}
	}
}

// flush emits the moves so that none overwrites what another has yet to read. It keeps RAX.
func (m *parallelMove) flush() {
	m.emitCopies()
	for _, load := range m.loads {
		switch {
		case !load.to.IsRegister():
			m.loc.writeValue(load.t, load.to, load.floating)
		case load.floating.IsConst(0) && load.t.IsInteger():
			m.a.ALU(asm.Xor, dword, load.to.Base, load.to)
		default:
			m.loc.loadValue(load.to.Base, load.floating)
		}
	}
	m.discard()
}

func (m *parallelMove) emitCopies() {
	const mostSearched = 32
	pending := m.copies
	if len(pending) > mostSearched {
		m.readers = make(map[asm.Operand]int, len(pending))
		for _, c := range pending {
			m.readers[c.from]++
		}
	}
	for len(pending) > 0 {
		ready := slices.IndexFunc(pending, func(c move) bool { return !m.isBlocked(c, pending) })
		if ready < 0 {
			m.breakCycle(pending)
			continue
		}
		c := pending[ready]
		m.loc.copyTo(c.t, c.to, c.from)
		if m.readers != nil {
			m.readers[c.from]--
		}
		// Few copies are blocked, so closing the gap from the front moves the least.
		copy(pending[1:], pending[:ready])
		pending = pending[1:]
	}
}

// isBlocked reports whether a copy would overwrite what another has yet to read.
func (m *parallelMove) isBlocked(c move, pending []move) bool {
	switch {
	case m.readers == nil:
		return slices.ContainsFunc(pending, func(other move) bool { return other.from == c.to && other != c })
	case c.from == c.to:
		return m.readers[c.to] > 1
	}
	return m.readers[c.to] > 0
}

// breakCycle puts the first copy's source aside in a scratch register.
func (m *parallelMove) breakCycle(pending []move) {
	from := pending[0].from
	aside := scratchFor(pending[0].t)
	m.a.Load(pending[0].t, aside, from)
	for i := range pending {
		if pending[i].from == from {
			pending[i].from = aside.Operand()
		}
	}
	if m.readers != nil {
		m.readers[aside.Operand()] += m.readers[from]
		m.readers[from] = 0
	}
}
