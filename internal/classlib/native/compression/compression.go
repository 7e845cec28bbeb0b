// Package compression stands for libSystem.IO.Compression.Native: deflate, zlib, gzip and Brotli.
//
// What it writes is valid, but not byte for byte what zlib writes. The state of a stream is large, and making one costs far
// more than a small stream does, so states are kept for the next stream with the same settings.
//
// The bound functions are in zlib.go and brotli.go. They pass the caller's buffers to a deflater, an [inflate.Inflater], a
// brotliEncoder or a brotliDecoder, each of which has a file.
package compression

import (
	"strings"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/compression/inflate"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct{ zlib, brotli binding.Set }

var (
	zlibTable   = binding.Lazy[zlibCall]{Tables: []func() binding.Table[zlibCall]{zlibFunctions}}
	brotliTable = binding.Lazy[brotliCall]{Tables: []func() binding.Table[brotliCall]{brotliFunctions}}
)

// New returns the library of one runtime.
func New() *Library {
	deflaters := &states[deflater]{cost: encoderCost}
	inflaters := &states[inflate.Inflater]{cost: decoderCost}
	encoders := &states[brotliEncoder]{cost: encoderCost}
	decoders := &states[brotliDecoder]{cost: decoderCost}
	return &Library{
		zlib:   zlibTable.With(func(t *vm.Thread) zlibCall { return zlibCall{t, deflaters, inflaters} }),
		brotli: brotliTable.With(func(t *vm.Thread) brotliCall { return brotliCall{t, encoders, decoders} }),
	}
}

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	name := strings.TrimPrefix(entry, "CompressionNative_")
	if native := l.zlib.Bind(m, name); native != nil {
		return native
	}
	return l.brotli.Bind(m, name)
}
