package pki_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A family is a good chain with many kinds of extensions, and the list that clears its leaf.
type family struct{ root, middle, leaf, list []byte }

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func newFamily() family {
	rootKey := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := func(name string, isCA bool) *x509.Certificate {
		return &x509.Certificate{Subject: pkix.Name{CommonName: name, Organization: []string{"Żółw"}}, SubjectKeyId: []byte(name),
			NotBefore: now.AddDate(-1, 0, 0), NotAfter: now.AddDate(30, 0, 0), BasicConstraintsValid: true, IsCA: isCA,
			KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign}
	}
	root := template("Root", true)
	middle := template("Middle", true)
	leaf := template("Leaf", false)
	middle.PermittedDNSDomains = []string{"shop.test"}
	middle.PermittedEmailAddresses = []string{"shop.test"}
	middle.PermittedURIDomains = []string{"shop.test"}
	middle.ExcludedIPRanges = []*net.IPNet{{IP: net.IP{10, 0, 0, 0}, Mask: net.CIDRMask(8, 32)}}
	leaf.DNSNames = []string{"*.shop.test"}
	leaf.EmailAddresses = []string{"post@shop.test"}
	leaf.IPAddresses = []net.IP{{127, 0, 0, 1}}
	leaf.URIs = []*url.URL{{Scheme: "spiffe", Host: "shop.test"}}
	leaf.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	revoked := []x509.RevocationListEntry{{SerialNumber: big.NewInt(5), RevocationTime: now, ReasonCode: 1}}
	list := &x509.RevocationList{Number: big.NewInt(1), ThisUpdate: now, NextUpdate: now.AddDate(0, 0, 1)}
	list.RevokedCertificateEntries = revoked
	return family{
		must(x509.CreateCertificate(rand.Reader, root, root, rootKey.Public(), rootKey)),
		must(x509.CreateCertificate(rand.Reader, middle, root, key.Public(), rootKey)),
		must(x509.CreateCertificate(rand.Reader, leaf, middle, rootKey.Public(), key)),
		must(x509.CreateRevocationList(rand.Reader, list, middle, key)),
	}
}

// isTrusted also asks each certificate all that it can be asked.
func (f family) isTrusted() bool {
	var all []*pki.Certificate
	for _, der := range [][]byte{f.root, f.middle, f.leaf} {
		c, err := pki.ParseCertificate(der)
		all = append(all, c)
		if err != nil {
			return false
		}
		for _, e := range c.Extensions {
			_, _ = e.Text()
		}
		for kind := range pki.NameType(6) {
			c.NameInfo(kind, false)
		}
		c.IsForHost("www.shop.test")
	}
	list, err := pki.ParseRevocationList(f.list)
	if err != nil {
		return false
	}
	trust := pki.Trust{Roots: all[:1], Time: now, Lists: []*pki.RevocationList{list}, Revocation: pki.LeafOnly}
	chain, err := trust.Build(all[2], all[1:2])
	return err == nil && len(chain.Problems) == 0
}

func TestNoDamageIsTrusted(t *testing.T) {
	f := newFamily()
	if !f.isTrusted() {
		t.Fatal("the good chain is not trusted")
	}
	for name, part := range map[string]*[]byte{"middle": &f.middle, "leaf": &f.leaf, "list": &f.list} {
		good := *part
		for i := range good {
			for _, flipped := range []byte{0x01, 0x80} {
				*part = slices.Clone(good)
				(*part)[i] ^= flipped
				if f.isTrusted() {
					t.Errorf("the %s is trusted with the bit %#x of byte %d flipped", name, flipped, i)
				}
			}
			*part = good[:i]
			if f.isTrusted() {
				t.Errorf("the %s is trusted with only %d bytes", name, i)
			}
		}
		*part = good
	}
}

// FuzzParse looks for panics, which would end a runtime.
func FuzzParse(f *testing.F) {
	good := newFamily()
	signedData := pki.EncodePKCS7([]*pki.Certificate{must(pki.ParseCertificate(good.root))})
	for _, seed := range [][]byte{good.middle, good.leaf, good.list, signedData} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, der []byte) {
		_, _ = pki.ParsePKCS7(der)
		family{good.root, der, good.leaf, good.list}.isTrusted()
		family{good.root, good.middle, good.leaf, der}.isTrusted()
		family{good.root, good.middle, der, good.list}.isTrusted()
	})
}
