//go:build !amd64

package glibc

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
)

// There is no assembly for this processor, so Load gives no library to call these for.
const isAvailable = false

func call(_ mem.Addr, _, _, _, _ mem.Word) mem.Word { panic(errors.ErrUnsupported) }
func runLinker(_, _ mem.Addr)                       { panic(errors.ErrUnsupported) }
func controlBlock() mem.Addr                        { panic(errors.ErrUnsupported) }
func goroutine() mem.Word                           { panic(errors.ErrUnsupported) }

// IsPoolBlock is true, since C allocates none.
func IsPoolBlock(mem.Addr) bool { return true }
