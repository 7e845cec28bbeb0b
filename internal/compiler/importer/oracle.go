package importer

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// The optimizer knows no types. It asks the importer what they imply for a value.

// ExactType returns the type of the object that a value refers to unless it is null, or nil if that is not known.
func (im *Importer) ExactType(v *ir.Value) *types.Type {
	var declared *types.Type
	switch v.Op {
	case ir.OpAlloc, ir.OpAllocArray:
		return v.Sym.Entity.(*types.Type)
	case ir.OpSymbol:
		switch v.Sym.Kind {
		case ir.SymString:
			return im.core.String
		case ir.SymTypeObject:
			return im.core.RuntimeType
		}
	case ir.OpLoad, ir.OpParam, ir.OpResult:
		if v.Sym.Kind == ir.SymType {
			return v.Sym.Entity.(*types.Type)
		}
		f, ok := v.Field.(*types.Field)
		if !ok || v.Type != ir.Ref || !im.options.Optimize || !f.Type().IsReference() {
			return nil
		}
		if f.IsStatic() && im.isFrozen(f) {
			return im.options.Facts.StaticClass(f)
		}
		declared = f.Type()
	}
	if declared != nil && declared.Kind() == types.Class && declared.IsExact() {
		return declared
	}
	return nil
}

// noteClass keeps the declared class of a parameter or result, if no other can stand for it.
func (im *Importer) noteClass(v *ir.Value, class *types.Type) {
	if im.options.Optimize && class.Kind() == types.Class && class.IsExact() {
		v.Sym = ir.Symbol{Kind: ir.SymType, Entity: class}
	}
}

// Refine uses what is known of types to simplify a value. It returns a replacement, v itself if it changed or removed
// it, or nil.
func (im *Importer) Refine(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpLoad:
		return im.refineLoad(v)
	case ir.OpIsInstance, ir.OpCheckCast, ir.OpCheckUnbox:
		return im.refineCast(v)
	case ir.OpCheckStore:
		return im.refineStore(v)
	case ir.OpLookup:
		return im.refineLookup(v)
	}
	return nil
}

// refineLookup gives the function pointer of a virtual method, for an object whose class is known.
func (im *Importer) refineLookup(v *ir.Value) *ir.Value {
	if v.Sym.Kind != ir.SymVirtualFunction {
		return nil
	}
	target := dispatchOn(im.ExactType(v.Args[0]), v.Sym.Entity.(*types.Method))
	if target == nil || target.Context().IsCollectible() {
		return nil
	}
	return im.f.Symbol(ir.Ptr, ir.SymFunction, calltarget.Boxed(target))
}

func (im *Importer) refineLoad(v *ir.Value) *ir.Value {
	base := v.Args[0]
	switch {
	case v.Int == 0 && v.Mem == ir.Ptr && v.Flags.Has(ir.Invariant) && !v.Flags.Has(ir.MayFault):
		if class := im.ExactType(base); class != nil {
			return im.f.Symbol(ir.Ptr, ir.SymType, class)
		}
	case base.Op != ir.OpSymbol || !v.Flags.Has(ir.Invariant):
	case base.Sym.Kind == ir.SymString && v.Int == int64(abi.LengthOffset):
		return im.f.Const(ir.I32, int64(len(base.Sym.Entity.(types.Literal))/2))
	case base.Sym.Kind == ir.SymType && v.Int == int64(abi.MTElementType) && base.Sym.Entity.(*types.Type).IsArray():
		return im.f.Symbol(ir.Ptr, ir.SymType, base.Sym.Entity.(*types.Type).Elem())
	}
	return nil
}

func (im *Importer) refineCast(v *ir.Value) *ir.Value {
	object, wanted := v.Args[0], v.Sym.Entity.(*types.Type)
	class := im.ExactType(object)
	switch {
	case class == nil || class.IsDynamicallyCastable():
		return nil
	case v.Op == ir.OpIsInstance && !class.CastsTo(wanted):
		return im.f.BoolConst(false)
	case v.Op == ir.OpIsInstance:
		v.Become(ir.OpCompare, object, im.f.Const(ir.Ref, 0))
		v.Cond = ir.Ne
	case class == wanted, v.Op == ir.OpCheckCast && class.CastsTo(wanted):
		v.Remove()
	default:
		return nil
	}
	return v
}

func (im *Importer) refineStore(v *ir.Value) *ir.Value {
	array := im.ExactType(v.Args[0])
	class := im.ExactType(v.Args[1])
	holds := func(element *types.Type) bool {
		return element == im.core.Object || class != nil && class.CastsTo(element)
	}
	if v.Args[1].IsConst(0) || array != nil && array.IsArray() && holds(array.Elem()) {
		v.Remove()
		return v
	}
	return nil
}

// Devirtualize returns the direct target of an indirect call, if it is known, and how far into its object this lies.
func (im *Importer) Devirtualize(call *ir.Value) (target ir.Entity, thisOffset int) {
	if m, ok := call.Call.Virtual.(*types.Method); ok {
		found := dispatchOn(im.ExactType(call.Args[0]), m)
		switch {
		case found == nil:
			return nil, 0
		case found.Owner().IsValueType():
			return found, mem.WordSize
		}
		return found, 0
	}
	code := call.Args[len(call.Args)-1]
	if code.Op != ir.OpSymbol || code.Sym.Kind != ir.SymFunction {
		return nil, 0
	}
	m, _ := code.Sym.Entity.(*types.Method)
	if thunk, ok := code.Sym.Entity.(calltarget.Thunk); ok {
		m = thunk.Method
	}
	if im.callee(m).Call.Signature.Matches(call.Call.Signature) {
		return code.Sym.Entity, 0
	}
	return nil, 0
}

// dispatchOn returns the method that a virtual call on a class runs. It returns nil for a call that would fail, which then
// fails when, and if, it is made.
func dispatchOn(class *types.Type, m *types.Method) *types.Method {
	if class == nil || !class.CastsTo(m.Owner()) {
		return nil
	}
	target, _ := types.Try(func() *types.Method { return class.Dispatch(m) })
	return target
}

// isFrozen reports whether a static field has its final value.
func (im *Importer) isFrozen(f *types.Field) bool {
	return im.options.Facts != nil && f.Flags().Has(metadata.FieldInitOnly) && !f.Flags().Has(metadata.FieldHasRVA) &&
		!f.IsThreadStatic() && f.Owner().Initializer() != nil && im.options.Facts.IsInitialized(f.Owner())
}
