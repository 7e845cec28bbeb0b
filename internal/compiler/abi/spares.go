package abi

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
)

// SpareKinds is how many kinds of handle a thread keeps spares of. They are the four of GCHandleType.
const SpareKinds = 4

// SpareHandles is a stack of a thread's handles of one kind, which are null. The next collection will look at them, so generated
// code may give one a target with a plain store. Each collection takes back those that are left.
type SpareHandles struct {
	Count   int
	Handles [15]mem.Addr
}

// The layout of SpareHandles. The handle on top lies Count words after its start.
const (
	SpareHandlesCount = mem.Offset(unsafe.Offsetof(SpareHandles{}.Count))
	SpareHandlesSize  = mem.Size(unsafe.Sizeof(SpareHandles{}))
)
