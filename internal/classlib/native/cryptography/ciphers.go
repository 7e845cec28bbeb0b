package cryptography

import (
	"crypto/des"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A cipherCall is what each function for symmetric ciphers is given.
type cipherCall struct {
	thread  *vm.Thread
	ciphers *platform.Handles[*cipherState]
}

func (c cipherCall) add(s *cipherState) platform.Handle {
	c.thread.Memory.Reserve(stateCost)
	return c.ciphers.Add(s)
}

func cipherFunctions() binding.Table[cipherCall] {
	nonceSize := binding.Func2(func(c cipherCall, h platform.Handle, size int32) result {
		c.ciphers.Get(h).nonceSize = size
		return success
	})
	getTag := binding.Func3(func(c cipherCall, h platform.Handle, to buffer, size int32) result {
		copy(to.Slice(size), c.ciphers.Get(h).tag)
		return success
	})
	setTag := binding.Func3(func(c cipherCall, h platform.Handle, tag buffer, size int32) result {
		s := c.ciphers.Get(h)
		s.expectedTag = make([]byte, size)
		if tag != 0 {
			copy(s.expectedTag, tag.Slice(size))
		}
		return success
	})
	all := binding.Table[cipherCall]{
		"EvpCipherCreatePartial": binding.Func1(func(c cipherCall, s suite) platform.Handle {
			return c.add(&cipherState{suite: s})
		}),
		"EvpCipherCreate2": binding.Func5(createCipher),
		"EvpCipherSetKeyAndIV": binding.Func4(func(c cipherCall, h platform.Handle, key, iv buffer, way direction) result {
			return platform.BoolOf(c.ciphers.Get(h).start(key, iv, way) == nil)
		}),
		"EvpCipherDestroy": binding.Proc1(func(c cipherCall, h platform.Handle) {
			c.thread.Runtime.Budget.Give(stateCost)
			clear(c.ciphers.Take(h).key)
		}),
		"EvpCipherCtxSetPadding": binding.Func2(func(_ cipherCall, _ platform.Handle, pads int32) result {
			if pads != 0 {
				panic(vm.Unsupported("EvpCipherCtxSetPadding with padding"))
			}
			return success
		}),
		"EvpCipherReset": binding.Func3(func(c cipherCall, h platform.Handle, iv buffer, size int32) result {
			s := c.ciphers.Get(h)
			copy(s.iv, s.firstIV)
			if iv != 0 {
				copy(s.iv, iv.Slice(size))
			}
			return success
		}),
		"EvpCipherUpdate": binding.Func5(func(c cipherCall, h platform.Handle, to buffer, written sizePtr, from buffer, size int32) result {
			written.Set(size)
			return platform.BoolOf(c.ciphers.Get(h).update(to, from, size))
		}),
		"EvpCipherFinalEx": binding.Func3(func(c cipherCall, h platform.Handle, _ buffer, written sizePtr) result {
			written.Set(0)
			return platform.BoolOf(c.ciphers.Get(h).finish())
		}),
		"EvpCipherSetGcmNonceLength": nonceSize,
		"EvpCipherSetCcmNonceLength": nonceSize,
		"EvpCipherGetGcmTag":         getTag,
		"EvpCipherGetCcmTag":         getTag,
		"EvpCipherGetAeadTag":        getTag,
		"EvpCipherSetGcmTag":         setTag,
		"EvpCipherSetCcmTag":         setTag,
		"EvpCipherSetAeadTag":        setTag,
	}
	addSuites(all)
	return all
}

// addSuites adds a function for each cipher, such as EvpAes128Cbc, which returns its suite.
func addSuites(all binding.Table[cipherCall]) {
	offer := func(name string, s suite) { all["Evp"+name] = binding.Func0(func(cipherCall) suite { return s }) }
	offer("ChaCha20Poly1305", suite{mode: chaCha, keySize: chacha20poly1305.KeySize})
	for name, m := range map[string]mode{"Ecb": ecb, "Cbc": cbc, "Cfb8": cfb8, "Cfb128": cfbBlock, "Gcm": gcm, "Ccm": ccm} {
		for _, bits := range []int32{128, 192, 256} {
			offer(fmt.Sprint("Aes", bits, name), suite{aesBlock, m, bits / 8})
		}
	}
	for name, m := range map[string]mode{"Ecb": ecb, "Cbc": cbc, "Cfb8": cfb8, "Cfb64": cfbBlock} {
		offer("Des"+name, suite{desBlock, m, des.BlockSize})
		offer("Des3"+name, suite{tripleDESBlock, m, 3 * des.BlockSize})
	}
	offer("RC2Ecb", suite{block: rc2Block, mode: ecb})
	offer("RC2Cbc", suite{block: rc2Block, mode: cbc})
}

func createCipher(c cipherCall, s suite, key buffer, keyBits int32, iv buffer, way direction) platform.Handle {
	if s.block == rc2Block {
		s.keySize = keyBits / 8
	}
	state := &cipherState{suite: s}
	if err := state.start(key, iv, way); err != nil {
		return 0
	}
	return c.add(state)
}
