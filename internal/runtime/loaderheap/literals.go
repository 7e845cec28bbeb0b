package loaderheap

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Literals is the table of interned strings. Each is reached through a cell, since string.Intern may add one that moves.
// A string that only collectible code uses is freed with the last of that, once nothing else refers to it.
type Literals struct {
	heap *Heap

	// mu is taken before Heap.mu.
	mu    sync.Mutex
	cells map[types.Literal]mem.Addr
	// transient gives the allocator of each string that has one.
	transient map[types.Literal]*allocator
}

// Cell returns the cell that holds the interned string of some text, for as long as a context lives.
// The MethodTable is that of String.
func (l *Literals) Cell(user *types.Context, text types.Literal, methodTable mem.Addr) mem.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cell := l.share(user, text); cell != 0 {
		return cell
	}
	length := len(text) / 2
	size := gc.SizeFor(methodTable, length)
	block := l.alloc(user, text, size+mem.WordSize)
	s := block.Add(abi.HeaderSize)
	s.StoreAddr(methodTable)
	mem.Store(s.Add(abi.LengthOffset), int32(length))
	mem.Put(s.Add(abi.StringCharsOffset), text)
	gc.Header(s).Or(uint32(abi.HeaderInterned))
	cell := block.After(size)
	cell.StoreAddr(s)
	l.cells[text] = cell
	return cell
}

// Intern is Cell for a string of the collected heap, which becomes the interned one if there is none.
// The context must not be collectible.
func (l *Literals) Intern(user *types.Context, text types.Literal, s mem.Addr) mem.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cell := l.share(user, text); cell != 0 {
		return cell
	}
	gc.Header(s).Or(uint32(abi.HeaderInterned))
	cell := l.heap.NewCell(user, s)
	l.heap.AddRoots(user, cell, []mem.Offset{0})
	l.cells[text] = cell
	return cell
}

// share makes a string last as long as one more context. It needs the lock, and returns 0 if there is no such string.
func (l *Literals) share(user *types.Context, text types.Literal) mem.Addr {
	home := l.transient[text]
	if home == nil {
		return l.cells[text]
	}
	l.heap.mu.Lock()
	defer l.heap.mu.Unlock()
	switch {
	case home.isDead:
		delete(l.transient, text)
		delete(l.cells, text)
	case user.IsCollectible():
		l.heap.allocatorOf(user).dependOn(home)
	default:
		home.isUnloading = false
	}
	return l.cells[text]
}

func (l *Literals) alloc(user *types.Context, text types.Literal, size mem.Size) mem.Addr {
	h := l.heap
	if !user.IsCollectible() {
		return h.Alloc(size)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.allocatorOf(user)
	if a.literals == nil {
		a.literals = h.newAllocator(nil)
		a.literals.isUnloading = true
		a.dependOn(a.literals)
	}
	block := h.allocData(a.literals, size)
	a.literals.texts = append(a.literals.texts, text)
	l.transient[text] = a.literals
	return block
}

func (l *Literals) forget(dead *allocator) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, text := range dead.texts {
		if l.transient[text] == dead {
			delete(l.transient, text)
			delete(l.cells, text)
		}
	}
}

// Find returns the cell for some UTF-16, or 0. It copies nothing.
func (l *Literals) Find(text []byte) mem.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.cells[types.Literal(text)]
}

// At returns the literal that an address points into, or 0. It is slow.
func (l *Literals) At(address mem.Addr) mem.Addr {
	if !l.heap.Used().Contains(address) {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, cell := range l.cells {
		if s := cell.LoadAddr(); s <= address && address < s.After(gc.SizeOf(s)-abi.HeaderSize) {
			return s
		}
	}
	return 0
}
