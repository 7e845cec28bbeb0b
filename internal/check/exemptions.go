package check

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/vm"
)

// An exemption lets some of the class library do what would be a finding. It also covers what that code calls, as far as
// the user's code.
type exemption struct {
	kind Kind
	// class is the start of a full name.
	class  string
	reason string
}

var exemptions = []exemption{
	{UseAfterFree, "System.Buffers.SharedArrayPool`1", "a pool clears an array after it has taken it back"},
	{UseAfterFree, "System.Buffers.ConfigurableArrayPool`1", "likewise"},
	{UninitializedRead, "System.Runtime.Intrinsics.", "without the hardware, an operation on a lane may branch, though the lane is later dropped"},
	{UninitializedRead, "System.Numerics.Vector", "likewise"},
}

// searchingClasses may read an aligned word that runs past the end of what they search.
var searchingClasses = []string{"SpanHelpers", "String", "Marvin"}

func (c *Checker) isExempt(kind Kind, frames []vm.Frame) bool {
	for _, f := range frames {
		if c.IsUserCode(f.Method) {
			break
		}
		if !f.Method.IsDynamic() && slices.ContainsFunc(exemptions, func(e exemption) bool {
			return e.kind == kind && strings.HasPrefix(f.Method.Owner().Definition().FullName(), e.class)
		}) {
			return true
		}
	}
	return false
}
