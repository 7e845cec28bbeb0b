//go:build linux

package bridge

import (
	"context"
	"errors"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A promise is a task that a goroutine completes, so that no thread of the pool has to wait for Go.
type promise struct {
	rt *Runtime
	// source is the TaskCompletionSource, and subject an object that the goroutine needs.
	source, subject *Object
}

// newPromise takes the type of the result, which must fit a word. The task is pinned.
func (rt *Runtime) newPromise(t *vm.Thread, result *types.Type, subject vm.Object) (_ promise, task vm.Object) {
	class := t.Types.CoreType(contract.TaskCompletionSource).Instantiate(result)
	source := t.Construct(class.CoreMethod(contract.NewTaskCompletionSource))
	task = vm.Object(t.Call(class.CoreMethod(contract.TaskCompletionSourceGetTask), source.Word()))
	return promise{rt, rt.wrap(t, source), rt.wrap(t, subject)}, task
}

// fulfil completes the task with what a function returns or throws. The task's continuations run before it returns.
func (p promise) fulfil(work func(t *vm.Thread, subject vm.Object) mem.Word) {
	p.rt.doOnceThereIsRoom(func(s *session) {
		t := s.thread
		source := p.rt.unwrap(t, p.source)
		subject := p.rt.unwrap(t, p.subject)
		p.rt.objects.release(t, p.source)
		p.rt.objects.release(t, p.subject)
		class := t.Handles.TypeOf(source)
		var result mem.Word
		err := t.Try(func() { result = work(t, subject) })
		if thrown, ok := errors.AsType[*vm.Exception](err); ok {
			t.Call(class.CoreMethod(contract.TaskCompletionSourceSetException), source.Word(), thrown.Object.Word())
		} else {
			t.Call(class.CoreMethod(contract.TaskCompletionSourceSetResult), source.Word(), result)
		}
	})
}

// doOnceThereIsRoom is do for work that has no caller to tell that there was no memory for a thread.
func (rt *Runtime) doOnceThereIsRoom(run func(*session)) {
	const pause = 10 * time.Millisecond
	for {
		hasBegun := false
		_ = rt.do(context.Background(), func(s *session) {
			hasBegun = true
			run(s)
		})
		if hasBegun || rt.vm.IsEnded() {
			return
		}
		time.Sleep(pause)
	}
}
