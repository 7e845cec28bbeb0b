package binding

import (
	"iter"
	"maps"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Set is the functions of one subject, ready for one runtime. It hides what they are given first.
type Set interface {
	// Bind returns the function of a name as the body of a method, or nil if the set has none.
	Bind(m *types.Method, name string) vm.Native
	Names() iter.Seq[string]
}

// A Lazy joins some tables when one of their functions is first looked for. So as a package's variable it costs nothing at start-up.
type Lazy[C any] struct {
	Tables []func() Table[C]

	once   sync.Once
	joined Table[C]
}

func (l *Lazy[C]) table() Table[C] {
	l.once.Do(func() {
		l.joined = l.Tables[0]()
		for _, more := range l.Tables[1:] {
			maps.Copy(l.joined, more())
		}
	})
	return l.joined
}

// With returns the set whose functions are given what callOn makes.
func (l *Lazy[C]) With(callOn func(*vm.Thread) C) Set { return set[C]{l, callOn} }

type set[C any] struct {
	functions *Lazy[C]
	callOn    func(*vm.Thread) C
}

func (s set[C]) Bind(m *types.Method, name string) vm.Native {
	f, ok := s.functions.table()[name]
	if !ok {
		return nil
	}
	return Bind(m, f, s.callOn)
}

func (s set[C]) Names() iter.Seq[string] { return maps.Keys(s.functions.table()) }

// Then makes each function of a table take a further step if it returns. It changes the table, and returns it.
func (t Table[C]) Then(step func(C)) Table[C] {
	for name, f := range t {
		first := f.Call
		f.Call = func(c C, frame mem.Addr) {
			first(c, frame)
			step(c)
		}
		t[name] = f
	}
	return t
}

// Constant returns a function of no parameters that always gives one answer.
func Constant[C, R any](answer R) Function[C] {
	return Func0(func(C) R { return answer })
}
