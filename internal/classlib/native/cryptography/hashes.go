package cryptography

import (
	"crypto"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
)

// An algorithm is 1 plus an index in hashes.
type algorithm int64

var hashes = []struct {
	name string
	make func() hash.Hash
	id   crypto.Hash // zero for those that cannot sign
}{
	{"Md5", md5.New, crypto.MD5},
	{"Sha1", sha1.New, crypto.SHA1},
	{"Sha256", sha256.New, crypto.SHA256},
	{"Sha384", sha512.New384, crypto.SHA384},
	{"Sha512", sha512.New, crypto.SHA512},
	{"Sha3_256", func() hash.Hash { return sha3.New256() }, crypto.SHA3_256},
	{"Sha3_384", func() hash.Hash { return sha3.New384() }, crypto.SHA3_384},
	{"Sha3_512", func() hash.Hash { return sha3.New512() }, crypto.SHA3_512},
	{"Shake128", func() hash.Hash { return shake{sha3.NewSHAKE128()} }, 0},
	{"Shake256", func() hash.Hash { return shake{sha3.NewSHAKE256()} }, 0},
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
