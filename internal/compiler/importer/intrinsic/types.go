package intrinsic

import (
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (c *Call) typeObject(class *types.Type) Result {
	class.Load()
	return item(irgen.Object(c.B.F.Symbol(ir.Ref, ir.SymTypeObject, class), c.Mem.Core.RuntimeType))
}

// knownType returns the type that a value is the RuntimeType of, or nil.
func knownType(it irgen.Item) *types.Type {
	if v := it.Parts[0]; v.Op == ir.OpSymbol && v.Sym.Kind == ir.SymTypeObject && !v.Sym.Entity.(*types.Type).IsOpen() {
		return v.Sym.Entity.(*types.Type)
	}
	return nil
}

func typeFromHandle(c *Call) Result {
	return item(irgen.Object(c.Args[0].Parts[0], c.Mem.Core.RuntimeType))
}

// askOfType answers a question about a Type object that is a constant.
func askOfType(c *Call, question func(*types.Type) bool) Result {
	class := knownType(c.Args[0])
	if class == nil {
		return declined
	}
	return c.boolean(question(class))
}

func isPrimitive(class *types.Type) bool { return class.Kind().IsPrimitive() }

func underlyingType(c *Call) Result {
	class := knownType(c.Args[0])
	if class == nil || !class.IsEnum() {
		return declined
	}
	return c.typeObject(class.Underlying())
}

// compareTypes compares references if either is a RuntimeType or null, since each type has only one RuntimeType.
func compareTypes(c *Call, cond ir.Cond) Result {
	isRuntimeTypeOrNull := func(it irgen.Item) bool { return it.Class == c.Mem.Core.RuntimeType || it.Value().Op.IsFloating() }
	if !isRuntimeTypeOrNull(c.Args[0]) && !isRuntimeTypeOrNull(c.Args[1]) {
		return declined
	}
	return value(c.B.Compare(cond, c.word(1), c.word(0)))
}
