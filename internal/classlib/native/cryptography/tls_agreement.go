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
	hasShownIdentity := binding.Func1(func(c call, h handle) mem.Addr { return mem.Addr(platform.BoolOf(c.connection(h).HasShownIdentity)) })
	// It asks for the first of the two Finished messages, whichever side sent it.
	uniqueBinding := binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
		return int32(copy(to.Slice(room), c.connection(h).State.TLSUnique))
	})
	return table{
		"SslGetCertificate": hasShownIdentity, "SslSessionGetData": hasShownIdentity,
		"SslGetFinished": uniqueBinding, "SslGetPeerFinished": uniqueBinding,
		"SslGetSession":    binding.Func1(func(_ call, h handle) handle { return h }),
		"SslSessionReused": binding.Func1(func(c call, h handle) result { return platform.BoolOf(c.connection(h).State.DidResume) }),
		"SslGetVersion": binding.Func1(func(c call, h handle) text {
			return c.lasting(strings.Replace(tls.VersionName(c.connection(h).State.Version), " ", "v", 1))
		}),
		"SslGetCurrentCipherId": binding.Func2(func(c call, h handle, id sizePtr) result {
			id.Set(int32(c.connection(h).State.CipherSuite))
			return success
		}),
		"SslGet0AlpnSelected": binding.Proc3(func(c call, h handle, name mem.Ptr[text], size sizePtr) {
			protocol := c.connection(h).State.NegotiatedProtocol
			name.Set(c.lasting(protocol))
			size.Set(int32(len(protocol)))
		}),
		"SslGetPeerCertificate": binding.Func1(func(c call, h handle) handle {
			state := &c.connection(h).State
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
			for i, peer := range conn.State.PeerCertificates {
				if i > 0 || !conn.IsServer {
					chain.certificates = append(chain.certificates, parsePeer(peer))
				}
			}
			return c.lend(h, chain)
		}),
		"SslGetClientCAList":         binding.Func1(func(_ call, h handle) handle { return h }),
		"GetX509NameStackFieldCount": binding.Func1(func(c call, h handle) int32 { return int32(len(c.connection(h).PeerAuthorities)) }),
		"GetX509NameStackField": binding.Func2(func(c call, h handle, index int32) handle {
			return c.lend(h, &c.connection(h).PeerAuthorities[index])
		}),
	}
}

// parsePeer throws, since no certificate at all would be less suspect than one that cannot be read.
func parsePeer(peer *x509.Certificate) certificate {
	parsed, err := pki.ParseCertificate(peer.Raw)
	if err != nil {
		panic(vm.Failf(contract.CryptographicException, "The remote certificate is invalid: %v.", err))
	}
	return parsed
}
