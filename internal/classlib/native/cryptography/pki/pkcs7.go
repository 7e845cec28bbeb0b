package pki

import (
	"bytes"
	"fmt"

	"golang.org/x/crypto/cryptobyte/asn1"
)

const (
	pkcs7Data       OID = "1.2.840.113549.1.7.1"
	pkcs7SignedData OID = "1.2.840.113549.1.7.2"
)

// ParsePKCS7 returns the certificates of signed data.
func ParsePKCS7(ber []byte) (all []*Certificate, err error) {
	der, _ := withLengths(ber, 0)
	info := read(der)
	if info.oid() != pkcs7SignedData {
		info.fail()
	}
	fields := info.enter(explicit + 0).enter(asn1.SEQUENCE)
	fields.number()
	fields.take(asn1.SET)
	fields.take(asn1.SEQUENCE)
	for list := fields.within(fields.optional(explicit + 0)); list.hasMore(); {
		c, err := ParseCertificate(list.next().Raw)
		all = append(all, c)
		if err != nil {
			return nil, err
		}
	}
	if err := info.err(); err != nil {
		return nil, fmt.Errorf("not PKCS #7 signed data: %w", err)
	}
	return all, nil
}

// withLengths returns the first value with definite lengths, which tools that stream do not write, or nil.
func withLengths(ber []byte, depth int) (der, rest []byte) {
	const longTag, indefinite, deepest = 0x1F, 0x80, 16
	if len(ber) < 2 || ber[0]&longTag == longTag || ber[1] != indefinite || depth > deepest {
		der = valueAt(ber).Raw
		return der, ber[len(der):]
	}
	var content []byte
	rest = ber[2:]
	for !bytes.HasPrefix(rest, []byte{0, 0}) {
		der, rest = withLengths(rest, depth+1)
		if der == nil {
			return nil, nil
		}
		content = append(content, der...)
	}
	return encode(asn1.Tag(ber[0]), content), rest[2:]
}

// EncodePKCS7 returns signed data with certificates, but empty content and no signer.
func EncodePKCS7(all []*Certificate) []byte {
	var certificates []byte
	for _, c := range all {
		certificates = append(certificates, c.Raw...)
	}
	if certificates != nil {
		certificates = encode(explicit+0, certificates)
	}
	version := encode(asn1.INTEGER, []byte{1})
	emptySet := encode(asn1.SET) // of digest algorithms, and of signers
	content := encode(asn1.SEQUENCE, pkcs7Data.encode(), encode(explicit+0, encode(asn1.OCTET_STRING)))
	signedData := encode(asn1.SEQUENCE, version, emptySet, content, certificates, emptySet)
	return encode(asn1.SEQUENCE, pkcs7SignedData.encode(), encode(explicit+0, signedData))
}
