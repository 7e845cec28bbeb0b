package cryptography

import (
	"crypto/tls"
	"errors"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/channel"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// A tlsContext is what connections start from.
type tlsContext struct {
	settings  channel.Settings
	callbacks tlsCallbacks
}

// tlsCallbacks are function pointers, or zero.
type tlsCallbacks struct{ pickProtocol, logKey mem.Addr }

func (c call) tlsContext(h handle) *tlsContext { return get[*tlsContext](c, h) }

// settings returns those of a context or a connection.
func (c call) settings(h handle) *channel.Settings {
	if context, ok := c.objects.value(h).(*tlsContext); ok {
		return &context.settings
	}
	return &c.channel(h).Settings
}

func tlsContextFunctions() table {
	useCertificate := binding.Func2(func(c call, h, leaf handle) result {
		c.settings(h).Identity = tls.Certificate{Certificate: [][]byte{c.certificate(leaf).Raw}}
		return success
	})
	addIssuer := binding.Func2(func(c call, h, issuer handle) result {
		identity := &c.settings(h).Identity
		identity.Certificate = append(slices.Clip(identity.Certificate), c.takeCertificate(issuer).Raw)
		return success
	})
	useKey := binding.Func2(func(c call, h, key handle) result { return c.check(setKey(&c.settings(h).Identity, c.key(key))) })
	// A connection is quiet unless it is shut down, and staples what it is given.
	alreadySo := binding.Proc1(func(call, handle) {})
	return table{
		"EnsureLibSslInitialized": binding.Proc0(func(call) {}),
		"Tls13Supported":          binding.Func0(func(call) result { return success }),
		"SslV2_3Method":           binding.Func0(func(call) mem.Addr { return 1 }),
		"SslCtxCreate": binding.Func1(func(c call, _ mem.Addr) handle {
			return c.hold(&tlsContext{settings: channel.Settings{Suites: channel.DefaultSuites()}})
		}),
		"SslCtxDestroy":                destroyer(),
		"SslCtxSetQuietShutdown":       alreadySo,
		"SslCtxSetDefaultOcspCallback": alreadySo,
		"SslCtxUseCertificate":         useCertificate,
		"SslUseCertificate":            useCertificate,
		"SslCtxAddExtraChainCert":      addIssuer,
		"SslAddExtraChainCert":         addIssuer,
		"SslCtxUsePrivateKey":          useKey,
		"SslUsePrivateKey":             useKey,
		"SslCtxCheckPrivateKey": binding.Func1(func(c call, h handle) result {
			return platform.BoolOf(c.settings(h).Identity.PrivateKey != nil)
		}),
		"SslCtxSetProtocolOptions": binding.Proc2(setProtocols),
		"SslCtxSetEncryptionPolicy": binding.Func2(func(_ call, _ handle, policy int32) result {
			const noEncryption = 2
			return platform.BoolOf(policy != noEncryption)
		}),
		// The class library drops from a policy the suites that have no name here, and joins the rest with colons.
		"GetOpenSslCipherSuiteName": binding.Func3(suiteName),
		"SslCtxSetCiphers": binding.Func3(func(c call, h handle, older, newer text) result {
			c.settings(h).Suites = append(suitesNamed(newer, true), suitesNamed(older, false)...)
			return platform.BoolOf(len(c.settings(h).Suites) > 0)
		}),
		// Sessions are kept here, so the class library's cache and its callbacks stay idle.
		"SslCtxSetCaching": binding.Func7(func(c call, h handle, isOn result, count, _ int32, _ buffer, _, _ mem.Addr) result {
			if isOn != 0 {
				c.settings(h).KeepSessions(int(count))
			}
			return success
		}),
		"SslCtxSetData": binding.Func2(func(call, handle, mem.Addr) result { return success }),
		"SslCtxSetAlpnSelectCb": binding.Proc3(func(c call, h handle, callback, _ mem.Addr) {
			c.tlsContext(h).callbacks.pickProtocol = callback
			c.settings(h).PicksProtocol = true
		}),
		"SslCtxSetKeylogCallback": binding.Proc2(func(c call, h handle, callback mem.Addr) {
			c.tlsContext(h).callbacks.logKey = callback
			c.settings(h).LogsKeys = true
		}),

		"GetDefaultSignatureAlgorithms": binding.Func2(func(_ call, to mem.Ptr[tls.SignatureScheme], count sizePtr) int32 {
			all := schemesWhere(func(string) bool { return true })
			count.Set(int32(copy(to.Slice(count.Get()), all)))
			return 0
		}),
		// The list is the default one without either or both of RSA's paddings.
		"SslSetSigalgs":       binding.Func2(setSchemes),
		"SslSetClientSigalgs": binding.Func2(setSchemes),
	}
}

func setKey(identity *tls.Certificate, key *pki.Key) error {
	leaf, err := pki.ParseCertificate(identity.Certificate[0])
	if err != nil {
		return err
	}
	public, err := leaf.Key()
	switch {
	case err != nil:
		return err
	case key.Private == nil:
		return pki.ErrNoPrivateKey
	case key.Kind == pki.DSA:
		return errors.New("TLS with a DSA key is not supported")
	case !key.Matches(public):
		return errors.New("the private key does not belong to the certificate")
	}
	identity.PrivateKey = key.Private
	return nil
}

// suitesNamed reads a list of cipher suites for one version of TLS. Null means the default ones. A list that starts with "ALL:"
// means every known one, with the default ones first.
func suitesNamed(list text, areForTLS13 bool) (suites []uint16) {
	isAll := list != 0 && strings.HasPrefix(list.String(), "ALL:")
	if list == 0 || isAll {
		suites = channel.DefaultSuites()
		for _, each := range channel.KnownSuites() {
			if isAll && !slices.Contains(suites, each.ID) {
				suites = append(suites, each.ID)
			}
		}
		return slices.DeleteFunc(suites, func(suite uint16) bool { return channel.IsForTLS13(suite) != areForTLS13 })
	}
	known := channel.KnownSuites()
	for name := range strings.SplitSeq(list.String(), ":") {
		if i := slices.IndexFunc(known, func(s *tls.CipherSuite) bool { return s.Name == name }); i >= 0 {
			suites = append(suites, known[i].ID)
		}
	}
	return suites
}

// schemesWhere returns the kinds of signatures of some families, which are named as the class library's lists start them.
func schemesWhere(isWanted func(family string) bool) (schemes []tls.SignatureScheme) {
	add := func(family string, members ...tls.SignatureScheme) {
		if isWanted(family) {
			schemes = append(schemes, members...)
		}
	}
	add("ecdsa_", tls.ECDSAWithP256AndSHA256, tls.ECDSAWithP384AndSHA384, tls.ECDSAWithP521AndSHA512)
	add("rsa_pss_", tls.PSSWithSHA256, tls.PSSWithSHA384, tls.PSSWithSHA512)
	add("rsa_pkcs1_", tls.PKCS1WithSHA256, tls.PKCS1WithSHA384, tls.PKCS1WithSHA512)
	return schemes
}

func setSchemes(c call, h handle, list text) result {
	c.settings(h).Schemes = schemesWhere(func(family string) bool { return strings.Contains(list.String(), family) })
	return success
}

func setProtocols(c call, h handle, protocols int32) {
	const systemDefault, tls12, tls13 = 0, 0xC00, 0x3000
	s := c.settings(h)
	s.AllowsTLS12 = protocols == systemDefault || protocols&tls12 != 0
	s.AllowsTLS13 = protocols == systemDefault || protocols&tls13 != 0
}

func suiteName(c call, _ handle, id int32, isOlder mem.Ptr[result]) text {
	isOlder.Set(platform.BoolOf(!channel.IsForTLS13(uint16(id))))
	if !slices.ContainsFunc(channel.KnownSuites(), func(s *tls.CipherSuite) bool { return int32(s.ID) == id }) {
		return 0
	}
	return c.staticText(tls.CipherSuiteName(uint16(id)))
}
