package types_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/vitro/vitro/internal/typesys/types"
)

func TestDispatchFollowsTheSource(t *testing.T) {
	l := generate(t)
	for _, c := range l.classes {
		class := l.assembly.FindType(c.name)
		class.Load()
		expect := func(owner, method, want string) {
			got := class.Dispatch(l.assembly.FindType(owner).MethodNamed(method, 0))
			if name := got.Owner().Name() + "::" + got.Name(); name != want {
				t.Errorf("%s::%s on a %s runs %s, want %s", owner, method, c.name, name, want)
			}
		}
		for slot, body := range c.bodies {
			owner, method, _ := strings.Cut(slot, "::")
			expect(owner, method, body)
		}
		for iface, slot := range c.interfaces {
			expect(iface, "M"+iface[1:], c.bodies[slot])
		}
	}
}

func TestCastsFollowTheSource(t *testing.T) {
	l := generate(t)
	sequence := l.CoreLib.FindType("System.Collections.Generic.IEnumerable`1")
	list := l.CoreLib.FindType("System.Collections.Generic.List`1")
	action := l.CoreLib.FindType("System.Action`1")
	expect := func(from, to *types.Type, want bool) {
		if from.CastsTo(to) != want {
			t.Errorf("%v casts to %v: got %v", from, to, !want)
		}
	}
	for _, c := range l.classes {
		from := l.assembly.FindType(c.name)
		for _, other := range l.classes {
			to := l.assembly.FindType(other.name)
			derives := c.derivesFrom(other)
			expect(from, to, derives)
			expect(from.Vector(), to.Vector(), derives)
			expect(list.Instantiate(from), sequence.Instantiate(to), derives)
			expect(action.Instantiate(to), action.Instantiate(from), derives)
			expect(list.Instantiate(from), list.Instantiate(to), c == other)
		}
		for i := range interfaceCount {
			iface := fmt.Sprint("I", i)
			expect(from, l.assembly.FindType(iface), c.interfaces[iface] != "")
		}
	}
}

// A recipe makes a type anew each time that it is called.
type recipe func() *types.Type

func (l *library) recipe(depth int) recipe {
	if depth == 0 {
		leaf := pick(l, []*types.Type{
			l.Core.Object, l.Core.String, l.Core.Int32, l.Core.UInt32, l.Core.Array, l.assembly.FindType("Small"),
			l.assembly.FindType("I0"), l.assembly.FindType(pick(l, l.classes[:8]).name),
		})
		return func() *types.Type { return leaf }
	}
	inner := l.recipe(depth - 1)
	switch l.random.IntN(8) {
	case 0, 1:
		return func() *types.Type { return inner().Vector() }
	case 2:
		return func() *types.Type { return inner().Array(2) }
	}
	const collections = "System.Collections.Generic."
	generic := l.CoreLib.FindType(pick(l, []string{
		"System.Action`1", "System.Func`1", collections + "IEnumerable`1", collections + "IList`1", collections + "List`1",
	}))
	return func() *types.Type { return generic.Instantiate(inner()) }
}

func TestCastingIsReflexiveAndTransitive(t *testing.T) {
	l := generate(t)
	pool := make([]*types.Type, 400)
	for i := range pool {
		pool[i] = l.recipe(i % 4)()
	}
	targets := map[*types.Type]map[*types.Type]bool{}
	for _, from := range pool {
		targets[from] = map[*types.Type]bool{}
		for _, to := range pool {
			if from.CastsTo(to) {
				targets[from][to] = true
			}
		}
	}
	for from, reached := range targets {
		if !reached[from] || !from.CastsTo(l.Core.Object) {
			t.Errorf("%v does not cast to itself, or to object", from)
		}
		for between := range reached {
			for to := range targets[between] {
				if !reached[to] {
					t.Errorf("%v casts to %v, and that to %v, but the first not to the last", from, between, to)
				}
			}
		}
	}
}

// Goroutines race to make the same types, which must be one object exactly if they have one name.
func TestEachTypeExistsOnce(t *testing.T) {
	l := generate(t)
	recipes := make([]recipe, 2000)
	for i := range recipes {
		recipes[i] = l.recipe(i % 5)
	}
	var made [4][]*types.Type
	var group sync.WaitGroup
	for i := range made {
		group.Go(func() {
			for _, build := range recipes {
				made[i] = append(made[i], build())
			}
		})
	}
	group.Wait()
	byName := map[string]*types.Type{}
	for i, first := range made[0] {
		for _, other := range made[1:] {
			if other[i] != first {
				t.Fatalf("two goroutines got different types for %v", first)
			}
		}
		if known := byName[first.String()]; known != nil && known != first || l.TypeByID(first.ID()) != first {
			t.Errorf("there are two of %v", first)
		}
		byName[first.String()] = first
		if first.IsGeneric() && first.Definition().Substitute(first.Generics()) != first {
			t.Errorf("substituting its arguments in its definition does not give %v", first)
		}
	}
	if len(byName) < len(recipes)/4 {
		t.Errorf("%d recipes gave only %d types", len(recipes), len(byName))
	}
}
