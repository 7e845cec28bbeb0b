//go:build linux

package bridge

import (
	"context"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An origin is the call from which Go got a stream or a sequence. Those have no context of their own, so they keep the call's.
type origin struct {
	rt  *Runtime
	ctx context.Context
	// from is not nil if they were the argument of a Go function.
	from *reentry
}

func (rt *Runtime) originOf(t *vm.Thread) origin { return origin{rt, contextOf(t), reentryOf(t)} }

func (o origin) do(ctx context.Context, run func(*session)) error {
	isTaken := o.from != nil && ctx.Err() == nil && o.from.take()
	if isTaken {
		return o.from.do(ctx, run)
	}
	return o.rt.do(ctx, run)
}

// cleanUp is do for what must run even if the context has ended.
func (o origin) cleanUp(run func(*session)) error {
	ctx := o.ctx
	if ctx.Err() != nil {
		var cancel func()
		ctx, cancel = o.rt.lastChance()
		defer cancel()
	}
	return o.do(ctx, run)
}

// lastChance returns the context for code that runs because another context has ended. That code too must end.
func (rt *Runtime) lastChance() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), rt.config.Grace+time.Second)
}

// callVirtual calls whatever overrides a method with arguments of a word each, and returns where the result lies.
func callVirtual(t *vm.Thread, m *types.Method, this vm.Object, args ...mem.Word) mem.Addr {
	if this == 0 {
		panic(vm.Failf(contract.NullReferenceException, "%s was called on null", lookup.SpellMethod(m)))
	}
	target, _ := vm.Dispatch(t, this, m)
	frame := t.NewFrame(target)
	frame.StoreWord(vm.ThisFor(target, this))
	copy(mem.Slice[mem.Word](frame.Add(mem.WordSize), len(args)), args)
	t.CallFrame(target, frame)
	return frame
}
