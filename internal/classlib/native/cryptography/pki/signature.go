package pki

import (
	"crypto"
	_ "crypto/md5" // These register the hashes that signatures name.
	"crypto/rsa"
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"

	"golang.org/x/crypto/cryptobyte/asn1"
)

// A scheme is a kind of key with a hash. The zero scheme is one that is not known.
type scheme struct {
	key  OID
	hash crypto.Hash
}

func schemeOf(oid OID) scheme {
	const pkcs1, ecdsaSHA2, nist = "1.2.840.113549.1.1.", "1.2.840.10045.4.3.", "2.16.840.1.101.3.4.3."
	return map[OID]scheme{
		pkcs1 + "4": {RSA, crypto.MD5}, pkcs1 + "5": {RSA, crypto.SHA1}, "1.3.14.3.2.29": {RSA, crypto.SHA1},
		pkcs1 + "11": {RSA, crypto.SHA256}, pkcs1 + "12": {RSA, crypto.SHA384}, pkcs1 + "13": {RSA, crypto.SHA512},
		pkcs1 + "14": {RSA, crypto.SHA224}, nist + "14": {RSA, crypto.SHA3_256}, nist + "15": {RSA, crypto.SHA3_384},
		nist + "16": {RSA, crypto.SHA3_512}, rsaPSS: {key: rsaPSS},
		"1.2.840.10045.4.1": {EC, crypto.SHA1}, ecdsaSHA2 + "1": {EC, crypto.SHA224}, ecdsaSHA2 + "2": {EC, crypto.SHA256},
		ecdsaSHA2 + "3": {EC, crypto.SHA384}, ecdsaSHA2 + "4": {EC, crypto.SHA512}, nist + "10": {EC, crypto.SHA3_256},
		nist + "11": {EC, crypto.SHA3_384}, nist + "12": {EC, crypto.SHA3_512},
		"1.2.840.10040.4.3": {DSA, crypto.SHA1}, nist + "1": {DSA, crypto.SHA224}, nist + "2": {DSA, crypto.SHA256},
		oidEd25519: {key: oidEd25519},
	}[oid]
}

func (s scheme) suits(key OID) bool { return s.key == key || s.key == rsaPSS && key == RSA }

// signed is the frame that certificates and revocation lists share.
type signed struct {
	Raw     []byte
	content []byte
	// SignedWith is the algorithm that the content names. The frame must name the same.
	SignedWith, frameAlgorithm Algorithm
	signature                  Value
}

// open reads the frame, and returns a reader of its content.
func (s *signed) open(der []byte) *reader {
	frame := read(der)
	content := frame.take(asn1.SEQUENCE)
	*s = signed{Raw: valueAt(der).Raw, content: content.Raw, frameAlgorithm: frame.algorithm(), signature: frame.take(asn1.BIT_STRING)}
	frame.end()
	return frame.within(content)
}

func (s *signed) isSignedBy(key *Key) bool {
	with := schemeOf(s.SignedWith.OID)
	signature := s.signature.bits()
	public, _ := key.Public.(*rsa.PublicKey)
	switch {
	case !with.suits(key.Kind), len(signature) == 0, s.signature.Body[0] != 0,
		s.SignedWith.OID != s.frameAlgorithm.OID, string(s.SignedWith.Parameters.Raw) != string(s.frameAlgorithm.Parameters.Raw):
		return false
	case with.key == oidEd25519:
		return key.verifyEd25519(s.content, signature)
	case with.key == RSA:
		return rsa.VerifyPKCS1v15(public, with.hash, digestOf(with.hash, s.content), signature) == nil
	case with.key == rsaPSS:
		options := pssOptions(s.SignedWith.Parameters.Raw)
		return options != nil && rsa.VerifyPSS(public, options.Hash, digestOf(options.Hash, s.content), signature, options) == nil
	}
	return key.VerifyHash(digestOf(with.hash, s.content), signature)
}

// pssOptions reads RSASSA-PSS-params, or returns nil. Go makes the mask with the same hash, so no other can verify.
func pssOptions(der []byte) *rsa.PSSOptions {
	const sha = "2.16.840.1.101.3.4.2."
	options := &rsa.PSSOptions{Hash: crypto.SHA1, SaltLength: 20}
	fields := read(der)
	if hash := fields.optional(explicit + 0); hash.exists() {
		options.Hash = map[OID]crypto.Hash{
			"1.3.14.3.2.26": crypto.SHA1, sha + "1": crypto.SHA256, sha + "2": crypto.SHA384, sha + "3": crypto.SHA512,
			sha + "4": crypto.SHA224, sha + "8": crypto.SHA3_256, sha + "9": crypto.SHA3_384, sha + "10": crypto.SHA3_512,
		}[fields.within(hash).algorithm().OID]
	}
	fields.optional(explicit + 1)
	if salt := fields.optional(explicit + 2); salt.exists() {
		options.SaltLength = int(int16(fields.within(salt).number().Int64()))
	}
	if fields.err() != nil || options.Hash == 0 || options.SaltLength < 0 {
		return nil
	}
	return options
}

func digestOf(hash crypto.Hash, message []byte) []byte {
	h := hash.New()
	h.Write(message)
	return h.Sum(nil)
}
