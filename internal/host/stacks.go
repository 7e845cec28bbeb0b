package host

import (
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// stackSizes follows the system's limit, as the main thread and those of the C library do, and .NET's setting for the others.
func (h *Host) stackSizes(process *platform.Process) vm.StackSizes {
	sizes := vm.StackSizes{Main: linux.Limit(linux.StackSize)}
	if sizes.Main != linux.Unlimited {
		sizes.Others = sizes.Main
	}
	if size := h.configuredStackSize(process); size > 0 {
		sizes.Others = size
	}
	return sizes
}

// configuredStackSize is zero if there is no setting. As .NET does, it ignores one that is no number.
func (h *Host) configuredStackSize(process *platform.Process) int {
	const sizeBits = 32
	for _, prefix := range []string{"DOTNET_", "COMPlus_"} {
		text, _ := process.Environment.Lookup(prefix + "Thread_DefaultStackSize")
		if size, err := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, sizeBits); err == nil {
			return int(size)
		}
	}
	for _, p := range h.properties {
		if p.Name == "System.Threading.DefaultStackSize" {
			if size, err := strconv.ParseUint(p.Value, 0, sizeBits); err == nil {
				return int(size)
			}
		}
	}
	return 0
}
