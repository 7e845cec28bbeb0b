package libc

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/interop"
)

func sortFunctions(marshaller *interop.Marshaller) table {
	sort := func(c call) int {
		compare := marshaller.Caller(c.pointer(3))
		s := sorter{size: mem.Size(c.long(2)), merged: make([]byte, 0, c.long(1)*c.long(2)), isAfter: func(a, b mem.Addr) bool {
			return int32(compare(c.thread, a.Word(), b.Word(), c.pointer(4).Word())) > 0
		}}
		s.sort(c.pointer(0), c.long(1))
		return 0
	}
	return table{
		"qsort": sort, "qsort_r": sort,
		"bsearch": func(c call) int {
			compare := marshaller.Caller(c.pointer(4))
			low := 0
			high := c.long(2)
			for low < high {
				middle := (low + high) / 2
				element := c.pointer(1).Add(mem.Offset(middle * c.long(3)))
				order := int32(compare(c.thread, c.pointer(0).Word(), element.Word()))
				switch {
				case order < 0:
					high = middle
				case order > 0:
					low = middle + 1
				default:
					return int(element)
				}
			}
			return 0
		},
	}
}

// A sorter merges, so it is stable as GNU's is in practice. The comparison only ever sees elements in the array itself.
type sorter struct {
	size    mem.Size
	merged  []byte
	isAfter func(a, b mem.Addr) bool
}

func (s *sorter) sort(start mem.Addr, count int) {
	if count < 2 {
		return
	}
	middle := start.After(mem.Size(count/2) * s.size)
	end := start.After(mem.Size(count) * s.size)
	s.sort(start, count/2)
	s.sort(middle, count-count/2)
	merged := s.merged
	left := start
	right := middle
	for left < middle && right < end {
		next := &left
		if s.isAfter(left, right) {
			next = &right
		}
		merged = append(merged, next.Bytes(s.size)...)
		*next = next.After(s.size)
	}
	// What is left on the right is in its place already.
	merged = append(merged, left.Bytes(mem.Size(middle-left))...)
	mem.Put(start, merged)
}
