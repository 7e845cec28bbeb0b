// Package pki reads keys, certificates and revocation lists, and judges chains of certificates.
//
// The mathematics is Go's. Its crypto/x509 is of little use beyond that: it refuses certificates that .NET reads, and
// says only that a chain is bad, where .NET lists what is wrong with each element.
//
// asn1.go has the reader that all the parsers use. chain.go builds and checks a chain, with the help of signature.go, constraints.go
// and revocation.go. The files text*.go describe extensions and names in OpenSSL's words.
package pki
