// Package profiler counts a program's allocations by the calls that lead to them, and samples where it spends its time.
package profiler

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/engine/unwind"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Location is an instruction of a method. It holds nothing that unloading takes away.
type Location struct {
	*Function
	Offset int
}

// A Function describes a method.
type Function struct {
	Name string
	// Typical is the method without its type arguments, or nil if that may be unloaded.
	Typical *types.Method
	// Method is likewise, with them.
	Method *types.Method
}

// locations describes return addresses, and gives each method one Function. Its zero value is ready.
type locations struct {
	mu        sync.Mutex
	byPC      map[mem.Addr][]Location
	functions map[*types.Method]*Function
}

// at returns the call that a frame is in, and then the calls that it was inlined through.
func (l *locations) at(f unwind.Frame) []Location {
	l.mu.Lock()
	defer l.mu.Unlock()
	if known, ok := l.byPC[f.Site.PC]; ok {
		return known
	}
	if l.byPC == nil {
		l.byPC = map[mem.Addr][]Location{}
		l.functions = map[*types.Method]*Function{}
	}
	var all []Location
	for m, offset := range f.Calls {
		all = append(all, Location{l.functionOf(m), offset})
	}
	l.byPC[f.Site.PC] = all
	return all
}

// forgetAddresses is for when other code may come to lie at them.
func (l *locations) forgetAddresses() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.byPC)
}

func (l *locations) functionOf(m *types.Method) *Function {
	if known := l.functions[m]; known != nil {
		return known
	}
	f := &Function{Name: lookup.Title(m)}
	if !m.Context().IsCollectible() {
		f.Typical = m.Typical()
		f.Method = m
	}
	l.functions[m] = f
	return f
}
