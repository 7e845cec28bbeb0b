package importer

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// checkAccess makes the code throw here if it has no right to a member. As on .NET, the rest of the method still runs, and
// the code that the runtime or a DynamicMethod supplies may use anything. A type that breaks a constraint fails the method.
func (t *translator) checkAccess(member types.Member) {
	if t.method.Assembly().IsFramework() || t.method.HasGivenBody() {
		return
	}
	var named *types.Type
	var kind ir.SymbolKind
	var thrower string
	switch member := member.(type) {
	case *types.Type:
		named = member
		kind = ir.SymType
		thrower = "ThrowClassAccessExceptionInternal"
	case *types.Method:
		named = member.Owner()
		kind = ir.SymMethodHandle
		thrower = "ThrowMethodAccessExceptionInternal"
	case *types.Field:
		named = member.Owner()
		kind = ir.SymFieldHandle
		thrower = "ThrowFieldAccessExceptionInternal"
	}
	named.CheckConstraintsWithin()
	if t.method.Accessor().Sees(member) {
		return
	}
	t.pushValue(t.f.Symbol(ir.Ptr, ir.SymMethodHandle, t.method))
	t.pushValue(t.f.Symbol(ir.Ptr, kind, member))
	t.callUntailed(t.u.CoreType("Internal.Runtime.CompilerHelpers.ThrowHelpers").MethodNamed(thrower, 2))
}
