// Package cryptography stands for libSystem.Security.Cryptography.Native.OpenSsl, on Go's own cryptography.
//
// It holds the functions, a file for each subject, and the objects that they hand out. What there is to know about keys
// and certificates is in package pki, and about TLS in package channel.
//
// Digests and ciphers have handles of their own, and their functions need nothing else. All other functions share one table of
// reference-counted objects (objects.go), since keys, certificates and connections refer to each other.
package cryptography

import (
	"hash"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Library is one runtime's instance.
type Library struct {
	process *platform.Process
	digests platform.Handles[hash.Hash]
	ciphers platform.Handles[*cipherState]
	objects objects
	errors  errorQueue
	texts   staticTexts
}

// New returns the library of one runtime.
func New(process *platform.Process) *Library { return &Library{process: process} }

// Close ends the handshakes and closes the files that the program has left open. No thread may be running.
func (l *Library) Close() { l.objects.closeAll() }

// A call is what each function is given, but for those of digests and ciphers.
type call struct {
	thread  *vm.Thread
	objects *objects
	errors  *errorQueue
	texts   *staticTexts
	process *platform.Process
	// importer is the assembly that makes the call.
	importer *types.Assembly
}

// callBack calls a function pointer that the class library has passed.
func (c call) callBack(function mem.Addr, args ...mem.Word) mem.Word {
	return c.thread.Call(c.thread.Runtime.MethodAt(function), args...)
}

type (
	table  = binding.Table[call]
	result = platform.Bool
)

const success result = 1

// stateCost is about how much of Go's heap a digest, a cipher or a small object takes. The runtime's budget pays for it.
const stateCost = 512

var (
	digestTable = binding.Lazy[digestCall]{Tables: []func() binding.Table[digestCall]{digestFunctions}}
	cipherTable = binding.Lazy[cipherCall]{Tables: []func() binding.Table[cipherCall]{cipherFunctions}}
	objectTable = binding.Lazy[call]{Tables: []func() table{
		generalFunctions, errorFunctions, valueFunctions, streamFunctions, keyFunctions, rsaFunctions, curveFunctions, dsaFunctions,
		certificateFunctions, collectionFunctions, storeFunctions, chainFunctions, revocationFunctions,
		tlsContextFunctions, tlsConnectionFunctions, tlsAgreementFunctions,
	}}
)

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	importer := m.Assembly()
	subjects := []binding.Set{
		digestTable.With(func(t *vm.Thread) digestCall { return digestCall{t, &l.digests} }),
		cipherTable.With(func(t *vm.Thread) cipherCall { return cipherCall{t, &l.ciphers} }),
		objectTable.With(func(t *vm.Thread) call { return call{t, &l.objects, &l.errors, &l.texts, l.process, importer} }),
	}
	name := strings.TrimPrefix(entry, "CryptoNative_")
	for _, subject := range subjects {
		if native := subject.Bind(m, name); native != nil {
			return native
		}
	}
	return nil
}

// generalFunctions are about the library as a whole.
func generalFunctions() table {
	// The class library has its own code for what is reported missing here, or says that it is not supported.
	absent := binding.Func2(func(_ call, _ mem.Addr, isPresent mem.Ptr[result]) platform.Handle {
		isPresent.Set(0)
		return 0
	})
	unavailable := binding.Func1(func(call, mem.Addr) result { return 0 })
	return table{
		"EnsureOpenSslInitialized":      binding.Func0(func(call) int32 { return 0 }),
		"OpenSslAvailable":              binding.Func0(func(call) result { return success }),
		"OpenSslVersionNumber":          binding.Func0(func(call) int64 { return 0x30000000 }), // whose behaviour this follows
		"RegisterLegacyAlgorithms":      binding.Proc0(func(call) {}),
		"EvpKdfFetch":                   absent,
		"EvpMacFetch":                   absent,
		"EvpKemAvailable":               unavailable,
		"IsSignatureAlgorithmAvailable": unavailable,
		// This is .NET's own aid for finding leaks of keys, certificates and connections.
		"GetMemoryUse": binding.Proc2(func(c call, bytes, count mem.Ptr[int64]) {
			cost, objects := c.objects.totals()
			bytes.Set(int64(cost))
			count.Set(int64(objects))
		}),
		"GetRandomBytes": binding.Func2(func(c call, to buffer, size int32) result {
			c.process.FillRandom(c.thread, to.Slice(size))
			return success
		}),
	}
}
