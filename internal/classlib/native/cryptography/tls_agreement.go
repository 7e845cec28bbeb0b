package cryptography

import (
	"crypto/tls"
	"crypto/x509"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// tlsAgreementFunctions tell what a handshake has come to.
func tlsAgreementFunctions() table {
	// The class library only tests these for null.
	hasShownIdentity := binding.Func1(func(c call, h handle) mem.Addr { return mem.Addr(platform.BoolOf(c.channel(h).HasShownIdentity)) })
	// It asks for the first of the two Finished messages, whichever side sent it.
	uniqueBinding := binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
		return int32(copy(to.Slice(room), c.channel(h).State.TLSUnique))
	})
	return table{
		"SslGetCertificate":  hasShownIdentity,
		"SslSessionGetData":  hasShownIdentity,
		"SslGetFinished":     uniqueBinding,
		"SslGetPeerFinished": uniqueBinding,
		"SslGetSession":      binding.Func1(func(_ call, h handle) handle { return h }),
		"SslSessionReused":   binding.Func1(func(c call, h handle) result { return platform.BoolOf(c.channel(h).State.DidResume) }),
		"SslGetVersion": binding.Func1(func(c call, h handle) text {
			return c.staticText(strings.Replace(tls.VersionName(c.channel(h).State.Version), " ", "v", 1))
		}),
		"SslGetCurrentCipherId": binding.Func2(func(c call, h handle, id sizePtr) result {
			id.Set(int32(c.channel(h).State.CipherSuite))
			return success
		}),
		"SslGet0AlpnSelected": binding.Proc3(func(c call, h handle, name mem.Ptr[text], size sizePtr) {
			protocol := c.channel(h).State.NegotiatedProtocol
			name.Set(c.staticText(protocol))
			size.Set(int32(len(protocol)))
		}),
		"SslGetPeerCertificate": binding.Func1(func(c call, h handle) handle {
			state := &c.channel(h).State
			if len(state.PeerCertificates) == 0 {
				return 0
			}
			leaf := parsePeer(state.PeerCertificates[0])
			leaf.Staple = state.OCSPResponse
			return c.hold(leaf)
		}),
		"SslGetPeerCertChain": binding.Func1(func(c call, h handle) handle {
			conn := c.connection(h)
			chain := new(collection)
			for i, peer := range conn.channel.State.PeerCertificates {
				if i > 0 || !conn.channel.IsServer {
					chain.certificates = append(chain.certificates, parsePeer(peer))
				}
			}
			return c.lend(h, chain)
		}),
		"SslGetClientCAList":         binding.Func1(func(_ call, h handle) handle { return h }),
		"GetX509NameStackFieldCount": binding.Func1(func(c call, h handle) int32 { return int32(len(c.channel(h).PeerAuthorities)) }),
		"GetX509NameStackField": binding.Func2(func(c call, h handle, index int32) handle {
			return c.lend(h, &c.channel(h).PeerAuthorities[index])
		}),
	}
}

// parsePeer throws for a certificate that cannot be read. Reporting none instead could let the peer pass as anonymous.
func parsePeer(peer *x509.Certificate) certificate {
	parsed, err := pki.ParseCertificate(peer.Raw)
	if err != nil {
		panic(vm.Failf(contract.CryptographicException, "The remote certificate is invalid: %v.", err))
	}
	return parsed
}
