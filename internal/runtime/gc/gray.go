package gc

import "github.com/vitro/vitro/internal/base/mem"

// unfinished, in a gray entry, says that the rest is the address in a large object from which its references are still
// to be followed.
const unfinished = 1

// grayPartSize is how much of an object is followed at once. So the gray objects stay few however wide an array is.
const grayPartSize = 2 * maxSmallSize

// A grayStack lists live objects whose references are still to be followed.
type grayStack struct{ addrStack }

func newGrayStack(budget *mem.Budget) grayStack { return grayStack{addrStack{budget: budget}} }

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
