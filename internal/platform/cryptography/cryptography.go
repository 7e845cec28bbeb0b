// Package cryptography stands for libSystem.Security.Cryptography.Native.OpenSsl, on Go's own cryptography: hashes,
// HMAC, key derivation and symmetric ciphers.
package cryptography

import (
	"crypto/rand"
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
	"github.com/vitro/vitro/internal/types"
	"github.com/vitro/vitro/internal/vm"
)

// Library is one runtime's instance. Its zero value is ready.
type Library struct {
	digests platform.Handles[*digest]
	ciphers platform.Handles[*cipherState]
}

type call struct {
	*vm.Thread
	*Library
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
	// Failures have no details, so the queue of errors is always empty.
	noError := binding.Func0(func(call) uint64 { return 0 })
	all := table{
		"EnsureOpenSslInitialized": binding.Func0(func(call) int32 { return 0 }),
		"OpenSslAvailable":         binding.Func0(func(call) result { return success }),
		"OpenSslVersionNumber":     binding.Func0(func(call) int64 { return 0x30000000 }), // whose behaviour this follows
		"RegisterLegacyAlgorithms": binding.Proc0(func(call) {}),
		"EvpKdfFetch":              absent, "EvpMacFetch": absent,
		"EvpKemAvailable": unavailable, "IsSignatureAlgorithmAvailable": unavailable,
		"ErrClearError": noError, "ErrPeekError": noError, "ErrPeekLastError": noError,
		"ErrGetExceptionError": binding.Func1(func(_ call, isOutOfMemory mem.Ptr[result]) uint64 {
			isOutOfMemory.Set(0)
			return 0
		}),
		"GetRandomBytes": binding.Func2(func(_ call, to buffer, size int32) result {
			_, err := rand.Read(to.Slice(size))
			return platform.BoolOf(err == nil)
		}),
	}
	maps.Copy(all, digestFunctions())
	maps.Copy(all, cipherFunctions())
	return all
})

// Native returns the function behind an import, or nil.
func (l *Library) Native(m *types.Method, entry string) vm.Native {
	f, ok := functions()[strings.TrimPrefix(entry, "CryptoNative_")]
	if !ok {
		return nil
	}
	return vm.Bind(m, f, func(t *vm.Thread) call { return call{t, l} })
}

// give writes bytes to a buffer that has room for them, with their number.
func give(to buffer, size sizePtr, data []byte) result {
	size.Set(int32(copy(to.Slice(int32(len(data))), data)))
	return success
}
