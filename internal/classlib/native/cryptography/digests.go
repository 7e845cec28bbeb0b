package cryptography

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha512"
	"hash"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A digestCall is what each function for hashes and HMACs is given.
type digestCall struct {
	thread *vm.Thread
	// digests are those that are under way.
	digests *platform.Handles[hash.Hash]
}

func digestFunctions() binding.Table[digestCall] {
	destroy := binding.Proc1(func(c digestCall, h platform.Handle) {
		c.thread.Runtime.Budget.Give(stateCost)
		c.digests.Take(h)
	})
	sum := binding.Func3(func(c digestCall, h platform.Handle, to buffer, size sizePtr) result {
		return writeWithSize(to, size, c.digests.Get(h).Sum(nil))
	})
	update := binding.Func3(func(c digestCall, h platform.Handle, data buffer, size int32) result {
		c.digests.Get(h).Write(data.Slice(size))
		return success
	})
	clone := binding.Func1(func(c digestCall, h platform.Handle) platform.Handle {
		copied, err := c.digests.Get(h).(hash.Cloner).Clone()
		if err != nil {
			return 0
		}
		return c.addDigest(copied)
	})
	peek := binding.Func3(func(c digestCall, h platform.Handle, to buffer, size int32) result {
		copy(to.Slice(size), c.digests.Get(h).(shake).peek(int(size)))
		return success
	})
	reset := func(c digestCall, h platform.Handle) result {
		c.digests.Get(h).Reset()
		return success
	}
	all := binding.Table[digestCall]{
		"GetMaxMdSize":        binding.Func0(func(digestCall) int32 { return sha512.Size }),
		"EvpMdSize":           binding.Func1(func(_ digestCall, a algorithm) int32 { return int32(a.new().Size()) }),
		"EvpMdCtxCreate":      binding.Func1(func(c digestCall, a algorithm) platform.Handle { return c.addDigest(a.new()) }),
		"EvpDigestReset":      binding.Func2(func(c digestCall, h platform.Handle, _ algorithm) result { return reset(c, h) }),
		"EvpMdCtxDestroy":     destroy,
		"EvpMdCtxCopyEx":      clone,
		"EvpDigestUpdate":     update,
		"EvpDigestFinalEx":    sum,
		"EvpDigestCurrent":    sum,
		"EvpDigestFinalXOF":   peek,
		"EvpDigestCurrentXOF": peek,
		"EvpDigestSqueeze":    binding.Func4(squeeze),
		"EvpDigestOneShot": binding.Func5(func(_ digestCall, a algorithm, data buffer, size int32, to buffer, written sizePtr) result {
			return writeWithSize(to, written, hashed(a.new(), data.Slice(size)).Sum(nil))
		}),
		"EvpDigestXOFOneShot": binding.Func5(func(_ digestCall, a algorithm, data buffer, size int32, to buffer, wanted int32) result {
			copy(to.Slice(wanted), hashed(a.new(), data.Slice(size)).(shake).peek(int(wanted)))
			return success
		}),

		"HmacCreate": binding.Func3(func(c digestCall, key buffer, size int32, a algorithm) platform.Handle {
			return c.addDigest(hmac.New(a.new, key.Slice(size)))
		}),
		"HmacReset":   binding.Func1(reset),
		"HmacDestroy": destroy,
		"HmacCopy":    clone,
		"HmacUpdate":  update,
		"HmacFinal":   sum,
		"HmacCurrent": sum,
		"HmacOneShot": binding.Func7(hmacOnce),
		"Pbkdf2":      binding.Func8(deriveKey),
	}
	for i, h := range hashes {
		all["Evp"+h.name] = binding.Func0(func(digestCall) algorithm { return algorithm(i + 1) })
	}
	return all
}

// hashed writes data to a hash, and returns the hash.
func hashed(h hash.Hash, data []byte) hash.Hash {
	h.Write(data)
	return h
}

func (c digestCall) addDigest(h hash.Hash) platform.Handle {
	c.thread.Memory.Reserve(stateCost)
	return c.digests.Add(h)
}

// stoppable makes a hash notice the runtime's end if it has much work, since nothing else can stop a derivation. HMAC
// is slower over such a hash.
func (c digestCall) stoppable(create func() hash.Hash, work int) func() hash.Hash {
	const much = 64 << 20
	if work < much {
		return create
	}
	return func() hash.Hash { return stoppableHash{create(), c.thread} }
}

type stoppableHash struct {
	hash.Hash
	thread *vm.Thread
}

func (h stoppableHash) Sum(to []byte) []byte {
	h.thread.LeaveIfEnded()
	return h.Hash.Sum(to)
}

func hmacOnce(_ digestCall, a algorithm, key buffer, keySize int32, data buffer, size int32, to buffer, written sizePtr) result {
	mac := hmac.New(a.new, key.Slice(keySize))
	return writeWithSize(to, written, hashed(mac, data.Slice(size)).Sum(nil))
}

func deriveKey(c digestCall, password buffer, passwordSize int32, salt buffer, saltSize, rounds int32,
	a algorithm, to buffer, size int32,
) result {
	newHash := c.stoppable(a.new, int(rounds)*int(size))
	var key []byte
	var err error
	c.thread.Block(func() {
		key, err = pbkdf2.Key(newHash, string(password.Slice(passwordSize)), salt.Slice(saltSize), int(rounds), int(size))
	})
	copy(to.Slice(size), key)
	return platform.BoolOf(err == nil)
}

func squeeze(c digestCall, h platform.Handle, to buffer, size int32, isPresent mem.Ptr[result]) result {
	isPresent.Set(success)
	_, err := c.digests.Get(h).(shake).Read(to.Slice(size))
	return platform.BoolOf(err == nil)
}
