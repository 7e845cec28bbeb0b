package importer

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A stack is IL's evaluation stack.
type stack struct {
	b     *irgen.Builder
	items []irgen.Item
}

func (s *stack) depth() int { return len(s.items) }

// replace makes the stack hold a copy of some items.
func (s *stack) replace(items []irgen.Item) { s.items = append(s.items[:0], items...) }

func (s *stack) push(it irgen.Item) { s.items = append(s.items, it) }

func (s *stack) pushValue(v *ir.Value) { s.push(irgen.Scalar(v)) }

// top returns the last items without taking them.
func (s *stack) top(count int) []irgen.Item {
	if count > len(s.items) {
		irgen.Invalid("the stack underflows")
	}
	return s.items[len(s.items)-count:]
}

// take pops items. The result is valid until the next push.
func (s *stack) take(count int) []irgen.Item {
	items := s.top(count)
	s.items = s.items[:len(s.items)-count]
	return items
}

func (s *stack) pop() irgen.Item { return s.take(1)[0] }

func (s *stack) popValue() *ir.Value { return s.pop().Value() }

func (s *stack) popInteger() *ir.Value { return s.pop().Integer() }

func (s *stack) popAddress() *ir.Value { return s.b.Widen(s.popInteger(), false) }
