package importer

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// members resolves the tokens in a method, and checks that the method may use what they name.
type members struct {
	im    *Importer
	unit  *unit
	b     *irgen.Builder
	il    *reader
	calls *caller
}

func (ms *members) method(in il.Instruction) *types.Method {
	m := operandOf[*types.Method](ms.il, in.Token())
	if !ms.unit.method.Assembly().IsCoreLib() {
		m.CheckConstraints()
		ms.checkAccess(m)
	}
	return m
}

func (ms *members) field(in il.Instruction) *types.Field {
	f := operandOf[*types.Field](ms.il, in.Token())
	ms.checkAccess(f)
	return f
}

// checkAccess makes the code throw here if it has no right to a member. As on .NET, the rest of the method still runs, and
// the code that the runtime or a DynamicMethod supplies may use anything. A type that breaks a constraint fails the method.
func (ms *members) checkAccess(member types.Member) {
	if ms.unit.method.Assembly().IsFramework() || ms.unit.method.HasGivenBody() {
		return
	}
	var named *types.Type
	var kind ir.SymbolKind
	var thrower contract.Method
	switch member := member.(type) {
	case *types.Type:
		named = member
		kind = ir.SymType
		thrower = contract.ThrowClassAccessException
	case *types.Method:
		named = member.Owner()
		kind = ir.SymMethodHandle
		thrower = contract.ThrowMethodAccessException
	case *types.Field:
		named = member.Owner()
		kind = ir.SymFieldHandle
		thrower = contract.ThrowFieldAccessException
	}
	named.CheckConstraintsWithin()
	if ms.unit.method.Accessor().Sees(member) {
		return
	}
	user := irgen.Scalar(ms.b.F.Symbol(ir.Ptr, ir.SymMethodHandle, ms.unit.method))
	used := irgen.Scalar(ms.b.F.Symbol(ir.Ptr, kind, member))
	ms.calls.CallMethod(ms.im.u.CoreMethod(thrower), user, used)
}

// IsUsedAtOnce reports whether the next instruction is done with the top of the stack before it writes anything else.
func (ms *members) IsUsedAtOnce() bool {
	switch next := ms.il.peek(ms.il.next); next.Op {
	case il.Stloc, il.Starg, il.Stfld, il.Stobj, il.Stelem, il.Ldfld, il.Ret, il.Pop:
		return true
	case il.Call, il.Callvirt:
		return len(ms.im.callee(ms.method(next)).Params) > 0
	}
	return false
}
