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
	channel   channel.Channel
	callbacks tlsCallbacks
	// state is the class library's, for its callbacks.
	state mem.Addr
	// isShuttingDown says that the program asked for it. Merely disposing of a stream sends nothing.
	isShuttingDown bool
}

func (c call) connection(h handle) *connection { return get[*connection](c, h) }

func (c call) channel(h handle) *channel.Channel { return &c.connection(h).channel }

func (conn *connection) Size() int { return conn.channel.Size() }

func (conn *connection) Close() { conn.channel.Close() }

// A tlsError is an SslErrorCode.
type tlsError int32

const (
	protocolError    tlsError = 1
	wantsRead        tlsError = 2
	wantsCertificate tlsError = 4
	closedByPeer     tlsError = 6
)

var tlsErrors = [...]tlsError{
	channel.NeedsInput:    wantsRead,
	channel.NeedsIdentity: wantsCertificate,
	channel.Ended:         closedByPeer,
	channel.Failed:        protocolError,
}

// report returns 1 for a step that is done. For any other it returns -1, and leaves the reason in code.
func (c call) report(code mem.Ptr[tlsError], status channel.Status, err error) int32 {
	c.check(err)
	code.Set(tlsErrors[status])
	if status != channel.Done {
		return -1
	}
	return 1
}

func tlsConnectionFunctions() table {
	return table{
		"SslCreate": binding.Func1(func(c call, h handle) handle {
			context := c.tlsContext(h)
			return c.hold(&connection{channel: channel.Channel{Settings: context.settings}, callbacks: context.callbacks})
		}),
		"SslDestroy":               destroyer(),
		"SslSetBio":                binding.Proc3(setStreams),
		"SslSetAcceptState":        binding.Proc1(func(c call, h handle) { c.channel(h).IsServer = true }),
		"SslSetConnectState":       binding.Proc1(func(c call, h handle) { c.channel(h).IsServer = false }),
		"SslSetVerifyPeer":         binding.Proc1(func(c call, h handle) { c.channel(h).WantsPeerIdentity = true }),
		"SslSetClientCertCallback": binding.Proc2(func(c call, h handle, isOn result) { c.channel(h).PicksIdentity = isOn != 0 }),
		"SslSetQuietShutdown":      binding.Proc2(func(c call, h handle, isQuiet result) { c.connection(h).isShuttingDown = isQuiet == 0 }),
		// Go does not offer it, so a server that wants a certificate later is told by its own library that it cannot ask.
		"SslSetPostHandshakeAuth": binding.Proc2(func(call, handle, result) {}),
		"SslGetData":              binding.Func1(func(c call, h handle) mem.Addr { return c.connection(h).state }),
		"SslSetData": binding.Func2(func(c call, h handle, state mem.Addr) result {
			c.connection(h).state = state
			return success
		}),
		"SslSetTlsExtHostName": binding.Func2(func(c call, h handle, name text) result {
			c.channel(h).ServerName = name.String()
			return success
		}),
		"SslSetAlpnProtos": binding.Func3(offerProtocols),
		"SslAddClientCAs":  binding.Func3(setAuthorities),
		"SslStapleOcsp": binding.Proc3(func(c call, h handle, response buffer, size int32) {
			c.channel(h).Identity.OCSPStaple = slices.Clone(response.Slice(size))
		}),

		"SslDoHandshake": binding.Func2(handshake),
		"IsSslStateOK":   binding.Func1(func(c call, h handle) result { return platform.BoolOf(!c.channel(h).IsHandshaking()) }),
		"IsSslRenegotiatePending": binding.Func1(func(c call, h handle) result {
			conn := c.connection(h)
			return platform.BoolOf(conn.channel.State.HandshakeComplete && conn.channel.IsHandshaking())
		}),
		"SslRenegotiate": binding.Func2(func(call, handle, mem.Ptr[tlsError]) int32 {
			panic(vm.Unsupported("SslStream.NegotiateClientCertificateAsync"))
		}),
		"SslRead": binding.Func4(func(c call, h handle, to buffer, room int32, code mem.Ptr[tlsError]) int32 {
			size, status, err := c.channel(h).Read(to.Slice(room))
			return c.report(code, status, err) * int32(max(size, 1))
		}),
		"SslWrite": binding.Func4(func(c call, h handle, data buffer, size int32, code mem.Ptr[tlsError]) int32 {
			if err := c.channel(h).Write(data.Slice(size)); err != nil {
				return c.report(code, channel.Failed, err)
			}
			return c.report(code, channel.Done, nil) * size
		}),
		"SslShutdown": binding.Func1(func(c call, h handle) int32 {
			conn := c.connection(h)
			if !conn.isShuttingDown {
				return 1
			}
			if err := conn.channel.Shutdown(); err != nil {
				c.check(err)
				return -1
			}
			return 1
		}),
		"SslGetError": binding.Func2(func(call, handle, int32) tlsError { return protocolError }),
	}
}

// handshake goes on until it is over, or needs what only the caller can supply.
func handshake(c call, h handle, code mem.Ptr[tlsError]) int32 {
	conn := c.connection(h)
	for {
		var status channel.Status
		var err error
		c.thread.Block(func() { status, err = conn.channel.Handshake() })
		c.logKeys(h, conn)
		if status != channel.NeedsProtocol {
			return c.report(code, status, err)
		}
		conn.channel.Protocol = c.pickProtocol(h, conn)
	}
}

// logKeys passes the lines that the handshake has logged to the class library.
func (c call) logKeys(h handle, conn *connection) {
	lines := conn.channel.KeyLog.String()
	conn.channel.KeyLog.Reset()
	for line := range strings.Lines(lines) {
		terminated := []byte(strings.TrimSpace(line) + "\x00")
		c.callBack(conn.callbacks.logKey, mem.Word(h), c.scratchCopy(terminated).Word())
	}
}

func (c call) scratchCopy(data []byte) mem.Addr {
	copied := c.thread.Stack.Scratch(mem.Len(data))
	mem.Put(copied, data)
	return copied
}

// pickProtocol asks the class library, which answers with a part of the list.
func (c call) pickProtocol(h handle, conn *connection) string {
	var list []byte
	for _, name := range conn.channel.PeerProtocols {
		list = append(list, byte(len(name)))
		list = append(list, name...)
	}
	// The list is the peer's, and may be too long for the stack.
	offered := c.thread.Memory.Malloc(mem.Len(list))
	choice := c.thread.Stack.Scratch(mem.WordSize)
	size := c.thread.Stack.Scratch(1)
	defer c.thread.Memory.Free(offered)
	mem.Put(offered, list)
	c.callBack(conn.callbacks.pickProtocol, mem.Word(h), choice.Word(), size.Word(), offered.Word(), mem.Word(len(list)), 0)
	return string(choice.LoadAddr().Bytes(mem.Size(mem.Load[byte](size))))
}

// setStreams takes over managed code's references to both streams.
func setStreams(c call, h, in, out handle) {
	c.channel(h).In = &c.stream(in).queue
	c.channel(h).Out = &c.stream(out).queue
	for _, each := range []handle{in, out} {
		c.lend(h, c.stream(each))
		c.release(each)
	}
}

// offerProtocols reads a list in which each name follows its length.
func offerProtocols(c call, h handle, list buffer, size int32) int32 {
	settings := &c.channel(h).Settings
	rest := list.Slice(size)
	for len(rest) > 0 {
		end := 1 + int(rest[0])
		settings.Protocols = append(settings.Protocols, string(rest[1:end]))
		rest = rest[end:]
	}
	return 0
}

func setAuthorities(c call, h handle, list mem.Ptr[handle], count int32) result {
	pool := x509.NewCertPool()
	for _, authority := range list.Slice(count) {
		pool.AddCert(&x509.Certificate{Raw: c.certificate(authority).Raw, RawSubject: c.certificate(authority).Subject.Raw})
	}
	c.channel(h).Authorities = pool
	return success
}
