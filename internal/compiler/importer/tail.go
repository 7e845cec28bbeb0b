package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// isImplicitTail reports whether a call is treated as if it had the tail prefix. .NET optimizes a DynamicMethod at once, so
// compiled expressions can count on recursing in constant stack. They recurse through delegates and each other; other
// calls are better inlined.
func (t *translator) isImplicitTail(callee *types.Method) bool {
	return t.method.IsDynamic() && (callee.IsDynamic() || callee.Owner().IsDelegate() && callee.Name() == "Invoke") &&
		t.IsUserCode == nil && t.returnsAt(t.next) && !t.mayBeReferredTo()
}

// returnsAt reports whether the code at an offset only goes on to return.
func (t *translator) returnsAt(offset int) bool {
	const mostSteps = 64
	for range mostSteps {
		in, err := il.Decode(t.body.Code, offset)
		switch {
		case err != nil:
			return false
		case in.Op == il.Nop:
			offset = in.Next
		case in.Expand().Op == il.Br:
			offset = in.Target()
		default:
			return in.Op == il.Ret
		}
	}
	return false
}

// mayBeReferredTo reports whether a callee might need the method's frame, for an address in it or for what it pins.
func (t *translator) mayBeReferredTo() bool {
	if t.exposesFrame == nil {
		t.exposesFrame = new(exposesFrame(t.body))
	}
	return *t.exposesFrame
}

func exposesFrame(body *types.Body) bool {
	for in, err := il.Decode(body.Code, 0); err == nil; in, err = il.Decode(body.Code, in.Next) {
		op := in.Expand().Op
		if op == il.Ldloca || op == il.Ldarga || op == il.Localloc {
			return true
		}
	}
	return slices.ContainsFunc(body.Variables, func(v types.Variable) bool { return v.Pinned })
}
