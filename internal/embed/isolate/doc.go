// Package isolate runs a runtime in a sandbox, behind the interfaces of package bridge.
//
// The *host* is the process that asks, and trusts nothing that it is sent. The *guest* is a copy of the same executable, which this
// package takes over as it is initialized. It has an ordinary runtime, and serves calls with package bridge.
//
// Both sides share the protocol: protocol.go has the requests, peer.go makes and serves them, and tables.go numbers what one side keeps
// for the other. values.go, types.go and errors.go are the contents. streams.go and cursors.go carry what is not copied.
//
// The files named host_ are all that must be right for the host to be safe, with the shared ones and packages wire and sandbox.
// Those named guest_ run in the sandbox, where a hostile program can replace them. docs/design/sandbox.md gives the reasons.
package isolate
