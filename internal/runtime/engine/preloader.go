package engine

import (
	"errors"
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/codecache"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A preloader uses another core to link the code that the program's last run called next. The program cannot tell: it installs nothing,
// runs no managed code and loads no assembly. Each first call takes what is ready for it.
type preloader struct {
	rt       *vm.Runtime
	builder  *builder
	journal  *codecache.Journal
	forecast *codecache.Forecast // nil if there is no core to spare

	isWorking atomic.Bool
	workers   sync.WaitGroup

	mu sync.Mutex
	// ready goes by the function pointer of each entry.
	ready map[mem.Addr]preloaded
}

// preloaded is what is ready for one first call. The zero value is nothing.
type preloaded struct {
	position codecache.Position
	// isListed says that the rest has been looked for. Either part may still be missing.
	isListed  bool
	first     product
	candidate *candidate
}

// take is told of each first call.
func (p *preloader) take(entry link.Entry) preloaded {
	p.mu.Lock()
	found := p.ready[entry.FunctionPointer()]
	delete(p.ready, entry.FunctionPointer())
	p.mu.Unlock()
	if found.isListed {
		p.journal.NoteListed(found.position)
	} else {
		p.journal.Note(entry.Target)
	}
	return found
}

// trim frees the room of what has been taken.
func (p *preloader) trim() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ready = maps.Collect(maps.All(p.ready))
}

// wake starts the worker, if it has something to do.
func (p *preloader) wake() {
	if p.forecast != nil && !p.isWorking.Load() && p.forecast.HasNews() && p.isWorking.CompareAndSwap(false, true) {
		p.workers.Go(p.work)
	}
}

func (p *preloader) work() {
	debug.SetPanicOnFault(true)
	defer p.rt.EndOnPanic()
	defer p.isWorking.Store(false)
	p.rt.Types.Speculate(func() {
		for !p.rt.IsEnded() {
			stored, position, ok := p.forecast.Next()
			if !ok {
				return
			}
			p.preload(stored, position)
		}
	})
}

func (p *preloader) preload(stored codecache.Code, position codecache.Position) {
	entry := p.builder.linker.Entries.Of(stored.Target)
	if entry.Start() != 0 {
		return
	}
	made, err := p.link(stored)
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Kind == types.Unresolved {
		p.forecast.Postpone(position, failure.Assembly.Name)
	}
	if err != nil || entry.Start() != 0 {
		return
	}
	made.position = position
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ready[entry.FunctionPointer()] = made
}

// link links the code of a first call too, unless the optimized code is sure to be used.
func (p *preloader) link(stored codecache.Code) (made preloaded, err error) {
	b := p.builder
	made = preloaded{isListed: true, candidate: b.candidateFor(stored.Target, codecache.WholeMethod)}
	if c := made.candidate; c != nil && !c.stored.WaitsUntilHot {
		holds := b.factsHold(c)
		isLinked := c.isRead && b.linkCandidate(c) == nil
		c.linked.isAhead = true
		if holds && isLinked {
			return made, nil
		}
	}
	made.first, err = b.tryLinkStored(b.pipeline.firstJob(stored.Target), stored.Load)
	made.first.isAhead = true
	return made, err
}
