package importer

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// For the checker, whatever IL does that could be a misuse of memory is marked by an [ir.OpGuard], and each change
// between a managed and a raw pointer by an [ir.OpRetag]. Without Options.IsUserCode, all of this file does nothing.

// A CallSite is the signature that a function pointer is called with.
type CallSite struct{ *types.Signature }

func (CallSite) String() string { return "a signature" }

func (t *translator) isGuarded() bool { return t.IsUserCode != nil }

func (t *translator) isUsers() bool { return t.isGuarded() && t.IsUserCode(t.method) }

func (t *translator) guard(kind ir.Guard, about ir.Entity, flags ir.Flags, args ...*ir.Value) {
	if t.isGuarded() {
		v := t.flagged(ir.OpGuard, ir.Void, flags, args...)
		v.Int, v.Field = int64(kind), about
	}
}

func managedFlag(address *ir.Value) ir.Flags {
	if address.Type >= ir.Byref {
		return ir.Managed
	}
	return 0
}

// guardAccess returns the place, marked as needing no more guards.
func (t *translator) guardAccess(kind ir.Guard, s *shape, p place) place {
	switch {
	case !t.isGuarded():
	case p.array != nil:
		t.guard(kind, s.t, ir.Element|ir.Managed, t.addressOf(p), t.word(s.size), p.array)
	case p.isIndirect:
		t.guard(kind, s.t, managedFlag(p.base), t.addressOf(p), t.word(s.size))
	}
	p.isIndirect, p.array = false, nil
	return p
}

// guardStore also makes a struct's padding defined, as the block copy that it stands for would.
func (t *translator) guardStore(s *shape, p place, it item) place {
	if !t.isGuarded() || !p.isIndirect && p.array == nil {
		return p
	}
	kind := ir.GuardWrite
	if it.shape == nil && it.parts[0].IsConst(0) {
		kind = ir.GuardClear
	}
	p = t.guardAccess(kind, s, p)
	if s.hasPadding() && !s.hasRefs {
		t.blockOperation(ir.OpZero, s, p)
	}
	return p
}

// guardClass trusts the class library, which uses objects as other classes on purpose.
func (t *translator) guardClass(kind ir.Guard, object *ir.Value, class *types.Type) {
	if t.isUsers() && class.Kind() == types.Class && !class.IsInterface() && class != t.core.Object {
		class.Load()
		t.guard(kind, class, 0, object)
	}
}

// guardReceiver checks, before a call, what its callee will not.
func (t *translator) guardReceiver(m *types.Method, count int) {
	if t.isUsers() && !m.IsStatic() && !m.IsConstructor() && (m.IsOverridable() || !t.IsUserCode(m)) {
		t.guardClass(ir.GuardClass, t.widen(t.top(count)[0].integer(), false), m.Owner())
	}
}

// guardResult follows a call.
func (t *translator) guardResult(m *types.Method) {
	if t.isUsers() && t.block != nil && m.Owner().Is("System", "GC") && m.Name() == "AllocateUninitializedArray" && !m.Args()[0].ContainsReferences() {
		t.guard(ir.GuardUndefined, nil, 0, t.top(1)[0].value())
	}
}

func (t *translator) isPools(name string) bool {
	owner := t.method.Owner()
	return t.isGuarded() && t.method.Name() == name && t.method.Assembly().IsCoreLib() &&
		(owner.Is("System.Buffers", "SharedArrayPool`1") || owner.Is("System.Buffers", "ConfigurableArrayPool`1"))
}

// roundingAllocators gives the index of the size among the arguments of NativeMemory's functions that round it up.
var roundingAllocators = map[string]int{"AlignedAlloc": 0, "AlignedRealloc": 1}

// guardArguments may replace some. The checker chooses the array that a pool takes back.
func (t *translator) guardArguments(args []item) {
	if t.isPools("Return") && !t.isResuming() {
		args[1].parts[0] = t.helper(abi.HelperGiveBack, ir.Ref, args[1].value())
	} else if t.isVectors() && t.method.Name() == "SetElementUnsafe" && args[len(args)-1].shape == nil {
		t.asLane(&args[len(args)-1])
	}
}

func (t *translator) guardReturn(result *item) {
	if t.isPools("Rent") {
		t.guard(ir.GuardRent, nil, 0, result.value())
	} else if t.isVectors() && t.method.Signature().Return.Kind() == types.Boolean {
		t.asLane(result)
	}
}

// WorksOnLanes reports whether a method is part of the class library's vectors. In software they branch on lanes.
func WorksOnLanes(m *types.Method) bool {
	if m.IsDynamic() || !m.Assembly().IsCoreLib() {
		return false
	}
	owner := m.Owner()
	return owner.Namespace() == "System.Runtime.Intrinsics" || owner.Namespace() == "System.Numerics" && strings.HasPrefix(owner.Name(), "Vector")
}

func (t *translator) isVectors() bool { return t.isGuarded() && WorksOnLanes(t.method) }

// asLane marks the outcome of such a branch.
func (t *translator) asLane(it *item) {
	if v := it.value(); v.Type != ir.Ref {
		it.parts[0] = t.op(ir.OpRetag, v.Type, v)
		it.parts[0].Int = int64(ir.RetagLane)
	}
}

func (t *translator) guardEntry(args []item) {
	if index, rounds := roundingAllocators[t.method.Name()]; rounds && t.isGuarded() && t.method.Owner().Is("System.Runtime.InteropServices", "NativeMemory") {
		t.guard(ir.GuardRequest, nil, 0, args[index].value())
	}
	t.planRoots()
	for i := range args {
		t.guardRoot(&t.args[i], args[i])
	}
}

// guardAddressOf notes that a local may be read before it is written, which C# allows only through its address.
func (t *translator) guardAddressOf(v *variable) {
	if local := v.place.base.Local; t.isUsers() && !t.body.InitLocals && !v.shape.hasRefs && !v.shape.t.ContainsByRefs() && !local.Pinned {
		local.Role, local.Pinned = ir.UndefinedLocal, true
	}
}

// retagged passes on a pointer that becomes one of some type. Pointers into frames and statics are the same either way.
func (t *translator) retagged(v *ir.Value, to ir.Type) *ir.Value {
	if !t.isGuarded() || !v.Type.IsWord() || to == ir.Ref || (v.Type >= ir.Byref) == (to == ir.Byref) || v.Op == ir.OpConst {
		return v
	}
	change := ir.RetagRaw
	if to == ir.Byref {
		change = ir.RetagManaged
	} else if !mayBeInHeap(v) {
		return v
	}
	v = t.op(ir.OpRetag, to, v)
	v.Int = int64(change)
	return v
}

// asObject is for a box that arrives in place of a byref.
func (t *translator) asObject(v *ir.Value) *ir.Value {
	if t.isGuarded() && v.Type != ir.Ref {
		v = t.op(ir.OpRetag, ir.Ref, v)
		v.Int = int64(ir.RetagObject)
	}
	return v
}

// guardObstacle keeps a frame for a method whose pins or variables must end when it returns.
func (im *Importer) guardObstacle(m *types.Method, body *types.Body) string {
	if im.IsUserCode == nil {
		return ""
	}
	needsFrame := slices.ContainsFunc(body.Variables, func(v types.Variable) bool {
		return v.Pinned || im.IsUserCode(m) && (v.Type.Kind() == types.Pointer || v.Type.Kind() == types.IntPtr)
	})
	// A reference whose address is taken would stay in the caller's frame, and keep its object alive.
	isUsers := im.IsUserCode(m)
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
	return obstacle(needsFrame, "the checker must see its frame end")
}
