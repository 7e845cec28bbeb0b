// Package bridge makes calls between a Go program and a runtime that it embeds. The root package is its public face.
//
// Everything that touches the runtime happens in a [session], on a borrowed thread: even a type's name lies in memory
// that Close unmaps. So nothing that leaves a session may point into the runtime.
//
// A call into .NET finds what its name means (names.go, member.go), lays out a frame (method.go, passing.go) and runs
// (invoke.go). function.go and plain.go wrap that in Go functions. watch.go, grace.go and cancel.go make it obey its context.
//
// A call out of .NET is a callback (callback.go, imports.go), whose arguments receivers.go copies. reentry.go lets the Go function
// call back on the same thread. objects.go keeps managed objects alive for Go, and govalues.go Go's values for managed code,
// whose weight goheap.go watches.
//
// What is not copied has an adapter. Go's values go in as objects of a [goClass] (interfaces.go, streams_in.go, sequences_in.go),
// and managed ones come out as Go values that make calls (streams_out.go, sequences_out.go). lease.go takes the former back from
// a call that was cancelled. scope.go loads what can be unloaded.
//
// In a sandbox, Go's values are those of another process, for which a [Lender] stands (lender.go).
//
// Only api.go, shared.go and value.go are built for every system. On others than Linux, unsupported.go stands in for the rest.
package bridge
