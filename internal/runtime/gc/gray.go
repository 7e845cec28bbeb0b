package gc

import "github.com/vitro/vitro/internal/base/mem"

// unfinished, in a gray entry, says that the rest is the address in a large object from which its references are still
// to be followed.
const unfinished = 1

// grayPartSize is how much of an object is followed at once. So the gray objects stay few however wide an array is.
const grayPartSize = 2 * maxSmallSize

// maxGrayInGo is how many entries a stack keeps between collections.
const maxGrayInGo = 1 << 14

// A grayStack lists live objects whose references are still to be followed. One that grows deep moves out of Go's heap
// until it is empty, so that its memory is counted and is then given back.
type grayStack struct {
	budget  *mem.Budget
	entries []mem.Addr
	shallow []mem.Addr
	deep    mem.Region
}

func (g *grayStack) push(entry mem.Addr) {
	if len(g.entries) == cap(g.entries) {
		g.grow()
	}
	g.entries = append(g.entries, entry)
}

func (g *grayStack) pushAll(entries []mem.Addr) {
	for _, entry := range entries {
		g.push(entry)
	}
}

func (g *grayStack) pop() mem.Addr {
	last := len(g.entries) - 1
	entry := g.entries[last]
	g.entries = g.entries[:last]
	return entry
}

// popSome returns at most so many entries from the top. They stay valid until the next push.
func (g *grayStack) popSome(most int) []mem.Addr {
	rest := max(len(g.entries)-most, 0)
	top := g.entries[rest:]
	g.entries = g.entries[:rest]
	return top
}

// grow leaves a shallow stack to append.
func (g *grayStack) grow() {
	count, before := len(g.entries), g.deep.Size
	if count < maxGrayInGo {
		return
	}
	deeper, err := g.deep.Grow(mem.Size(2 * count * word))
	if err != nil {
		panic(err)
	}
	g.budget.Overdraw(deeper.Size - before)
	entries := mem.Slice[mem.Addr](deeper.Base, int(deeper.Size/word))
	if before == 0 {
		g.shallow = g.entries[:0]
		copy(entries, g.entries)
	}
	g.deep, g.entries = deeper, entries[:count]
}

// reset empties the stack, and gives back the memory of a deep one.
func (g *grayStack) reset() error {
	deep := g.deep
	if deep.Size == 0 {
		g.entries = g.entries[:0]
		return nil
	}
	g.deep = mem.Region{}
	g.entries = g.shallow
	g.budget.Give(deep.Size)
	return deep.Release()
}

// appendPart appends the slots of a gray entry's next part. If more of its object is left, it pushes that.
func (g *grayStack) appendPart(s *space, slots []mem.Addr, entry mem.Addr) []mem.Addr {
	from := entry &^ unfinished
	object := from
	if entry&unfinished != 0 {
		object = s.largeAt(from)
	}
	to := from + grayPartSize
	if holds(object, to) {
		g.push(to + unfinished)
	}
	return appendSlots(slots, object, from, to)
}
