package gc

import "github.com/vitro/vitro/internal/base/mem"

// unfinished, in a gray entry, says that the rest is the address in a large object from which its references are still
// to be followed.
const unfinished = 1

// maxGrayInGo is how many entries a stack keeps between collections.
const maxGrayInGo = 1 << 15

// A grayStack lists live objects whose references are still to be followed. One that grows deep moves out of Go's heap
// for the rest of the collection, so that its memory is counted and is then given back.
type grayStack struct {
	gray    []mem.Addr
	shallow []mem.Addr
	deep    mem.Region
}

func (t *tracer) push(entry mem.Addr) {
	if len(t.gray) == cap(t.gray) && len(t.gray) >= maxGrayInGo {
		t.deepen()
	}
	t.gray = append(t.gray, entry)
}

func (t *tracer) deepen() {
	count, before := len(t.gray), t.deep.Size
	deeper, err := t.deep.Grow(mem.Size(2 * count * word))
	if err != nil {
		panic(err)
	}
	t.heap.config.Budget.Overdraw(deeper.Size - before)
	entries := mem.Slice[mem.Addr](deeper.Base, int(deeper.Size/word))
	if before == 0 {
		t.shallow = t.gray[:0]
		copy(entries, t.gray)
	}
	t.deep, t.gray = deeper, entries[:count]
}

// shrink gives back the memory of a deep stack, which must be empty.
func (t *tracer) shrink() error {
	deep := t.deep
	if deep.Size == 0 {
		return nil
	}
	t.deep = mem.Region{}
	t.gray = t.shallow
	t.heap.config.Budget.Give(deep.Size)
	return deep.Release()
}
