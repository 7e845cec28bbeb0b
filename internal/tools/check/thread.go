package check

import (
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/guard"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The records of frames lie in the upper half of their space, in a share for each thread.
const (
	firstFrameRecord = shadow.RecordSpace / 2
	threadShare      = 512 << 10
	frameSlack       = 2 * shadow.MostFrameRecords * shadow.RecordSize
)

type threads struct {
	running []*thread
	// freeShares lists those that have been given back, and takenShares counts all.
	freeShares  []int
	takenShares int
}

// A thread is the checker's side of a [vm.Thread], and its [vm.Runner].
type thread struct {
	checker *Checker
	rt      *vm.Runtime
	memory  *shadow.Memory
	objects objects
	t       *vm.Thread
	// runner is the engine's.
	runner vm.Runner
	area   *shadow.Thread
	// share is the offset of its first record.
	share int
	// call is that of the Go function that is running for the program.
	call nativeCall
	// requested, if hasRequest, is the size that the user wants of the next native block.
	requested  uint
	hasRequest bool
}

// Attach implements [vm.Checker]. The first share has no room, and serves all threads for which no other is left.
func (c *Checker) Attach(t *vm.Thread, runner vm.Runner) vm.Runner {
	c.mu.Lock()
	defer c.mu.Unlock()
	area := mem.At[shadow.Thread](t.Context.Self.Add(c.threadArea))
	w := &thread{checker: c, rt: c.rt, memory: c.memory, t: t, runner: runner, area: area, share: firstFrameRecord}
	w.objects = objects{c.rt, c.memory}
	*c.bySerial.At(t.Serial) = w
	if last := len(c.threads.freeShares) - 1; last >= 0 {
		w.share, c.threads.freeShares = c.threads.freeShares[last], c.threads.freeShares[:last]
	} else if c.threads.takenShares+1 < firstFrameRecord/threadShare {
		c.threads.takenShares++
		w.share += c.threads.takenShares * threadShare
	}
	w.area.Top, w.area.Limit = w.share, w.share
	if w.share != firstFrameRecord {
		w.area.Limit += threadShare - frameSlack
	}
	c.threads.running = append(c.threads.running, w)
	return w
}

func (c *Checker) threadOf(t *vm.Thread) *thread { return *c.bySerial.Get(t.Serial) }

func (w *thread) detach() {
	w.checker.mu.Lock()
	defer w.checker.mu.Unlock()
	w.checker.bySerial.Prune(func(serial uint32) bool { return serial == w.t.Serial })
	w.checker.threads.running = slices.DeleteFunc(w.checker.threads.running, func(other *thread) bool { return other == w })
	if w.share != firstFrameRecord {
		w.checker.threads.freeShares = append(w.checker.threads.freeShares, w.share)
	}
}

// Run keeps the shadows of arguments that are on their way, since a call may need managed code to compile its target.
func (w *thread) Run(stub vm.EntryStub, frame mem.Addr) {
	area, native := *w.area, w.call
	w.call = nativeCall{}
	w.runner.Run(stub, frame)
	w.unwind(area.Top)
	*w.area, w.call = area, native
}

// CallC implements [vm.Runner], as does CodeForC.
func (w *thread) CallC(frame mem.Addr) { w.runner.CallC(frame) }

func (w *thread) CodeForC(gate *abi.Gate) vm.EntryStub { return w.runner.CodeForC(gate) }

// enterFromC forgets what dead managed frames left in the shadow of C's, and takes what C passes for safe pointers.
func (w *thread) enterFromC(frame mem.Addr) {
	const stackArguments = 32 * mem.WordSize
	if context := w.t.Context; context.SP <= frame && frame < context.Self {
		caller := mem.Load[abi.ExitFrame](w.t.Activation().Exit).FramePointer
		w.memory.Clear(mem.Region{Base: frame, Size: mem.Size(caller - frame)})
		stack := mem.At[abi.CFrame](frame).Stack.Base
		w.filled(mem.Region{Base: stack, Size: min(stackArguments, mem.Size(caller-stack))})
	}
	w.filled(mem.Region{Base: frame, Size: mem.SizeOf[abi.CFrame]()})
}

// frameRecords yields those of the frames from a Top on.
func (w *thread) frameRecords(top int, visit func(*shadow.Record)) {
	for offset := top; offset < min(w.area.Top, w.area.Limit); offset += shadow.RecordSize {
		visit(w.memory.Record(offset))
	}
}

// localAt returns the record of the thread's own local or stackalloc that holds an address, or nil.
func (w *thread) localAt(address mem.Addr) (found *shadow.Record) {
	w.frameRecords(w.share, func(r *shadow.Record) {
		if !r.IsPin && (mem.Region{Base: r.Start, Size: r.Size}).Contains(address) {
			found = r
		}
	})
	return found
}

// unwind ends the frames that an exception has left.
func (w *thread) unwind(top int) {
	w.frameRecords(top, func(r *shadow.Record) {
		r.End()
		if r.IsPin && r.Start != 0 {
			atomic.AddInt32(&w.memory.Status(r.Start).Pins, -1)
		}
	})
	w.area.Top = top
}

func (w *thread) here() shadow.TraceID { return w.checker.traces.keep(w.t.Frames()) }

// innermost returns the method that is running, or nil.
func (w *thread) innermost() *types.Method {
	for f := range w.t.Frames() {
		return f.Method
	}
	return nil
}

// isOnLanes reports whether the code stands for a vector instruction, which would only make a lane undefined.
func (w *thread) isOnLanes() bool {
	for f := range w.t.Frames() {
		if w.checker.IsUserCode(f.Method) || importer.WorksOnLanes(f.Method) {
			return !w.checker.IsUserCode(f.Method)
		}
	}
	return false
}

func (w *thread) examine(id, first, second mem.Word) mem.Word {
	site := w.checker.sites.Get(guard.SiteID(id))
	a := access{site, first.Addr(), site.Size}
	if a.Size == 0 {
		a.Size = mem.Size(w.area.Operand)
	}
	holdsForGood := false
	switch site.Question {
	case guard.MayAccess:
		w.judge(a, shadow.Tag(second))
	case guard.FitsSlots:
		holdsForGood = w.judgeSlots(a, shadow.Tag(second))
	case guard.MayUse:
		if w.isOnLanes() {
			w.area.Lane = -1
		} else {
			w.reportUndefined(site.Use, first.Addr())
		}
	case guard.AboutGuard:
		holdsForGood = w.judgeGuard(site, first.Addr())
	case guard.UnwindsTo:
		w.unwind(int(first))
	}
	if holdsForGood {
		return 1
	}
	return 0
}
