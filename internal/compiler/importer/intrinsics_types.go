package importer

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// isQuestionOfType reports whether a Go function takes only a type, as a handle or an object that never moves, and always
// gives the same word for it. These are the ones that programs ask often.
func isQuestionOfType(m *types.Method) bool {
	name := m.Owner().Name() + "::" + m.Name()
	if imported, ok := m.Import(); ok {
		name = imported.Entry
	}
	switch name {
	case "TypeHandle_GetCorElementType", "RuntimeTypeHandle::ContainsGenericVariables", "RuntimeTypeHandle::IsGenericVariable",
		"RuntimeTypeHandle::GetAttributes", "RuntimeTypeHandle::GetArrayRank", "RuntimeTypeHandle::GetElementTypeHandle",
		"MethodTable::GetNumInstanceFieldBytes", "MethodTable::GetPrimitiveCorElementType", "MethodTable::InstantiationArg0",
		"Delegate::GetInvokeMethod", "Delegate::GetMulticastInvoke":
		return m.Assembly().IsCoreLib()
	}
	return false
}

// recallAnswer writes the body of such a method, which calls Go only once for each type.
func (t *translator) recallAnswer(key *ir.Value) {
	answer := t.about(ir.OpLookup, ir.I64, ir.SymAnswers, t.method, key)
	answer.Flags = ir.Exact
	temp := t.temp(t.shape(t.core.Int64))
	if mem := t.proto.result.parts[0].mem; mem.IsWord() {
		t.storeScalar(ir.I64, temp, answer)
	} else {
		t.storeScalar(mem, temp, t.narrow(answer))
	}
	t.push(t.view(t.proto.result, temp))
	t.leaveMethod()
}
