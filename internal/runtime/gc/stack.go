package gc

import "github.com/vitro/vitro/internal/base/mem"

// maxStackInGo is how many entries a stack keeps between collections.
const maxStackInGo = 1 << 15

// An addrStack that grows deep moves out of Go's heap until it is reset. So it is never copied, and its memory is counted
// and is then given back.
type addrStack struct {
	budget  *mem.Budget
	entries []mem.Addr
	shallow []mem.Addr
	deep    mem.Region
}

func (s *addrStack) push(entry mem.Addr) {
	if len(s.entries) == cap(s.entries) {
		s.grow()
	}
	s.entries = append(s.entries, entry)
}

func (s *addrStack) pushAll(entries []mem.Addr) {
	for _, entry := range entries {
		s.push(entry)
	}
}

func (s *addrStack) pop() mem.Addr {
	last := len(s.entries) - 1
	entry := s.entries[last]
	s.entries = s.entries[:last]
	return entry
}

// popSome returns at most so many entries from the top. They stay valid until the next push.
func (s *addrStack) popSome(most int) []mem.Addr {
	rest := max(len(s.entries)-most, 0)
	top := s.entries[rest:]
	s.entries = s.entries[:rest]
	return top
}

// grow leaves a shallow stack to append.
func (s *addrStack) grow() {
	count, before := len(s.entries), s.deep.Size
	if count < maxStackInGo {
		return
	}
	deeper, err := s.deep.Grow(mem.Size(2 * count * word))
	if err != nil {
		panic(err)
	}
	s.budget.Overdraw(deeper.Size - before)
	entries := mem.Slice[mem.Addr](deeper.Base, int(deeper.Size/word))
	if before == 0 {
		s.shallow = s.entries[:0]
		copy(entries, s.entries)
	}
	s.deep, s.entries = deeper, entries[:count]
}

// reset empties the stack, and gives back the memory of a deep one.
func (s *addrStack) reset() {
	deep := s.deep
	if deep.Size == 0 {
		s.entries = s.entries[:0]
		return
	}
	s.deep = mem.Region{}
	s.entries = s.shallow
	s.budget.Give(deep.Size)
	if err := deep.Release(); err != nil {
		panic(err)
	}
}
