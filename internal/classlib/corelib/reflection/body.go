package reflection

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// methodBody makes a RuntimeMethodBody for a method that has IL of its own.
func (c call) methodBody(handle vm.MethodHandle, _ qcall.Type, result qcall.Slot) {
	m := c.handles.MethodFor(handle)
	if !m.HasBody() || m.HasGivenBody() {
		return
	}
	body := m.Body()
	o := c.objects.New(c.thread.Types.CoreType(contract.RuntimeMethodBody))
	result.Set(c.objects, o)
	c.setInt(o, contract.MethodBodyLocalSignatureMetadataToken, int(body.Locals))
	c.setInt(o, contract.MethodBodyMaxStackSize, body.MaxStack)
	mem.Store(c.objects.Field(o, contract.MethodBodyInitLocals), body.InitLocals)
	c.objects.Set(o, contract.MethodBodyIL, vm.VectorOf(c.thread, c.thread.Types.Core.UInt8, body.Code))
	c.objects.Set(o, contract.MethodBodyExceptionHandlingClauses, c.clauseObjects(o, body.Clauses))
	c.objects.Set(o, contract.MethodBodyLocalVariables, c.variableObjects(body.Variables))
}

func (c call) setInt(o vm.Object, field contract.Field, value int) {
	mem.Store(c.objects.Field(o, field), int32(value))
}

func (c call) clauseObjects(body vm.Object, clauses []il.Clause) vm.Object {
	class := c.thread.Types.CoreType(contract.RuntimeExceptionHandlingClause)
	return vm.MapToVector(c.thread, class, clauses, func(clause il.Clause) vm.Object {
		o := c.objects.New(class)
		c.objects.Set(o, contract.ClauseMethodBody, body)
		c.setInt(o, contract.ClauseFlags, int(clause.Kind))
		c.setInt(o, contract.ClauseTryOffset, clause.Try.Start)
		c.setInt(o, contract.ClauseTryLength, clause.Try.End-clause.Try.Start)
		c.setInt(o, contract.ClauseHandlerOffset, clause.Handler.Start)
		c.setInt(o, contract.ClauseHandlerLength, clause.Handler.End-clause.Handler.Start)
		c.setInt(o, contract.ClauseCatchMetadataToken, int(clause.Class))
		c.setInt(o, contract.ClauseFilterOffset, clause.FilterStart)
		return o
	})
}

func (c call) variableObjects(variables []types.Variable) vm.Object {
	class := c.thread.Types.CoreType(contract.RuntimeLocalVariableInfo)
	array := c.objects.NewVector(class, len(variables))
	for i, variable := range variables {
		o := c.objects.New(class)
		c.objects.Set(o, contract.LocalVariableType, c.handles.TypeObject(variable.Type))
		mem.Store(c.objects.Field(o, contract.LocalVariableIsPinned), variable.Pinned)
		c.setInt(o, contract.LocalVariableLocalIndex, i)
		c.objects.StoreElement(array, i, o)
	}
	return array
}
