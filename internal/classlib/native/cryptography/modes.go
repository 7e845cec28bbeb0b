package cryptography

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/subtle"
	"encoding/binary"
	"slices"

	"github.com/zmap/rc2"
	"golang.org/x/crypto/chacha20poly1305"
)

// A mode is a mode of operation.
type mode uint8

const (
	ecb mode = iota
	cbc
	cfb8
	cfbBlock
	gcm
	ccm
	chaCha
)

func (m mode) authenticates() bool { return m >= gcm }

// A blockKind is a block cipher, or zero for ChaCha20.
type blockKind uint8

const (
	aesBlock blockKind = iota + 1
	desBlock
	tripleDESBlock
	rc2Block
)

func (k blockKind) newCipher(key []byte) (cipher.Block, error) {
	switch k {
	case aesBlock:
		return aes.NewCipher(key)
	case desBlock:
		return des.NewCipher(key)
	case tripleDESBlock:
		return des.NewTripleDESCipher(key)
	}
	return rc2.NewCipher(key)
}

// A direction says whether to encrypt. Zero decrypts, and one that is negative leaves that as it is.
type direction int32

const encrypting direction = 1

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

// start sets those of the key, the IV and the direction that are given.
func (s *cipherState) start(key, iv buffer, way direction) error {
	if way >= 0 {
		s.encrypts = way == encrypting
	}
	if key != 0 {
		if err := s.setKey(key.Slice(s.keySize)); err != nil {
			return err
		}
	}
	if iv != 0 && s.mode != ecb {
		s.iv = slices.Clone(iv.Slice(s.ivSize()))
		s.firstIV = slices.Clone(s.iv)
		s.associated = nil
		s.tag = nil
	}
	return nil
}

func (s *cipherState) setKey(key []byte) (err error) {
	s.key = slices.Clone(key)
	if s.block != 0 {
		s.blocks, err = s.block.newCipher(s.key)
	}
	return err
}

func (s *cipherState) ivSize() int32 {
	if s.mode.authenticates() {
		return cmp.Or(s.nonceSize, chacha20poly1305.NonceSize)
	}
	return int32(s.blocks.BlockSize())
}

// finish reports whether the text is authentic. That of a mode with no tag always is.
func (s *cipherState) finish() bool {
	if !s.mode.authenticates() {
		return true
	}
	if s.tag == nil {
		// There was no text, but the associated data still has a tag.
		if ok := s.authenticate(nil, nil); !ok {
			return false
		}
	}
	return s.isAuthentic()
}

// update converts some text, and reports success. With no output buffer, the input is associated data.
func (s *cipherState) update(to, from buffer, size int32) bool {
	switch {
	case s.mode.authenticates() && to == 0 && from != 0:
		s.associated = append(s.associated, from.Slice(size)...)
	case s.mode.authenticates() && to != 0:
		return s.authenticate(to.Slice(size), from.Slice(size)) && (s.mode != ccm || s.isAuthentic())
	case s.mode == cfb8 || s.mode == cfbBlock:
		s.feedBack(to.Slice(size), from.Slice(size))
	case !s.mode.authenticates():
		return s.chain(to.Slice(size), from.Slice(size))
	}
	return true
}

// chain converts whole blocks in ECB or CBC mode.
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
		crypt := s.blocks.Decrypt
		if s.encrypts {
			crypt = s.blocks.Encrypt
		}
		for i := 0; i < len(from); i += size {
			crypt(to[i:], from[i:])
		}
	}
	return true
}

// feedBack converts text in one of the CFB modes.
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
	flags := []byte{byte(lengthSize - 1)}
	counter := slices.Concat(flags, s.iv, make([]byte, lengthSize))
	length := binary.BigEndian.AppendUint64(nil, uint64(len(text)))
	signed := slices.Concat(flags, s.iv, length[8-lengthSize:])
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
