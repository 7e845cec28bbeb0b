package qcall

import (
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Caller returns the method that a StackCrawlMark asks for: the one that holds the mark, its caller, or the next.
func Caller(t *vm.Thread, mark mem.Addr) *types.Method {
	skipped := mem.Load[int32](mark)
	// The holder is never inlined, so it is the last of the methods that share the mark's frame.
	var holder vm.Frame
	for frame := range t.Frames() {
		switch {
		case holder.Top < mark || frame.Top == holder.Top:
			holder = frame
		case skipped == 0:
			return holder.Method
		case isReflectionPlumbing(frame.Method):
		case skipped == 1:
			return frame.Method
		default:
			skipped--
		}
	}
	return nil
}

func isReflectionPlumbing(m *types.Method) bool {
	owner := m.Owner()
	return strings.HasPrefix(m.Name(), "InvokeStub_") && m.IsDynamic() || owner.Is(contract.RuntimeMethodHandle) ||
		owner.Assembly().IsCoreLib() && owner.Namespace() == "System.Reflection" && strings.Contains(m.Name(), "Invoke")
}
