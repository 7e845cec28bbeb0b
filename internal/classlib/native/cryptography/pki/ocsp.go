package pki

import (
	"crypto/x509"
	"slices"
	"time"

	"golang.org/x/crypto/ocsp"
)

const signsOCSP OID = "1.3.6.1.5.5.7.3.9"

// A Question asks an OCSP responder about a certificate.
type Question struct{ Subject, Issuer *Certificate }

// QuestionAbout returns the one for an element.
func (c *Chain) QuestionAbout(depth int) Question {
	return Question{c.Elements[depth], c.Elements[min(depth+1, len(c.Elements)-1)]}
}

// Encode returns the request.
func (q Question) Encode() ([]byte, error) {
	return ocsp.CreateRequest(&x509.Certificate{SerialNumber: q.Subject.Serial.integer()},
		&x509.Certificate{RawSubject: q.Issuer.Subject.Raw, RawSubjectPublicKeyInfo: q.Issuer.KeyInfo}, nil)
}

// Judge returns what a response says, if the issuer or a responder that it has authorized signed it.
// The time is how long the response may be cached, or zero.
func (q Question) Judge(der []byte, now time.Time) (Status, time.Time) {
	response, err := ocsp.ParseResponseForCert(der, &x509.Certificate{SerialNumber: q.Subject.Serial.integer()}, nil)
	if err != nil || response.Status == ocsp.Unknown || !q.isAuthentic(response, now) {
		return RevocationUnknown, time.Time{}
	}
	// Responders must renew their answers within four days.
	var keepUntil time.Time
	if response.NextUpdate.After(now) && response.ThisUpdate.After(now.AddDate(0, 0, -4)) {
		keepUntil = response.NextUpdate
	}
	switch {
	case response.Status != ocsp.Good:
		return Revoked, keepUntil
	case !response.NextUpdate.IsZero() && !response.NextUpdate.After(now):
		return ListExpired, keepUntil
	}
	return Valid, keepUntil
}

func (q Question) isAuthentic(response *ocsp.Response, now time.Time) bool {
	key, err := q.Issuer.Key()
	if err != nil {
		return false
	}
	if response.CheckSignatureFrom(&x509.Certificate{PublicKey: key.Public}) == nil {
		return true
	}
	if response.Certificate == nil {
		return false
	}
	// Parsing has checked the response against the certificate that came with it.
	responder, err := ParseCertificate(response.Certificate.Raw)
	return err == nil && responder.seemsIssuedBy(q.Issuer) && responder.isSignedBy(key) && responder.statusAt(now) == Valid &&
		slices.Contains(responder.purposes, signsOCSP) && !responder.hasUnhandledExtension()
}
