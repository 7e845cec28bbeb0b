package cryptography

import (
	"crypto/x509"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/channel"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A connection is the state behind an SslStream.
type connection struct {
	channel.Channel
	callbacks tlsCallbacks
	// state is the class library's, for its callbacks.
	state mem.Addr
	// isShuttingDown says that the program asked for it. Merely disposing of a stream sends nothing.
	isShuttingDown bool
}

func (c call) connection(h handle) *connection { return get[*connection](c, h) }

// A tlsError is an SslErrorCode.
type tlsError int32

const protocolError tlsError = 1

// report returns 1 for a step that is done, and otherwise leaves the reason.
func (c call) report(code mem.Ptr[tlsError], status channel.Status, err error) int32 {
	c.check(err)
	code.Set([...]tlsError{channel.NeedsInput: 2, channel.NeedsIdentity: 4, channel.Ended: 6, channel.Failed: protocolError}[status])
	if status != channel.Done {
		return -1
	}
	return 1
}

func tlsConnectionFunctions() table {
	return table{
		"SslCreate": binding.Func1(func(c call, h handle) handle {
			context := c.tlsContext(h)
			return c.hold(&connection{Channel: channel.Channel{Settings: context.Settings}, callbacks: context.callbacks})
		}),
		"SslDestroy": destroyer(),
		"SslSetBio": binding.Proc3(func(c call, h, in, out handle) {
			c.connection(h).In, c.connection(h).Out = &get[*stream](c, in).Queue, &get[*stream](c, out).Queue
			for _, adopted := range []handle{in, out} {
				c.lend(h, get[*stream](c, adopted))
				c.release(adopted)
			}
		}),
		"SslSetAcceptState":        binding.Proc1(func(c call, h handle) { c.connection(h).IsServer = true }),
		"SslSetConnectState":       binding.Proc1(func(c call, h handle) { c.connection(h).IsServer = false }),
		"SslSetVerifyPeer":         binding.Proc1(func(c call, h handle) { c.connection(h).WantsPeerIdentity = true }),
		"SslSetClientCertCallback": binding.Proc2(func(c call, h handle, isOn result) { c.connection(h).PicksIdentity = isOn != 0 }),
		"SslSetQuietShutdown":      binding.Proc2(func(c call, h handle, isQuiet result) { c.connection(h).isShuttingDown = isQuiet == 0 }),
		// Go does not offer it, so a server that wants a certificate later is told by its own library that it cannot ask.
		"SslSetPostHandshakeAuth": binding.Proc2(func(call, handle, result) {}),
		"SslGetData":              binding.Func1(func(c call, h handle) mem.Addr { return c.connection(h).state }),
		"SslSetData": binding.Func2(func(c call, h handle, state mem.Addr) result {
			c.connection(h).state = state
			return success
		}),
		"SslSetTlsExtHostName": binding.Func2(func(c call, h handle, name text) result {
			c.connection(h).ServerName = name.String()
			return success
		}),
		"SslSetAlpnProtos": binding.Func3(func(c call, h handle, list buffer, size int32) int32 {
			conn := c.connection(h)
			for rest := list.Slice(size); len(rest) > 0; rest = rest[1+int(rest[0]):] {
				conn.Protocols = append(conn.Protocols, string(rest[1:1+int(rest[0])]))
			}
			return 0
		}),
		"SslAddClientCAs": binding.Func3(func(c call, h handle, list mem.Ptr[handle], count int32) result {
			pool := x509.NewCertPool()
			for _, authority := range list.Slice(count) {
				pool.AddCert(&x509.Certificate{Raw: c.certificate(authority).Raw, RawSubject: c.certificate(authority).Subject.Raw})
			}
			c.connection(h).Authorities = pool
			return success
		}),
		"SslStapleOcsp": binding.Proc3(func(c call, h handle, response buffer, size int32) {
			c.connection(h).Identity.OCSPStaple = slices.Clone(response.Slice(size))
		}),

		"SslDoHandshake": binding.Func2(handshake),
		"IsSslStateOK":   binding.Func1(func(c call, h handle) result { return platform.BoolOf(!c.connection(h).IsHandshaking()) }),
		"IsSslRenegotiatePending": binding.Func1(func(c call, h handle) result {
			conn := c.connection(h)
			return platform.BoolOf(conn.State.HandshakeComplete && conn.IsHandshaking())
		}),
		"SslRenegotiate": binding.Func2(func(call, handle, mem.Ptr[tlsError]) int32 {
			panic(vm.Unsupported("SslStream.NegotiateClientCertificateAsync"))
		}),
		"SslRead": binding.Func4(func(c call, h handle, to buffer, room int32, code mem.Ptr[tlsError]) int32 {
			size, status, err := c.connection(h).Read(to.Slice(room))
			return c.report(code, status, err) * int32(max(size, 1))
		}),
		"SslWrite": binding.Func4(func(c call, h handle, data buffer, size int32, code mem.Ptr[tlsError]) int32 {
			if err := c.connection(h).Write(data.Slice(size)); err != nil {
				return c.report(code, channel.Failed, err)
			}
			return c.report(code, channel.Done, nil) * size
		}),
		"SslShutdown": binding.Func1(func(c call, h handle) int32 {
			if conn := c.connection(h); conn.isShuttingDown && c.check(conn.Shutdown()) != success {
				return -1
			}
			return 1
		}),
		"SslGetError": binding.Func2(func(call, handle, int32) tlsError { return protocolError }),
	}
}

func handshake(c call, h handle, code mem.Ptr[tlsError]) int32 {
	for conn := c.connection(h); ; {
		var status channel.Status
		var err error
		c.Thread.Block(func() { status, err = conn.Handshake() })
		for line := range strings.Lines(string(conn.KeyLog.Next(conn.KeyLog.Len()))) {
			c.Thread.Call(c.Thread.Runtime.MethodAt(conn.callbacks.logKey), mem.Addr(h), c.scratchCopy([]byte(strings.TrimSpace(line)+"\x00")))
		}
		if status != channel.NeedsProtocol {
			return c.report(code, status, err)
		}
		conn.Protocol = c.pickProtocol(h, conn)
	}
}

func (c call) scratchCopy(data []byte) mem.Addr {
	copied := c.Thread.Stack.Scratch(len(data))
	copy(copied.Bytes(len(data)), data)
	return copied
}

// pickProtocol asks the class library, which answers with a part of the list.
func (c call) pickProtocol(h handle, conn *connection) string {
	var list []byte
	for _, name := range conn.PeerProtocols {
		list = append(append(list, byte(len(name))), name...)
	}
	// The list is the peer's, and may be too long for the stack.
	offered := c.Thread.Memory.Malloc(len(list))
	choice := c.Thread.Stack.Scratch(mem.WordSize)
	size := c.Thread.Stack.Scratch(1)
	defer c.Thread.Memory.Free(offered)
	copy(offered.Bytes(len(list)), list)
	c.Thread.Call(c.Thread.Runtime.MethodAt(conn.callbacks.pickProtocol), mem.Addr(h), choice, size, offered, mem.Addr(len(list)), 0)
	return string(choice.Word().Bytes(int(mem.Load[byte](size))))
}
