// Package compression stands for libSystem.IO.Compression.Native: deflate, zlib, gzip and Brotli.
//
// What it writes is valid, but not byte for byte what zlib writes.
package compression

import (
	"bytes"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// Library is one runtime's instance. Its zero value is ready.
type Library struct {
	encoders       platform.Handles[*encoder]
	inflaters      platform.Handles[*inflater]
	brotliDecoders platform.Handles[*brotliDecoder]
}

// Close ends the coroutines of a runtime that is vacated.
func (l *Library) Close() {
	for f := range l.inflaters.All() {
		f.stop()
	}
}

// About how much of Go's heap each state takes. The runtime's budget pays for it.
const (
	encoderCost = 1 << 20
	decoderCost = 128 << 10
)

func add[T any](c call, to *platform.Handles[*T], state *T, cost int) platform.Handle {
	c.Charge(cost)
	return to.Add(state)
}

func take[T any](c call, from *platform.Handles[*T], h platform.Handle, cost int) *T {
	state := from.Take(h)
	if state != nil {
		c.Budget.Give(cost)
	}
	return state
}

type call struct {
	*vm.Thread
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
	return vm.Bind(m, f, func(t *vm.Thread) call { return call{t, l} })
}

type writer interface {
	io.WriteCloser
	Flush() error
}

// An encoder gives one of Go's writers the form in which the caller owns both buffers.
type encoder struct {
	writer              writer
	pending             bytes.Buffer
	isFlushed, isClosed bool
	// Brotli's settings, which come before its writer is made.
	quality, window int
}

// An operation says how much of the input must be in the output.
type operation int32

const (
	process operation = iota
	flush
	finish
)

// run takes from the input and fills the output, as far as each goes. Writing to memory cannot fail.
func (e *encoder) run(t *vm.Thread, in, out *[]byte, op operation) {
	const step = 64 << 10
	for {
		t.LeaveIfEnded()
		n, _ := e.pending.Read(*out)
		switch *out = (*out)[n:]; {
		case e.pending.Len() > 0 || e.isClosed:
			return
		case len(*in) > 0:
			n, _ = e.writer.Write((*in)[:min(len(*in), step)])
			*in, e.isFlushed = (*in)[n:], false
		case op == finish:
			e.isClosed = e.writer.Close() == nil
		case op == flush && !e.isFlushed:
			e.isFlushed = e.writer.Flush() == nil
		default:
			return
		}
	}
}

func (e *encoder) isFinished() bool { return e.isClosed && e.pending.Len() == 0 }
