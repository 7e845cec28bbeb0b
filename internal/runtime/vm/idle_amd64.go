//go:build !race

package vm

import "unsafe"

// setIdle is a plain store, which x86 orders after all earlier ones. An atomic one would add a sixth to a short call.
func (t *Thread) setIdle() { *(*threadState)(unsafe.Pointer(&t.state)) = idle }
