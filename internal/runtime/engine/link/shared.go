package link

import (
	"bytes"
	"hash/maphash"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
)

// Shared lists the shareable code that has been linked, by its content. None of it is ever unloaded.
type Shared struct {
	// IsOff gives each target a copy of its own, so that an address alone tells which is running.
	IsOff bool

	mu     sync.Mutex
	byHash map[uint64]*Code
	saved  Savings
}

// Savings counts the methods that run the code of another, and the bytes of code that this has saved.
type Savings struct{ Methods, CodeBytes int }

var seed = maphash.MakeSeed()

func hashOf(object *code.Object) uint64 {
	return maphash.Bytes(seed, object.Bytes) ^ maphash.Bytes(seed, object.Tables)
}

// find returns linked code that has the bytes and tables of an object, or nil.
func (s *Shared) find(object *code.Object) *Code {
	if !object.IsShareable || s.IsOff {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.byHash[hashOf(object)]
	if c == nil || c.size != object.CodeSize || !bytes.Equal(c.Tables(), object.Tables) {
		return nil
	}
	if !bytes.Equal(c.Start().Bytes(mem.Len(object.Bytes)), object.Bytes) {
		return nil
	}
	s.saved.Methods++
	s.saved.CodeBytes += len(object.Bytes)
	return c
}

func (s *Shared) add(object *code.Object, linked *Code) {
	if !object.IsShareable || s.IsOff {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byHash == nil {
		s.byHash = map[uint64]*Code{}
	}
	s.byHash[hashOf(object)] = linked
}

// Saved returns the counts so far.
func (s *Shared) Saved() Savings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.saved
}
