// Package compression stands for libSystem.IO.Compression.Native: deflate, zlib, gzip and Brotli.
//
// What it writes is valid, but not byte for byte what zlib writes. The state of a stream is large, and making one costs far
// more than a small stream does, so states are kept for the next stream with the same settings.
package compression

import (
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/compression/inflate"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance. Its zero value is ready.
type Library struct {
	deflaters      platform.Handles[*deflater]
	inflaters      platform.Handles[*inflate.Inflater]
	brotliEncoders platform.Handles[*brotliEncoder]
	brotliDecoders platform.Handles[*brotliDecoder]
}

// About how much of Go's heap each state takes. The runtime's budget pays for it.
const (
	encoderCost = 1 << 20
	decoderCost = 128 << 10
)

func add[T any](c call, to *platform.Handles[*T], state *T, cost int) platform.Handle {
	c.Thread.Memory.Reserve(cost)
	return to.Add(state)
}

func take[T any](c call, from *platform.Handles[*T], h platform.Handle, cost int) *T {
	state := from.Take(h)
	if state != nil {
		c.Thread.Runtime.Budget.Give(cost)
	}
	return state
}

// A pool keeps states that are not in use, until Go's collector finds that nothing has asked for them.
type pool[T any] struct{ idle sync.Pool }

// get returns a used state, or else a zero one.
func (p *pool[T]) get() *T {
	if state, ok := p.idle.Get().(*T); ok {
		return state
	}
	return new(T)
}

func (p *pool[T]) put(state *T) {
	if state != nil {
		p.idle.Put(state)
	}
}

type call struct {
	Thread *vm.Thread
	*Library
}

type table = binding.Table[call]

var functions = sync.OnceValue(func() table {
	all := zlibFunctions()
	maps.Copy(all, brotliFunctions())
	return all
})

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := functions()[strings.TrimPrefix(entry, "CompressionNative_")]
	if !ok {
		return nil
	}
	return binding.Bind(m, f, func(t *vm.Thread) call { return call{t, l} })
}
