package cryptography

import (
	"crypto"
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// An algorithm is 1 plus an index in hashes.
type algorithm int64

var hashes = []struct {
	name string
	make func() hash.Hash
	id   crypto.Hash // zero for those that cannot sign
}{
	{"Md5", md5.New, crypto.MD5}, {"Sha1", sha1.New, crypto.SHA1}, {"Sha256", sha256.New, crypto.SHA256},
	{"Sha384", sha512.New384, crypto.SHA384}, {"Sha512", sha512.New, crypto.SHA512},
	{"Sha3_256", func() hash.Hash { return sha3.New256() }, crypto.SHA3_256},
	{"Sha3_384", func() hash.Hash { return sha3.New384() }, crypto.SHA3_384},
	{"Sha3_512", func() hash.Hash { return sha3.New512() }, crypto.SHA3_512},
	{"Shake128", func() hash.Hash { return shake{sha3.NewSHAKE128()} }, 0}, {"Shake256", func() hash.Hash { return shake{sha3.NewSHAKE256()} }, 0},
}

func (a algorithm) new() hash.Hash { return hashes[a-1].make() }

func (a algorithm) id() crypto.Hash { return hashes[a-1].id }

// A shake is a hash whose output has any length.
type shake struct{ *sha3.SHAKE }

func (s shake) Size() int { return (200 - s.BlockSize()) / 2 }

func (s shake) Clone() (hash.Cloner, error) {
	state := *s.SHAKE
	return shake{&state}, nil
}

func (s shake) Sum(prefix []byte) []byte { return append(prefix, s.peek(s.Size())...) }

func (s shake) peek(size int) []byte {
	state := *s.SHAKE
	output := make([]byte, size)
	_, _ = state.Read(output) // It never fails.
	return output
}

// A digest is a hash or an HMAC that is under way.
type digest struct{ hash.Hash }

func digestFunctions() table {
	destroy := binding.Proc1(func(c call, h platform.Handle) { c.Thread.Runtime.Budget.Give(stateCost); c.digests.Take(h) })
	sum := binding.Func3(func(c call, h platform.Handle, to buffer, size sizePtr) result {
		return give(to, size, c.digests.Get(h).Sum(nil))
	})
	update := binding.Func3(func(c call, h platform.Handle, data buffer, size int32) result {
		c.digests.Get(h).Write(data.Slice(size))
		return success
	})
	clone := binding.Func1(func(c call, h platform.Handle) platform.Handle {
		copied, err := c.digests.Get(h).Hash.(hash.Cloner).Clone()
		if err != nil {
			return 0
		}
		return c.addDigest(copied)
	})
	peek := binding.Func3(func(c call, h platform.Handle, to buffer, size int32) result {
		copy(to.Slice(size), c.digests.Get(h).Hash.(shake).peek(int(size)))
		return success
	})
	reset := func(c call, h platform.Handle) result {
		c.digests.Get(h).Reset()
		return success
	}
	all := table{
		"GetMaxMdSize":    binding.Func0(func(call) int32 { return sha512.Size }),
		"EvpMdSize":       binding.Func1(func(_ call, a algorithm) int32 { return int32(a.new().Size()) }),
		"EvpMdCtxCreate":  binding.Func1(func(c call, a algorithm) platform.Handle { return c.addDigest(a.new()) }),
		"EvpDigestReset":  binding.Func2(func(c call, h platform.Handle, _ algorithm) result { return reset(c, h) }),
		"EvpMdCtxDestroy": destroy, "EvpMdCtxCopyEx": clone, "EvpDigestUpdate": update,
		"EvpDigestFinalEx": sum, "EvpDigestCurrent": sum, "EvpDigestFinalXOF": peek, "EvpDigestCurrentXOF": peek,
		"EvpDigestSqueeze": binding.Func4(func(c call, h platform.Handle, to buffer, size int32, isPresent mem.Ptr[result]) result {
			isPresent.Set(success)
			_, err := c.digests.Get(h).Hash.(shake).Read(to.Slice(size))
			return platform.BoolOf(err == nil)
		}),
		"EvpDigestOneShot": binding.Func5(func(_ call, a algorithm, data buffer, size int32, to buffer, written sizePtr) result {
			return give(to, written, fed(a.new(), data.Slice(size)).Sum(nil))
		}),
		"EvpDigestXOFOneShot": binding.Func5(func(_ call, a algorithm, data buffer, size int32, to buffer, wanted int32) result {
			copy(to.Slice(wanted), fed(a.new(), data.Slice(size)).(shake).peek(int(wanted)))
			return success
		}),

		"HmacCreate": binding.Func3(func(c call, key buffer, size int32, a algorithm) platform.Handle {
			return c.addDigest(hmac.New(a.new, key.Slice(size)))
		}),
		"HmacReset":   binding.Func1(reset),
		"HmacDestroy": destroy, "HmacCopy": clone, "HmacUpdate": update, "HmacFinal": sum, "HmacCurrent": sum,
		"HmacOneShot": binding.Func7(func(_ call, a algorithm, key buffer, keySize int32, data buffer, size int32, to buffer, written sizePtr) result {
			return give(to, written, fed(hmac.New(a.new, key.Slice(keySize)), data.Slice(size)).Sum(nil))
		}),
		"Pbkdf2": binding.Func8(func(c call, password buffer, passwordSize int32, salt buffer, saltSize, rounds int32, a algorithm, to buffer, size int32) (ok result) {
			c.Thread.Block(func() {
				key, err := pbkdf2.Key(c.stoppable(a.new, int(rounds)*int(size)), string(password.Slice(passwordSize)), salt.Slice(saltSize), int(rounds), int(size))
				copy(to.Slice(size), key)
				ok = platform.BoolOf(err == nil)
			})
			return ok
		}),
	}
	for i, h := range hashes {
		all["Evp"+h.name] = binding.Func0(func(call) algorithm { return algorithm(i + 1) })
	}
	return all
}

func fed(h hash.Hash, data []byte) hash.Hash {
	h.Write(data)
	return h
}

// stateCost is about how much of Go's heap a digest or a cipher takes. The runtime's budget pays for it.
const stateCost = 512

func (c call) addDigest(h hash.Hash) platform.Handle {
	c.Thread.Memory.Reserve(stateCost)
	return c.digests.Add(&digest{h})
}

// stoppable makes a hash notice the runtime's end if it has much work, since nothing else can stop a derivation. HMAC
// is slower over such a hash.
func (c call) stoppable(create func() hash.Hash, work int) func() hash.Hash {
	const much = 64 << 20
	if work < much {
		return create
	}
	return func() hash.Hash { return stoppableHash{create(), c.Thread} }
}

type stoppableHash struct {
	hash.Hash
	thread *vm.Thread
}

func (h stoppableHash) Sum(to []byte) []byte {
	h.thread.LeaveIfEnded()
	return h.Hash.Sum(to)
}
