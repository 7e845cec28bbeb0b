package pki

// A Status is what is wrong with a certificate, by OpenSSL's numbers. The class library turns it into a flag.
type Status int32

// The statuses that chains can have.
const (
	Valid                 Status = 0
	NoIssuerOfTrusted     Status = 2
	RevocationUnknown     Status = 3
	BadIssuerKey          Status = 6
	BadSignature          Status = 7
	BadListSignature      Status = 8
	NotYetValid           Status = 9
	Expired               Status = 10
	ListNotYetValid       Status = 11
	ListExpired           Status = 12
	BadNotBefore          Status = 13
	BadNotAfter           Status = 14
	SelfSignedLeaf        Status = 18
	UntrustedRoot         Status = 19
	NoIssuer              Status = 20
	LoneLeaf              Status = 21
	Revoked               Status = 23
	PathTooLong           Status = 25
	MayNotSign            Status = 32
	UnhandledExtension    Status = 34
	MayNotSignLists       Status = 35
	UnhandledInList       Status = 36
	NameNotPermitted      Status = 47
	NameExcluded          Status = 48
	RangedSubtree         Status = 49
	UnsupportedConstraint Status = 51
	UnsupportedNameSyntax Status = 53
	NotAnAuthority        Status = 79
)

// String returns the StatusInformation that .NET gives.
func (s Status) String() string {
	return map[Status]string{
		Valid:                 "ok",
		NoIssuerOfTrusted:     "unable to get issuer certificate",
		RevocationUnknown:     "unable to get certificate CRL",
		BadIssuerKey:          "unable to decode issuer public key",
		BadSignature:          "certificate signature failure",
		BadListSignature:      "CRL signature failure",
		NotYetValid:           "certificate is not yet valid",
		Expired:               "certificate has expired",
		ListNotYetValid:       "CRL is not yet valid",
		ListExpired:           "CRL has expired",
		BadNotBefore:          "format error in certificate's notBefore field",
		BadNotAfter:           "format error in certificate's notAfter field",
		SelfSignedLeaf:        "self-signed certificate",
		UntrustedRoot:         "self-signed certificate in certificate chain",
		NoIssuer:              "unable to get local issuer certificate",
		LoneLeaf:              "unable to verify the first certificate",
		Revoked:               "certificate revoked",
		PathTooLong:           "path length constraint exceeded",
		MayNotSign:            "key usage does not include certificate signing",
		UnhandledExtension:    "unhandled critical extension",
		MayNotSignLists:       "key usage does not include CRL signing",
		UnhandledInList:       "unhandled critical CRL extension",
		NameNotPermitted:      "permitted subtree violation",
		NameExcluded:          "excluded subtree violation",
		RangedSubtree:         "name constraints minimum and maximum not supported",
		UnsupportedConstraint: "unsupported name constraint type",
		UnsupportedNameSyntax: "unsupported or invalid name syntax",
		NotAnAuthority:        "invalid CA certificate",
	}[s]
}
