package importer

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/types"
)

// checkAccess makes the code throw here if it has no right to a member. As on .NET, the rest of the method still runs, and
// the code that the runtime or a DynamicMethod supplies may use anything.
func (t *translator) checkAccess(member types.Member) {
	if t.method.Assembly().IsFramework() || t.method.HasGivenBody() || t.method.Accessor().Sees(member) {
		return
	}
	kind, thrower := ir.SymType, "ThrowClassAccessExceptionInternal"
	switch member.(type) {
	case *types.Method:
		kind, thrower = ir.SymMethodHandle, "ThrowMethodAccessExceptionInternal"
	case *types.Field:
		kind, thrower = ir.SymFieldHandle, "ThrowFieldAccessExceptionInternal"
	}
	t.pushValue(t.f.Symbol(ir.Ptr, ir.SymMethodHandle, t.method))
	t.pushValue(t.f.Symbol(ir.Ptr, kind, member))
	t.callUntailed(t.u.CoreType("Internal.Runtime.CompilerHelpers.ThrowHelpers").MethodNamed(thrower, 2))
}
