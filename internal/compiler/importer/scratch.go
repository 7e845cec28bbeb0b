package importer

import "github.com/vitro/vitro/internal/compiler/importer/irgen"

// scratch is the memory for translating one method, which the next uses again. The optimizer inlines some ten methods into each,
// and what it leaves for Go's collector is most of a small program's heap.
type scratch struct {
	translator translator
	items      slab[irgen.Item]
	variables  slab[variable]
	marks      slab[mark]
	blocks     slab[block]
	byOffset   slab[*block]
}

func (s *scratch) reset() {
	s.items.reset()
	s.variables.reset()
	s.marks.reset()
	s.blocks.reset()
	s.byOffset.reset()
}

// A slab hands out slices that last until it is reset.
type slab[T any] []T

func (s *slab[T]) reset() { *s = (*s)[:0] }

// take returns some zeros.
func (s *slab[T]) take(count int) []T {
	if count > cap(*s)-len(*s) {
		*s = make([]T, 0, max(count, 2*cap(*s)))
	}
	start, end := len(*s), len(*s)+count
	*s = (*s)[:end]
	taken := (*s)[start:end:end]
	clear(taken)
	return taken
}
