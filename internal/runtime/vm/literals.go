package vm

import (
	"bytes"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// literals is the table of interned strings. Each has a cell, since string.Intern may add one that is in the heap.
// A string that only collectible code uses is freed with the last of that, once nothing else refers to it.
type literals struct {
	mu    sync.Mutex
	cells map[types.Literal]mem.Addr
	// transient gives the domain of each string that has one.
	transient map[types.Literal]*domain
}

// LiteralCell returns the cell that holds the interned string of some text, for as long as a context lives.
func (rt *Runtime) LiteralCell(user *types.Context, text types.Literal) mem.Addr {
	l := &rt.literals
	l.mu.Lock()
	defer l.mu.Unlock()
	if cell := rt.shareLiteral(user, text); cell != 0 {
		return cell
	}
	table := mem.Addr(rt.HandleOf(rt.Core.String))
	length := len(text) / 2
	size := gc.SizeFor(table, length)
	block := rt.allocLiteral(user, text, size+mem.WordSize)
	s := Object(block + abi.HeaderSize)
	cell := block.Add(size)
	s.Addr().SetWord(table)
	mem.Store(s.At(abi.LengthOffset), int32(length))
	copy(s.At(abi.StringCharsOffset).Bytes(len(text)), text)
	gc.Header(s.Addr()).Or(uint32(abi.HeaderInterned))
	cell.SetWord(s.Addr())
	l.cells[text] = cell
	return cell
}

// shareLiteral needs the table's lock. It returns 0 if there is no such string.
func (rt *Runtime) shareLiteral(user *types.Context, text types.Literal) mem.Addr {
	home := rt.literals.transient[text]
	if home == nil {
		return rt.literals.cells[text]
	}
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	switch {
	case home.isDead:
		delete(rt.literals.transient, text)
		delete(rt.literals.cells, text)
	case user.IsCollectible():
		rt.statics.domainOf(user).need(home)
	default:
		home.isUnloading = false
	}
	return rt.literals.cells[text]
}

func (rt *Runtime) allocLiteral(user *types.Context, text types.Literal, size int) mem.Addr {
	if !user.IsCollectible() {
		return rt.AllocNear(size)
	}
	rt.statics.mu.Lock()
	defer rt.statics.mu.Unlock()
	d := rt.statics.domainOf(user)
	if d.literals == nil {
		d.literals = rt.statics.newDomain(nil)
		d.literals.isUnloading = true
		d.need(d.literals)
	}
	block := rt.allocData(d.literals, size)
	d.literals.texts = append(d.literals.texts, text)
	rt.literals.transient[text] = d.literals
	return block
}

func (rt *Runtime) forgetLiterals(dead *domain) {
	l := &rt.literals
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, text := range dead.texts {
		if l.transient[text] == dead {
			delete(l.transient, text)
			delete(l.cells, text)
		}
	}
}

// literalCell returns 0 if there is no such string.
func (rt *Runtime) literalCell(text types.Literal) mem.Addr {
	rt.literals.mu.Lock()
	defer rt.literals.mu.Unlock()
	return rt.literals.cells[text]
}

func literalOf(s Object) types.Literal {
	return types.Literal(s.At(abi.StringCharsOffset).Bytes(2 * s.Len()))
}

// Intern returns the interned string that equals s, which s becomes if there is none. It then lasts as long as the runtime.
func (t *Thread) Intern(s Object) Object {
	if known := t.Interned(s); known != 0 && (t.Heap.Contains(known.Addr()) || !t.IsTransient(known.Addr())) {
		return known
	}
	key := t.internKey(s)
	t.literals.mu.Lock()
	defer t.literals.mu.Unlock()
	if t.shareLiteral(t.Default, key) == 0 {
		gc.Header(s.Addr()).Or(uint32(abi.HeaderInterned))
		t.literals.cells[key] = t.Hold(t.Default, s)
	}
	return t.Load(t.literals.cells[key])
}

// Interned returns the interned string that equals s, or null.
func (t *Thread) Interned(s Object) Object {
	// The usual case copies nothing.
	text := s.At(abi.StringCharsOffset).Bytes(2 * s.Len())
	t.literals.mu.Lock()
	first := t.literals.cells[types.Literal(text)]
	t.literals.mu.Unlock()
	if first == 0 {
		return 0
	}
	if known := t.Load(first); bytes.Equal(known.At(abi.StringCharsOffset).Bytes(2*known.Len()), text) {
		return known
	}
	if cell := t.literalCell(t.internKey(s)); cell != 0 {
		return t.Load(cell)
	}
	return 0
}

// internKey skips entries whose strings have been written to through a pointer, which .NET no longer finds either.
func (t *Thread) internKey(s Object) types.Literal {
	for key := literalOf(s); ; key += "\x00" {
		if cell := t.literalCell(key); cell == 0 || literalOf(Object(cell.Word())) == literalOf(s) {
			return key
		}
	}
}
