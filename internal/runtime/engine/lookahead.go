package engine

import (
	"runtime/debug"
	"slices"
	"sync"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A lookahead uses an idle core to compile the callees of each method that had no stored code, the latest first. As with the preloader,
// the program cannot tell. Half of them are never called, so a draft is linked and saved only by the call that takes it.
type lookahead struct {
	// builder is nil unless there is a core to spare.
	builder *builder
	workers sync.WaitGroup

	// mu guards the rest.
	mu     sync.Mutex
	stages types.NumberTable[types.MethodID, stage]
	// callees is a stack of those to compile.
	callees   []*types.Method
	drafts    map[*types.Method]draft
	hasWorker bool
}

// A stage says how far a method has come.
type stage uint32

const (
	unseen stage = iota
	foreseen
	called
)

// mostDrafts bounds the memory that wrong guesses take until the compiler is next idle.
const mostDrafts = 4096

// draftFor returns the code of a first call, which it compiles unless that is done, and has its callees compiled.
func (l *lookahead) draftFor(j job) draft {
	made := l.take(j.target)
	if made.object == nil {
		made = l.compile(j)
	}
	l.follow(made.callees)
	return made
}

func (l *lookahead) take(target calltarget.Target) draft {
	m, isMethod := target.(*types.Method)
	if !isMethod || m.Context().IsCollectible() {
		return draft{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stages.Set(m.ID(), called)
	found := l.drafts[m]
	delete(l.drafts, m)
	return found
}

// compile is [builder.compile] that also finds the likely callees of quick code.
func (l *lookahead) compile(j job) draft {
	var callees []*types.Method
	if j.Count {
		j.observe = func(_ string, f *ir.Func) { callees = likelyCallees(f) }
	}
	made := l.builder.compile(j)
	made.callees = callees
	return made
}

// likelyCallees lists direct callees and type initializers in order, but for those on the way to an exception.
func likelyCallees(f *ir.Func) (all []*types.Method) {
	for _, b := range f.Blocks {
		throws := len(b.Succs) == 0 && b.Values[len(b.Values)-1].Op != ir.OpReturn
		if b.Cold || throws {
			continue
		}
		for _, v := range b.Values {
			if m := calleeOf(v); m != nil && !m.Context().IsCollectible() {
				all = append(all, m)
			}
		}
	}
	return all
}

// calleeOf returns the method that a value calls directly, or nil.
func calleeOf(v *ir.Value) (m *types.Method) {
	switch v.Op {
	case ir.OpCall:
		m, _ = v.Sym.Entity.(*types.Method)
	case ir.OpInitType:
		m = v.Sym.Entity.(*types.Type).Initializer()
	default:
	}
	return m
}

// follow leaves the first new callee to the thread, which is about to ask for it.
func (l *lookahead) follow(callees []*types.Method) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var fresh []*types.Method
	for _, m := range callees {
		if l.stages.Get(m.ID()) == unseen {
			l.stages.Set(m.ID(), foreseen)
			fresh = append(fresh, m)
		}
	}
	if len(fresh) < 2 {
		return
	}
	slices.Reverse(fresh)
	l.callees = append(l.callees, fresh[:len(fresh)-1]...)
	if !l.hasWorker {
		l.hasWorker = true
		l.workers.Go(l.work)
	}
}

func (l *lookahead) work() {
	rt := l.builder.rt
	debug.SetPanicOnFault(true)
	defer rt.EndOnPanic()
	rt.Types.Speculate(func() {
		for {
			m := l.next()
			if m == nil {
				return
			}
			l.guess(m)
		}
	})
}

// next returns nil when the worker is to end.
func (l *lookahead) next() *types.Method {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.callees) > 0 && len(l.drafts) < mostDrafts && !l.builder.rt.IsEnded() {
		m := l.callees[len(l.callees)-1]
		l.callees = l.callees[:len(l.callees)-1]
		if l.stages.Get(m.ID()) != called {
			return m
		}
	}
	l.hasWorker = false
	return nil
}

// guess drops a failure, even one of the compiler itself. If the method is ever called, that call meets it again.
func (l *lookahead) guess(m *types.Method) {
	defer func() {
		failure := recover()
		_, isInternal := failure.(*vm.InternalError)
		if failure != nil && !isInternal && types.AsError(failure) == nil && contract.AsError(failure) == nil {
			panic(failure)
		}
	}()
	j := l.builder.pipeline.firstJob(m)
	if !j.Count || !l.isWorthCompiling(m) {
		return
	}
	made := l.compile(j)
	made.isAhead = true
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.drafts == nil {
		l.drafts = map[*types.Method]draft{}
	}
	if l.stages.Get(m.ID()) != called {
		l.drafts[m] = made
	}
}

func (l *lookahead) isWorthCompiling(m *types.Method) bool {
	entry := l.builder.linker.Entries.Of(m)
	if entry.Start() != 0 || !m.HasBody() || m.HasGivenBody() || isLarge(entry) {
		return false
	}
	_, isStored := l.builder.findStored(m)
	return !isStored
}

// forget drops all guesses.
func (l *lookahead) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.callees, l.drafts = nil, nil
}
