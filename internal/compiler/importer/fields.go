package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// fields translates what IL does with fields, and runs the initializers of types before their static fields are used.
type fields struct {
	im    *Importer
	unit  *unit
	b     *irgen.Builder
	mem   *irgen.Memory
	il    *reader
	stack *stack
	marks instrumentation

	// initialized lists the types whose initializers are known to have run once the method is entered.
	initialized []*types.Type
}

// translate translates an instruction that loads or stores a field, or takes its address.
func (fs *fields) translate(op il.Opcode, f *types.Field) {
	var value irgen.Item
	if op == il.Stfld || op == il.Stsfld {
		value = fs.stack.pop()
	}
	var p irgen.Place
	switch isInstanceForm := op <= il.Stfld; {
	case f.IsStatic() && isInstanceForm:
		fs.stack.pop()
		fallthrough
	case f.IsStatic():
		p = fs.staticPlace(f)
	case !isInstanceForm:
		irgen.Invalid("an instance field is used as a static one")
	case op == il.Ldfld && fs.stack.top(1)[0].Shape != nil:
		fs.stack.push(fs.mem.FieldOf(fs.stack.pop(), f, fs.fieldShape(f)))
		return
	default:
		p = irgen.InstancePlace(fs.stack.popAddress(), f)
		fs.marks.beforeFieldAccess(p, f.Owner(), op == il.Stfld)
	}
	p.Flags |= fs.il.prefixes.volatile
	switch op {
	case il.Ldfld, il.Ldsfld:
		fs.stack.push(fs.loadField(f, p))
	case il.Stfld, il.Stsfld:
		fs.mem.Store(fs.fieldShape(f), p, value)
	default:
		if p.Flags.Has(ir.MayFault) {
			fs.b.CheckNull(p.Base)
			fs.stack.pushValue(fs.b.Interior(p.Base, p.Offset))
		} else {
			fs.stack.pushValue(fs.b.AddressOf(p))
		}
	}
}

// fieldShape does not load the type of a reference field, which may be in an assembly that is missing.
func (fs *fields) fieldShape(f *types.Field) *irgen.Shape {
	if kind, _ := f.ScalarKind(); kind == types.Class && !fs.im.options.Optimize {
		return fs.mem.Shape(fs.mem.Core.Object)
	}
	return fs.mem.Shape(f.Type())
}

func (fs *fields) loadField(f *types.Field, p irgen.Place) irgen.Item {
	s := fs.fieldShape(f)
	switch owner := f.Owner(); {
	case !f.IsStatic():
		if f.Is(contract.SpanLength) || f.Is(contract.ReadOnlySpanLength) {
			p.Flags |= ir.NonNegative
		} else if f.Is(contract.StringLength) {
			return irgen.Scalar(fs.b.Length(p.Base))
		}
	case f.Is(contract.StringEmpty):
		return irgen.Object(fs.b.F.Symbol(ir.Ref, ir.SymString, types.Literal("")), owner)
	case f.Is(contract.BitConverterIsLittleEndian):
		return irgen.Scalar(fs.b.Int32(1))
	case f.Is(contract.HashCodeSeed), f.Is(contract.MarvinSeed):
		// These are random. As constants they would gain nothing, and make all code that hashes useless to the next run.
	case fs.im.isFrozen(f):
		return fs.loadFrozen(f, s, p)
	}
	return fs.mem.Load(s, p)
}

// loadFrozen reads a static field that has its final value, as a constant if it can.
func (fs *fields) loadFrozen(f *types.Field, s *irgen.Shape, p irgen.Place) irgen.Item {
	if s.InMemory || s.HasRefs {
		if !s.IsStruct && fs.im.options.Facts.StaticClass(f) != nil {
			p.Flags |= ir.NonNull | ir.Invariant
		}
		return fs.mem.Load(s, p)
	}
	it := fs.mem.ZeroItem(s)
	bytes := fs.im.options.Facts.StaticBytes(f)
	for i, part := range s.Parts {
		it.Parts[i] = fs.b.F.ConstAt(part.Mem, bytes[part.Offset:])
	}
	return it
}

// staticPlace returns the place of a static field, after running its type's initializer.
func (fs *fields) staticPlace(f *types.Field) irgen.Place {
	owner := f.Owner()
	if owner.IsOpen() || f.Flags().Has(metadata.FieldLiteral) {
		panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + owner.FullName() + "." + f.Name() + "'."})
	}
	owner.Load()
	if a := owner.Assembly(); a != fs.unit.method.Assembly() && !a.IsFramework() {
		fs.initialize(a.Global())
	}
	fs.initialize(owner)
	switch {
	case f.Flags().Has(metadata.FieldHasRVA):
		return irgen.Place{Base: fs.imageData(f), Field: f}
	case f.IsThreadStatic():
		distance := fs.b.LoadScalar(ir.I64, irgen.Invariant(fs.b.F.Symbol(ir.Ptr, ir.SymThreadStatic, f), 0, 0))
		context := fs.b.F.NewValue(ir.OpContext, ir.Ptr)
		return irgen.Place{Base: fs.b.Flagged(ir.OpAdd, ir.Byref, ir.NonNull, context, distance), Field: f}
	}
	return irgen.Place{Base: fs.b.F.Symbol(ir.Byref, ir.SymStatic, f), Field: f}
}

// imageData returns the address of the bytes that a field has in its assembly's file.
func (fs *fields) imageData(f *types.Field) *ir.Value {
	return fs.b.LoadScalar(ir.Byref, irgen.Invariant(fs.b.F.Symbol(ir.Ptr, ir.SymImageData, f), 0, ir.NonNull))
}

// initializeForMethod runs the initializers that must have run before the method does.
func (fs *fields) initializeForMethod() {
	m := fs.unit.method
	owner := m.Owner()
	if a := m.Assembly(); !a.IsCoreLib() && owner != a.Global() {
		fs.initializeOnEntry(a.Global())
	}
	switch {
	case m.Name() == ".cctor":
		fs.initialized = append(fs.initialized, owner)
	case owner.Flags().Has(metadata.TypeBeforeFieldInit) || m.IsDynamic():
	case m.IsStatic() || m.IsConstructor() || owner.IsValueType() || owner.IsInterface():
		fs.initializeOnEntry(owner)
	}
}

func (fs *fields) initializeOnEntry(owner *types.Type) {
	fs.initialize(owner)
	fs.initialized = append(fs.initialized, owner)
}

// initialize runs a type's initializer, unless it is known to have run.
func (fs *fields) initialize(owner *types.Type) {
	facts := fs.im.options.Facts
	if owner.Initializer() != nil && !slices.Contains(fs.initialized, owner) && (facts == nil || !facts.IsInitialized(owner)) {
		fs.b.About(ir.OpInitType, ir.Void, ir.SymTypeInit, owner)
	}
}
