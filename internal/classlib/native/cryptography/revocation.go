package cryptography

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"path"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// revocationFunctions judge CRLs and OCSP responses. The class library downloads both, and caches the CRLs.
func revocationFunctions() table {
	const listLabel = "X509 CRL"
	list := get[*pki.RevocationList]
	all := table{
		"X509CrlDestroy":      destroyer(),
		"OcspRequestDestroy":  destroyer(),
		"OcspResponseDestroy": destroyer(),
		"DecodeX509Crl": binding.Func2(func(c call, der buffer, size int32) handle {
			return c.holdOrFail(pki.ParseRevocationList(der.Slice(size)))
		}),
		"PemReadBioX509Crl": binding.Func1(func(c call, from handle) handle {
			return c.holdOrFail(pki.ParseRevocationList(c.takePEM(from, listLabel)))
		}),
		"PemWriteBioX509Crl": binding.Func2(func(c call, to, h handle) result {
			_, err := c.stream(to).file.Write(pem.EncodeToMemory(&pem.Block{Type: listLabel, Bytes: list(c, h).Raw}))
			return c.check(err)
		}),
		"GetX509CrlNextUpdate": binding.Func1(func(c call, h handle) handle {
			if next := &list(c, h).NextUpdate.Body; *next != nil {
				return c.lend(h, next)
			}
			return 0
		}),
		"X509StoreAddCrl": binding.Func2(func(c call, to, h handle) result {
			trust := get[*pki.Trust](c, to)
			trust.Lists = append(trust.Lists, list(c, h))
			return success
		}),
		"X509StoreSetRevocationFlag": binding.Func2(func(c call, h handle, flag int32) result {
			const endCertificateOnly = 0
			trust := get[*pki.Trust](c, h)
			trust.Revocation = pki.EveryElement
			if flag == endCertificateOnly {
				trust.Revocation = pki.LeafOnly
			}
			return success
		}),

		"X509ChainBuildOcspRequest": binding.Func2(func(c call, h handle, depth int32) handle { return c.hold(new(c.question(h, depth))) }),
		"X509BuildOcspRequest": binding.Func2(func(c call, subject, issuer handle) handle {
			return c.hold(&pki.Question{Subject: c.certificate(subject), Issuer: c.certificate(issuer)})
		}),
		"DecodeOcspResponse": binding.Func2(func(c call, der buffer, size int32) handle {
			return c.hold(new(slices.Clone(der.Slice(size))))
		}),
		"X509ChainHasStapledOcsp": binding.Func1(func(c call, h handle) result {
			return platform.BoolOf(c.verification(h).leaf.Staple != nil)
		}),
		"X509ChainGetCachedOcspStatus": binding.Func3(cachedOCSPStatus),
		"X509ChainVerifyOcsp":          binding.Func5(verifyOCSP),
		"X509DecodeOcspToExpiration":   binding.Func7(ocspExpiry),
	}
	addEncoders(all, "GetOcspRequestDerSize", "EncodeOcspRequest", func(c call, h handle) ([]byte, error) {
		return get[*pki.Question](c, h).Encode()
	})
	return all
}

func responsePath(cache text, q pki.Question) string {
	return path.Join(cache.String(), fmt.Sprintf("%.16x.ocsp", sha256.Sum256(q.Subject.Raw)))
}

// keepResponse may fail, or leave half a file: what is cached is judged again when it is read.
func (c call) keepResponse(path string, der []byte) {
	if file, err := c.createFile(path); err == nil {
		_, _ = file.Write(der)
		_ = file.Close()
	}
}

// question returns the OCSP question about an element of a verification's chain.
func (c call) question(h handle, depth int32) pki.Question {
	return c.verification(h).chain.QuestionAbout(int(depth))
}

// cachedOCSPStatus looks at the response that the server stapled, and then at the one in the cache.
func cachedOCSPStatus(c call, h handle, cache text, depth int32) pki.Status {
	q := c.question(h, depth)
	if status, _ := q.Judge(q.Subject.Staple, c.process.Now(c.thread)); status == pki.Valid || status == pki.Revoked {
		return status
	}
	cached, _ := c.readFile(responsePath(cache, q))
	if status, keepUntil := q.Judge(cached, c.process.Now(c.thread)); !keepUntil.IsZero() {
		return status
	}
	return pki.RevocationUnknown
}

func verifyOCSP(c call, h, _, response handle, cache text, depth int32) pki.Status {
	q := c.question(h, depth)
	der := *get[*[]byte](c, response)
	status, keepUntil := q.Judge(der, c.process.Now(c.thread))
	if !keepUntil.IsZero() {
		c.keepResponse(responsePath(cache, q), der)
	}
	return status
}

func ocspExpiry(c call, der buffer, size int32, request, _ handle, _ mem.Addr, _ int32, expiry mem.Ptr[int64]) result {
	status, keepUntil := get[*pki.Question](c, request).Judge(der.Slice(size), c.process.Now(c.thread))
	if !keepUntil.IsZero() {
		expiry.Set(keepUntil.Unix())
	}
	return platform.BoolOf(status == pki.Valid || status == pki.Revoked)
}
