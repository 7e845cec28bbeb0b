package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/intrinsic"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// For the checker, whatever IL does that could be a misuse of memory is marked by an [ir.OpGuard], and each change
// between a managed and a raw pointer by an [ir.OpRetag]. Package guard turns those into tests.

// A CallSite is the signature that a function pointer is called with.
type CallSite struct{ *types.Signature }

func (CallSite) String() string { return "a signature" }

// A checker is the checker's instrumenter. As a function, it tells the user's methods from the class library's.
type checker func(*types.Method) bool

func (isUserCode checker) instrument(t *translator) instrumentation {
	g := &guards{isUserCode: isUserCode, unit: &t.unit, b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack}
	g.isUsers = isUserCode(t.unit.method)
	if g.isUsers && !t.unit.isInlined() {
		g.roots = &roots{b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack, vars: &t.vars}
	}
	return g
}

// needsOwnFrame is true of a method whose pins or variables must end when it returns.
func (isUserCode checker) needsOwnFrame(m *types.Method, body *types.Body) bool {
	isUsers := isUserCode(m)
	needsFrame := slices.ContainsFunc(body.Variables, func(v types.Variable) bool {
		return v.Pinned || isUsers && (v.Type.Kind() == types.Pointer || v.Type.Kind() == types.IntPtr)
	})
	// A reference whose address is taken would stay in the caller's frame, and keep its object alive.
	params := m.AllParams()
	for offset := 0; offset < len(body.Code) && !needsFrame; {
		in, err := il.Decode(body.Code, offset)
		in = in.Expand()
		switch in.Op {
		case il.Ldloca:
			needsFrame = isUsers || int(in.Int()) < len(body.Variables) && body.Variables[in.Int()].Type.IsReference()
		case il.Call, il.Callvirt, il.Calli, il.Newobj:
			// The program may exit in there, while a pointer lies on this method's stack.
			needsFrame = isUsers
		case il.Ldarga:
			needsFrame = isUsers || int(in.Int()) < len(params) && params[in.Int()].IsReference()
		}
		needsFrame, offset = needsFrame || err != nil, in.Next
	}
	return needsFrame
}

// guards is the checker's instrumentation of one method.
type guards struct {
	isUserCode checker
	isUsers    bool
	unit       *unit
	b          *irgen.Builder
	mem        *irgen.Memory
	il         *reader
	stack      *stack
	// roots is nil unless the method is the user's, and has a frame of its own.
	roots *roots
}

func emitGuard(b *irgen.Builder, kind ir.Guard, about ir.Entity, flags ir.Flags, args ...*ir.Value) {
	v := b.Flagged(ir.OpGuard, ir.Void, flags, args...)
	v.Int, v.Field = int64(kind), about
}

func (g *guards) emitRetag(change ir.Retag, to ir.Type, v *ir.Value) *ir.Value {
	v = g.b.Op(ir.OpRetag, to, v)
	v.Int = int64(change)
	return v
}

func managedFlag(address *ir.Value) ir.Flags {
	if address.Type >= ir.Byref {
		return ir.Managed
	}
	return 0
}

func (g *guards) Access(kind ir.Guard, s *irgen.Shape, p irgen.Place) {
	address := g.b.AddressOf(p)
	if p.Array != nil {
		emitGuard(g.b, kind, s.Type, ir.Element|ir.Managed, address, g.b.Word(int(s.Size)), p.Array)
	} else {
		emitGuard(g.b, kind, s.Type, managedFlag(p.Base), address, g.b.Word(int(s.Size)))
	}
}

// Store also makes a struct's padding defined, as the block copy that it stands for would.
func (g *guards) Store(s *irgen.Shape, p irgen.Place, it irgen.Item) {
	kind := ir.GuardWrite
	if it.Shape == nil && it.Parts[0].IsConst(0) {
		kind = ir.GuardClear
	}
	g.Access(kind, s, p)
	if s.HasPadding() && !s.HasRefs {
		g.mem.ZeroBytes(s, p)
	}
}

func (g *guards) Move(to, from, size *ir.Value, flags ir.Flags) {
	if flags.Has(ir.Barrier) {
		flags |= ir.Managed
	}
	emitGuard(g.b, ir.GuardMove, nil, flags|managedFlag(to)&managedFlag(from), to, from, size)
}

func (g *guards) Fill(to, value, size *ir.Value) {
	kind := ir.GuardWrite
	if value.IsConst(0) {
		kind = ir.GuardClear
	}
	emitGuard(g.b, kind, nil, managedFlag(to), to, size)
}

// Retag marks a pointer that the collector starts or stops seeing. Pointers into frames and statics are the same either way.
func (g *guards) Retag(v *ir.Value, to ir.Type) *ir.Value {
	switch {
	case !v.Type.IsWord() || to == ir.Ref || (v.Type >= ir.Byref) == (to == ir.Byref) || v.Op == ir.OpConst:
		return v
	case to == ir.Byref:
		return g.emitRetag(ir.RetagManaged, to, v)
	case irgen.MayBeInHeap(v):
		return g.emitRetag(ir.RetagRaw, to, v)
	}
	return v
}

func (g *guards) asObject(v *ir.Value) *ir.Value {
	if v.Type == ir.Ref {
		return v
	}
	return g.emitRetag(ir.RetagObject, ir.Ref, v)
}

func (g *guards) allowsImplicitTailCalls() bool { return false }

// guardClass checks that an object is of a class. It trusts the class library, which uses objects as other classes on purpose.
func (g *guards) guardClass(kind ir.Guard, object *ir.Value, class *types.Type) {
	if g.isUsers && class.Kind() == types.Class && !class.IsInterface() && class != g.mem.Core.Object {
		class.Load()
		emitGuard(g.b, kind, class, 0, object)
	}
}

func (g *guards) beforeFieldAccess(p irgen.Place, owner *types.Type, isStore bool) {
	kind := ir.GuardClass
	if isStore && p.Offset == abi.LengthOffset {
		kind = ir.GuardFirstField
	}
	g.guardClass(kind, p.Base, owner)
}

// beforeCall checks the class of this, where the callee will not.
func (g *guards) beforeCall(m *types.Method, count int) {
	if g.isUsers && !m.IsStatic() && !m.IsConstructor() && (m.IsOverridable() || !g.isUserCode(m)) {
		g.guardClass(ir.GuardClass, g.b.Widen(g.stack.top(count)[0].Integer(), false), m.Owner())
	}
}

func (g *guards) beforeIndirectCall(sig *types.Signature) {
	if g.isUsers {
		emitGuard(g.b, ir.GuardCall, CallSite{sig}, 0, g.b.Widen(g.stack.top(1)[0].Integer(), false))
	}
}

func (g *guards) afterCall(m *types.Method) {
	isUninitialized := m.Is(contract.GCAllocateUninitializedArray)
	if g.isUsers && g.b.Block != nil && isUninitialized && !m.Args()[0].ContainsReferences() {
		emitGuard(g.b, ir.GuardUndefined, nil, 0, g.stack.top(1)[0].Value())
	}
}

// WorksOnLanes reports whether a method is part of the class library's vectors. Those that run in software branch on lanes.
func WorksOnLanes(m *types.Method) bool {
	return !m.IsDynamic() && m.Assembly().IsCoreLib() && intrinsic.IsVectorClass(m.Owner())
}

// asLane marks the outcome of such a branch.
func (g *guards) asLane(it irgen.Item) irgen.Item {
	if v := it.Value(); v.Type != ir.Ref {
		it.Parts[0] = g.emitRetag(ir.RetagLane, v.Type, v)
	}
	return it
}

// beforeEntry lets the checker choose the array that a pool takes back, and clear it.
func (g *guards) beforeEntry(args []irgen.Item) {
	last := len(args) - 1
	if isPoolReturn(g.unit.method) && !g.unit.isResuming {
		args[1].Parts[0] = g.b.Helper(abi.HelperGiveBack, ir.Ref, args[1].Value(), g.b.Widen(args[2].Value(), true))
		args[2].Parts[0] = g.b.Int32(0)
	} else if WorksOnLanes(g.unit.method) && g.unit.method.Name() == string(contract.SetElementUnsafe) && args[last].Shape == nil {
		args[last] = g.asLane(args[last])
	}
}

// afterEntry notes the size that NativeMemory's aligned allocators were asked for, before they round it up.
func (g *guards) afterEntry(args []irgen.Item) {
	switch m := g.unit.method; {
	case m.Is(contract.NativeMemoryAlignedAlloc):
		emitGuard(g.b, ir.GuardRequest, nil, 0, args[0].Value())
	case m.Is(contract.NativeMemoryAlignedRealloc):
		emitGuard(g.b, ir.GuardRequest, nil, 0, args[1].Value())
	}
	if g.roots != nil {
		g.roots.begin(args)
	}
}

func (g *guards) beforeReturn(result irgen.Item) irgen.Item {
	if isPoolRent(g.unit.method) {
		emitGuard(g.b, ir.GuardRent, nil, 0, result.Value())
	} else if WorksOnLanes(g.unit.method) && g.unit.method.Signature().Return.Kind() == types.Boolean {
		return g.asLane(result)
	}
	return result
}

// beforeAddressOf notes that a local may be read before it is written, which C# allows only through its address.
func (g *guards) beforeAddressOf(v *variable) {
	local := v.place.Base.Local
	if g.isUsers && !g.il.body.InitLocals && !v.shape.HasRefs && !v.shape.Type.ContainsByRefs() && !local.Pinned {
		local.Role, local.Pinned = ir.UndefinedLocal, true
	}
}

func (g *guards) beforeWrite(v *variable, it irgen.Item) {
	if g.roots != nil {
		g.roots.update(v, it)
	}
}

func (g *guards) beforeBlock(b *block) {
	if g.roots != nil {
		g.roots.dropDead(b)
	}
}

func (g *guards) afterInstruction(b *block, in il.Instruction) {
	if g.roots != nil && g.b.Block != nil {
		g.roots.afterInstruction(b, in)
	}
}

func (g *guards) afterResult(class *types.Type) {
	if g.roots != nil && g.b.Block != nil {
		g.roots.holdResult(class)
	}
}

func isPoolRent(m *types.Method) bool {
	return m.Is(contract.SharedArrayPoolRent) || m.Is(contract.ConfigurableArrayPoolRent)
}

func isPoolReturn(m *types.Method) bool {
	return m.Is(contract.SharedArrayPoolReturn) || m.Is(contract.ConfigurableArrayPoolReturn)
}
