package vitro

import (
	"context"
	"io"
)

// The methods here look inside a runtime of this process. For one with [Config.Isolated], their errors match [errors.ErrUnsupported].
// A context that ends gives up waiting for the answer, and does the runtime no harm.

// WriteStacks writes what "vitro stacks" shows: each thread, each async method that waits, who holds and who wants each lock, and
// any deadlock. The runtime stands still for a pass over its heap, and none of its code is run.
func (rt *Runtime) WriteStacks(ctx context.Context, w io.Writer) error {
	return rt.writeReport(ctx, w, stacksReport)
}

// WriteHeap writes what "vitro heap" shows: the live objects by type, what each type and root retains, and the paths from the roots
// to the biggest. It makes a full collection, and the runtime stands still until it is done.
func (rt *Runtime) WriteHeap(ctx context.Context, w io.Writer) error {
	return rt.writeReport(ctx, w, heapReport)
}

// WriteHeapProfile is [Runtime.WriteHeap] for "go tool pprof", whose flag -base compares two.
func (rt *Runtime) WriteHeapProfile(ctx context.Context, w io.Writer) error {
	return rt.writeReport(ctx, w, heapProfile)
}

// Expose lets the user of this process ask about the runtime from outside, with "vitro top", "vitro stacks" and "vitro heap", until
// hide is called or the runtime ends. If a process exposes several, their flag --runtime picks one by its name.
func (rt *Runtime) Expose(name string) (hide func(), err error) { return rt.expose(name) }

type reportKind int

const (
	stacksReport reportKind = iota
	heapReport
	heapProfile
)
