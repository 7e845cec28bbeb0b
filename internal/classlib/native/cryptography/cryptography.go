// Package cryptography stands for libSystem.Security.Cryptography.Native.OpenSsl, on Go's own cryptography.
//
// It holds the functions, a file for each subject, and the objects that they hand out. What there is to know about keys
// and certificates is in package pki, and about TLS in package channel.
package cryptography

import (
	"crypto/rand"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	process  *platform.Process
	objects  objects
	failures failures
	texts    sync.Map // string to mem.Addr
	digests  platform.Handles[*digest]
	ciphers  platform.Handles[*cipherState]
}

// New returns the library of one runtime.
func New(process *platform.Process) *Library { return &Library{process: process} }

// Close ends the handshakes of a runtime that is vacated. Nil has none.
func (l *Library) Close() {
	if l != nil {
		l.objects.closeAll()
	}
}

type call struct {
	Thread *vm.Thread
	*Library
	// importer is the assembly that makes the call.
	importer *types.Assembly
}

type (
	table   = binding.Table[call]
	buffer  = mem.Ptr[byte]
	sizePtr = mem.Ptr[int32]
	result  = platform.Bool
)

const success result = 1

var functions = sync.OnceValue(func() table {
	// The class library has its own code for what is reported missing here, or says that it is not supported.
	absent := binding.Func2(func(_ call, _ mem.Addr, isPresent mem.Ptr[result]) platform.Handle {
		isPresent.Set(0)
		return 0
	})
	unavailable := binding.Func1(func(call, mem.Addr) result { return 0 })
	all := table{
		"EnsureOpenSslInitialized": binding.Func0(func(call) int32 { return 0 }),
		"OpenSslAvailable":         binding.Func0(func(call) result { return success }),
		"OpenSslVersionNumber":     binding.Func0(func(call) int64 { return 0x30000000 }), // whose behaviour this follows
		"RegisterLegacyAlgorithms": binding.Proc0(func(call) {}),
		"EvpKdfFetch":              absent, "EvpMacFetch": absent,
		"EvpKemAvailable": unavailable, "IsSignatureAlgorithmAvailable": unavailable,
		// This is .NET's own aid for finding leaks of keys, certificates and connections.
		"GetMemoryUse": binding.Proc2(func(c call, bytes, count mem.Ptr[int64]) {
			cost, objects := c.objects.totals()
			bytes.Set(int64(cost))
			count.Set(int64(objects))
		}),
		"GetRandomBytes": binding.Func2(func(_ call, to buffer, size int32) result {
			_, err := rand.Read(to.Slice(size))
			return platform.BoolOf(err == nil)
		}),
	}
	for _, part := range []func() table{
		failureFunctions, digestFunctions, cipherFunctions, valueFunctions, streamFunctions, keyFunctions, rsaFunctions,
		curveFunctions, dsaFunctions, certificateFunctions, collectionFunctions, chainFunctions, revocationFunctions,
		tlsContextFunctions, tlsConnectionFunctions, tlsAgreementFunctions,
	} {
		maps.Copy(all, part())
	}
	return all
})

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := functions()[strings.TrimPrefix(entry, "CryptoNative_")]
	if !ok {
		return nil
	}
	return binding.Bind(m, f, func(t *vm.Thread) call { return call{t, l, m.Assembly()} })
}

// A text is C's, in UTF-8.
type text mem.Addr

func (t text) String() string { return mem.Addr(t).CString() }

// lasting returns a text that is never freed, so there must be few of them.
func (c call) lasting(s string) text {
	known, ok := c.texts.Load(s)
	if !ok {
		known, _ = c.texts.LoadOrStore(s, c.Thread.Memory.CString(s))
	}
	return text(known.(mem.Addr))
}

// fill writes bytes to a buffer and returns their number, or -1 if they do not fit or were not made.
func (c call) fill(to buffer, room int32, data []byte, err error) int32 {
	if err == nil && len(data) > int(room) {
		err = io.ErrShortBuffer
	}
	if c.check(err) != success {
		return -1
	}
	return int32(copy(to.Slice(int32(len(data))), data))
}

// give writes bytes to a buffer that has room for them, with their number.
func give(to buffer, size sizePtr, data []byte) result {
	size.Set(int32(copy(to.Slice(int32(len(data))), data)))
	return success
}
