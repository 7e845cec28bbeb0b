package cryptography

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zmap/rc2"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

type mode uint8

const (
	ecb mode = iota
	cbc
	cfb8
	cfbBlock
	gcm // this and the following authenticate
	ccm
	chaCha
)

type blockKind uint8

const (
	aesBlock blockKind = iota + 1
	desBlock
	tripleDESBlock
	rc2Block
)

// A suite is what the class library holds as the pointer to a cipher.
type suite struct {
	block   blockKind
	mode    mode
	keySize int32
}

// A cipherState encrypts or decrypts. The class library does the padding, and passes only whole blocks.
type cipherState struct {
	suite
	encrypts   bool
	key, iv    []byte
	firstIV    []byte
	blocks     cipher.Block
	nonceSize  int32
	associated []byte
	// tag is computed from the text, and expectedTag is given.
	tag, expectedTag []byte
}

func cipherFunctions() table {
	nonceSize := binding.Func2(func(c call, h platform.Handle, size int32) result {
		c.ciphers.Get(h).nonceSize = size
		return success
	})
	getTag := binding.Func3(func(c call, h platform.Handle, to buffer, size int32) result {
		copy(to.Slice(size), c.ciphers.Get(h).tag)
		return success
	})
	setTag := binding.Func3(func(c call, h platform.Handle, tag buffer, size int32) result {
		s := c.ciphers.Get(h)
		s.expectedTag = make([]byte, size)
		if tag != 0 {
			copy(s.expectedTag, tag.Slice(size))
		}
		return success
	})
	all := table{
		"EvpCipherCreatePartial": binding.Func1(func(c call, s suite) platform.Handle {
			c.Thread.Memory.Reserve(stateCost)
			return c.ciphers.Add(&cipherState{suite: s})
		}),
		"EvpCipherCreate2": binding.Func5(func(c call, s suite, key buffer, keyBits int32, iv buffer, direction int32) platform.Handle {
			if s.block == rc2Block {
				s.keySize = keyBits / 8
			}
			state := &cipherState{suite: s}
			if state.start(key, iv, direction) != nil {
				return 0
			}
			c.Thread.Memory.Reserve(stateCost)
			return c.ciphers.Add(state)
		}),
		"EvpCipherSetKeyAndIV": binding.Func4(func(c call, h platform.Handle, key, iv buffer, direction int32) result {
			return platform.BoolOf(c.ciphers.Get(h).start(key, iv, direction) == nil)
		}),
		"EvpCipherDestroy": binding.Proc1(func(c call, h platform.Handle) {
			c.Thread.Runtime.Budget.Give(stateCost)
			clear(c.ciphers.Take(h).key)
		}),
		"EvpCipherCtxSetPadding": binding.Func2(func(_ call, _ platform.Handle, pads int32) result {
			if pads != 0 {
				panic(vm.Unsupported("EvpCipherCtxSetPadding with padding"))
			}
			return success
		}),
		"EvpCipherReset": binding.Func3(func(c call, h platform.Handle, iv buffer, size int32) result {
			s := c.ciphers.Get(h)
			copy(s.iv, s.firstIV)
			if iv != 0 {
				copy(s.iv, iv.Slice(size))
			}
			return success
		}),
		"EvpCipherUpdate": binding.Func5(func(c call, h platform.Handle, to buffer, written sizePtr, from buffer, size int32) result {
			written.Set(size)
			return platform.BoolOf(c.ciphers.Get(h).update(to, from, size))
		}),
		"EvpCipherFinalEx": binding.Func3(func(c call, h platform.Handle, _ buffer, written sizePtr) result {
			written.Set(0)
			s := c.ciphers.Get(h)
			return platform.BoolOf(s.mode < gcm || (s.tag != nil || s.authenticate(nil, nil)) && s.isAuthentic())
		}),
		"EvpCipherSetGcmNonceLength": nonceSize, "EvpCipherSetCcmNonceLength": nonceSize,
		"EvpCipherGetGcmTag": getTag, "EvpCipherGetCcmTag": getTag, "EvpCipherGetAeadTag": getTag,
		"EvpCipherSetGcmTag": setTag, "EvpCipherSetCcmTag": setTag, "EvpCipherSetAeadTag": setTag,
	}
	offer := func(name string, s suite) { all["Evp"+name] = binding.Func0(func(call) suite { return s }) }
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
	return all
}

// start sets those of the key, the IV and the direction that are given.
func (s *cipherState) start(key, iv buffer, direction int32) (err error) {
	if direction >= 0 {
		s.encrypts = direction == 1
	}
	if key != 0 {
		s.key = slices.Clone(key.Slice(s.keySize))
		if s.block != 0 {
			s.blocks, err = [...]func([]byte) (cipher.Block, error){
				aesBlock: aes.NewCipher, desBlock: des.NewCipher, tripleDESBlock: des.NewTripleDESCipher, rc2Block: rc2.NewCipher,
			}[s.block](s.key)
		}
	}
	if size := cmp.Or(s.nonceSize, chacha20poly1305.NonceSize); iv != 0 && err == nil && s.mode != ecb {
		if s.mode < gcm {
			size = int32(s.blocks.BlockSize())
		}
		s.iv, s.firstIV, s.associated, s.tag = slices.Clone(iv.Slice(size)), slices.Clone(iv.Slice(size)), nil, nil
	}
	return err
}

func (s *cipherState) update(to, from buffer, size int32) bool {
	switch {
	case s.mode >= gcm && to == 0 && from != 0:
		s.associated = append(s.associated, from.Slice(size)...)
	case s.mode >= gcm && to != 0:
		return s.authenticate(to.Slice(size), from.Slice(size)) && (s.mode != ccm || s.isAuthentic())
	case s.mode == cfb8 || s.mode == cfbBlock:
		s.feedBack(to.Slice(size), from.Slice(size))
	case s.mode < gcm:
		return s.chain(to.Slice(size), from.Slice(size))
	}
	return true
}

func (s *cipherState) chain(to, from []byte) bool {
	size := s.blocks.BlockSize()
	switch {
	case len(from)%size != 0 || len(from) == 0:
		return len(from) == 0
	case s.mode == cbc && s.encrypts:
		cipher.NewCBCEncrypter(s.blocks, s.iv).CryptBlocks(to, from)
		copy(s.iv, to[len(to)-size:])
	case s.mode == cbc:
		decrypter := cipher.NewCBCDecrypter(s.blocks, s.iv)
		copy(s.iv, from[len(from)-size:])
		decrypter.CryptBlocks(to, from)
	default:
		crypt := map[bool]func(to, from []byte){true: s.blocks.Encrypt, false: s.blocks.Decrypt}[s.encrypts]
		for i := 0; i < len(from); i += size {
			crypt(to[i:], from[i:])
		}
	}
	return true
}

func (s *cipherState) feedBack(to, from []byte) {
	step := 1
	mask := make([]byte, len(s.iv))
	if s.mode == cfbBlock {
		step = len(s.iv)
	}
	for input := range slices.Chunk(from, step) {
		s.blocks.Encrypt(mask, s.iv)
		copy(s.iv, s.iv[len(input):])
		tail := s.iv[len(s.iv)-len(input):]
		copy(tail, input)
		subtle.XORBytes(to, input, mask)
		if s.encrypts {
			copy(tail, to)
		}
		to = to[len(input):]
	}
}

// authenticate converts a whole text and computes its tag. The class library gives the expected tag only afterwards, so
// decrypting cannot use Open. But each of these modes is its own inverse, and sealing twice gives the text and the tag.
func (s *cipherState) authenticate(to, from []byte) bool {
	var aead cipher.AEAD
	var err error
	switch s.mode {
	case gcm:
		aead, err = cipher.NewGCMWithNonceSize(s.blocks, len(s.iv))
	case chaCha:
		aead, err = chacha20poly1305.New(s.key)
	}
	if err != nil {
		return false
	}
	seal := s.sealCCM
	if aead != nil {
		seal = func(text []byte) []byte { return aead.Seal(nil, s.iv, text, s.associated) }
	}
	sealed := seal(from)
	copy(to, sealed)
	if !s.encrypts {
		sealed = seal(to)
	}
	s.tag = sealed[len(from):]
	return true
}

func (s *cipherState) isAuthentic() bool {
	return s.encrypts || len(s.expectedTag) > 0 && subtle.ConstantTimeCompare(s.tag[:len(s.expectedTag)], s.expectedTag) == 1
}

// sealCCM is RFC 3610, which Go's library lacks. It returns the ciphertext and the tag.
func (s *cipherState) sealCCM(text []byte) []byte {
	const hasAssociated, shortAssociated = 0x40, 0xFF00
	lengthSize := aes.BlockSize - 1 - len(s.iv)
	counter := append(append([]byte{byte(lengthSize - 1)}, s.iv...), make([]byte, lengthSize)...)
	signed := append(slices.Clone(counter[:1+len(s.iv)]), binary.BigEndian.AppendUint64(nil, uint64(len(text)))[8-lengthSize:]...)
	signed[0] |= byte(len(s.expectedTag)-2) / 2 << 3
	switch size := len(s.associated); {
	case size >= shortAssociated:
		signed = binary.BigEndian.AppendUint32(append(signed, 0xFF, 0xFE), uint32(size))
	case size > 0:
		signed = binary.BigEndian.AppendUint16(signed, uint16(size))
	}
	if len(s.associated) > 0 {
		signed[0] |= hasAssociated
	}
	for _, part := range [][]byte{s.associated, text} {
		signed = append(signed, part...)
		signed = append(signed, make([]byte, -len(signed)&(aes.BlockSize-1))...)
	}
	cipher.NewCBCEncrypter(s.blocks, make([]byte, aes.BlockSize)).CryptBlocks(signed, signed)
	sealed := append(signed[len(signed)-aes.BlockSize:], text...)
	cipher.NewCTR(s.blocks, counter).XORKeyStream(sealed, sealed)
	return append(sealed[aes.BlockSize:], sealed[:len(s.expectedTag)]...)
}
