package importer

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A translator imports one method, as a function of its own or into another.
type translator struct {
	*Importer
	method *types.Method
	proto  prototype
	body   *types.Body // nil if the method has no IL
	site   *inlineSite // nil unless it is being inlined
	// profile is nil unless the method has run as quick code, and the IR is for the optimizer.
	profile Profile
	scan

	args, locals []variable
	resultBuffer variable
	// monitorExit is the handler that releases the lock of a synchronized method, which lies in lock.
	monitorExit *ir.Handler
	lock        place
	// initialized lists the types whose initializers are known to have run once the method is entered.
	initialized []*types.Type
	// exposesFrame is nil until a tail call needs to know.
	exposesFrame *bool

	flow
	block  *ir.Block // nil after a terminator
	isCold bool
	stack  []item
	pos    ir.Pos
	next   int // the offset of the instruction to translate next
	prefixes
	rootCopies
}

// A variable is an argument or an IL local.
type variable struct {
	shape *shape
	// place has no base if the variable never changes, and is simply its value.
	place  place
	value  item
	number Variable
}

// prefixes are those of the current instruction.
type prefixes struct {
	volatile    ir.Flags
	constrained *types.Type
	isTail      bool
	isReadOnly  bool
}

func (im *Importer) newTranslator(m *types.Method, origin *ir.Origin) *translator {
	return &translator{Importer: im, method: m, proto: im.callee(m).prototype, pos: ir.Pos{Origin: origin}, stack: make([]item, 0, 8)}
}

func (t *translator) translate() {
	first := len(t.f.Blocks)
	t.block = t.newBlock(t.outerHandler())
	args := t.receive()
	if t.expandSelf(args) {
		return
	}
	t.body = t.env.Body(t.method)
	if t.body == nil {
		t.callGo(args)
		return
	}
	t.scanBody()
	if t.Facts != nil {
		t.profile = t.Facts.ProfileOf(t.method)
	}
	t.guardArguments(args)
	t.declareVariables(args)
	t.guardEntry(args)
	t.enter()
	for len(t.pending)+len(t.unfinished) > 0 && !t.mustRetry {
		if len(t.pending) == 0 {
			t.followShared()
			continue
		}
		b := t.pending[len(t.pending)-1]
		t.pending = t.pending[:len(t.pending)-1]
		t.translateBlock(b)
	}
	t.endShared()
	slices.SortStableFunc(t.f.Blocks[first:], func(a, b *ir.Block) int { return cmp.Compare(a.Order, b.Order) })
}

func (t *translator) outerHandler() *ir.Handler {
	if t.site != nil {
		return t.site.call.Block.Handler
	}
	return t.monitorExit
}

func (t *translator) isResuming() bool { return t.Resume && t.site == nil }

// receive returns the method's arguments, and after them the address for its result if it has one.
func (t *translator) receive() []item {
	items := make([]item, len(t.proto.params), len(t.proto.params)+1)
	index := 0
	next := func(mem ir.Type) *ir.Value {
		index++
		if t.site != nil {
			return t.site.call.Args[index-1]
		}
		if mem == ir.Memory {
			local := t.f.NewLocal(int(t.f.Signature.Params[index-1].Size), 8)
			local.Param = int32(index)
			return local.Addr
		}
		v := t.op(ir.OpParam, mem.Widened())
		v.Int, v.Mem = int64(index-1), mem
		return v
	}
	for i, s := range t.proto.params {
		items[i].class = s.t
		if s.isStruct {
			items[i] = item{shape: s}
		}
		if s.inMemory {
			items[i].parts[0] = next(ir.Memory)
			if t.site == nil {
				items[i].parts[0].Local.Type = s.t
			}
		}
		for j, part := range s.parts {
			items[i].parts[j] = next(part.mem)
		}
		if t.site == nil && s.t.IsReference() {
			t.noteClass(items[i].parts[0], s.t)
		}
	}
	if t.proto.result.inMemory {
		t.resultBuffer = variable{shape: t.shape(t.proto.result.t.ByRef()), value: scalar(next(ir.Byref))}
	}
	return items
}

func (t *translator) declareVariables(args []item) {
	variables := make([]variable, len(args)+len(t.body.Variables))
	t.args, t.locals = variables[:len(args)], variables[len(args):]
	for i, arg := range args {
		t.args[i] = variable{shape: t.proto.params[i], value: arg, number: Variable(i)}
		switch isChanged := i >= 64 || t.changedArgs&(1<<i) != 0; {
		case t.site == nil && t.args[i].shape.inMemory:
			t.args[i].place.base = arg.parts[0]
		case t.site == nil || isChanged || t.args[i].shape.inMemory || len(t.body.Clauses) > 0:
			t.keepInMemory(&t.args[i])
		}
	}
	if t.site == nil && t.resultBuffer.shape != nil {
		t.keepInMemory(&t.resultBuffer)
	}
	for i, declared := range t.body.Variables {
		s := t.shape(declared.Type)
		if s.size == 0 {
			invalid("a local is void")
		}
		t.locals[i] = variable{shape: s, place: t.temp(s), number: Variable(len(args) + i)}
		if local := t.locals[i].place.base.Local; declared.Pinned {
			local.Pinned, local.Role = true, ir.PinningLocal
		}
		if !t.isResuming() && (t.body.InitLocals || s.hasRefs || declared.Type.ContainsByRefs()) {
			t.zero(s, t.locals[i].place)
		}
	}
	if t.site == nil {
		t.f.SharedLocals = len(t.f.Locals)
		for _, local := range t.f.Locals {
			local.Shared = t.Resume
		}
	}
}

func (t *translator) keepInMemory(v *variable) {
	v.place = t.temp(v.shape)
	if !t.isResuming() {
		t.store(v.shape, v.place, v.value)
	}
}

func (t *translator) read(v *variable) item {
	if v.place.base == nil {
		return v.value
	}
	return t.load(v.shape, v.place)
}

func variableAt(variables []variable, index int64) *variable {
	if index >= int64(len(variables)) {
		invalid("there is no such argument or local")
	}
	return &variables[index]
}

// enter writes what comes before the method's first instruction.
func (t *translator) enter() {
	if t.isResuming() {
		t.resume()
	}
	if t.Count {
		t.about(ir.OpCountCall, ir.Void, ir.SymCounter, t.method)
	}
	owner := t.method.Owner()
	if a := t.method.Assembly(); !a.IsCoreLib() && owner != a.Global() {
		t.initializeOnEntry(a.Global())
	}
	switch {
	case t.method.Name() == ".cctor":
		t.initialized = append(t.initialized, owner)
	case owner.Flags().Has(metadata.TypeBeforeFieldInit) || t.method.IsDynamic():
	case t.method.IsStatic() || t.method.IsConstructor() || owner.IsValueType() || owner.IsInterface():
		t.initializeOnEntry(owner)
	}
	if t.method.ImplFlags().Has(metadata.ImplSynchronized) {
		t.synchronize()
	}
	t.goTo(0)
}

// resume branches to the loop at which a frame is adopted. The path from the method's start is kept for now, so that
// the optimizer sees which addresses escaped on it.
func (t *translator) resume() {
	resumed := t.op(ir.OpResumed, ir.I32)
	start := t.newBlock(nil)
	t.link(t.ResumeAt)
	t.block.AddEdge(start)
	t.end(ir.OpIf, resumed)
	t.block = start
}

func (t *translator) initializeOnEntry(owner *types.Type) {
	t.initialize(owner)
	t.initialized = append(t.initialized, owner)
}

// initialize runs a type's initializer, unless it is known to have run.
func (t *translator) initialize(owner *types.Type) {
	if owner.Initializer() != nil && !slices.Contains(t.initialized, owner) && (t.Facts == nil || !t.Facts.IsInitialized(owner)) {
		t.about(ir.OpInitType, ir.Void, ir.SymTypeInit, owner)
	}
}

func (t *translator) monitor(action string) {
	m := t.u.CoreType("System.Threading.Monitor").MethodNamed(action, 1)
	t.callDirect(m, []item{scalar(t.loadScalar(ir.Ref, t.lock))})
}

// synchronize takes the method's lock, and covers all that follows with a handler that releases it.
func (t *translator) synchronize() {
	holder := t.f.Symbol(ir.Ref, ir.SymTypeObject, t.method.Owner())
	if !t.method.IsStatic() {
		holder = t.read(&t.args[0]).value()
	}
	t.lock = t.temp(t.shape(t.core.Object))
	t.storeScalar(ir.Ref, t.lock, holder)
	t.monitor("Enter")
	body := t.block
	t.block = t.newBlock(nil)
	t.block.Cold = true
	t.monitorExit = &ir.Handler{Kind: ir.HandlerCleanup, Pad: t.block}
	t.f.Handlers = append(t.f.Handlers, t.monitorExit)
	exception, token := t.caught()
	t.monitor("Exit")
	t.helper(abi.HelperResume, ir.Void, exception, token)
	t.neverReturn()
	t.block = body
}

// leaveMethod returns the top of the stack, or nothing.
func (t *translator) leaveMethod() {
	var result item
	var values []*ir.Value
	switch s := t.proto.result; {
	case s.inMemory:
		t.store(s, place{base: t.read(&t.resultBuffer).value()}, t.pop())
	case len(s.parts) > 0:
		result = t.coerce(t.pop(), s, true)
		t.guardReturn(&result)
		values = result.values()
	}
	if len(t.stack) > 0 {
		invalid("the stack is not empty at ret")
	}
	if t.monitorExit != nil {
		unguarded := t.newBlock(nil)
		t.jumpTo(unguarded)
		t.block = unguarded
		t.monitor("Exit")
	}
	if t.site != nil {
		t.site.leave(t, values)
	} else {
		t.end(ir.OpReturn, values...)
	}
}

func (t *translator) translateBlock(b *block) {
	t.block = b.ir
	t.copy = b.copy
	t.isCold = b.ir.Cold
	t.next = b.offset
	t.stack = append(t.stack[:0], b.stack...)
	t.pos.Offset = int32(b.offset)
	if t.marks[b.offset]&startsLoop != 0 {
		t.op(ir.OpPoll, ir.Void)
		if t.Count && len(t.stack) == 0 && t.monitorExit == nil && t.enclosingHandler(b.offset) < 0 {
			t.about(ir.OpCountLoop, ir.Void, ir.SymCounter, t.method).Int = int64(b.offset)
		}
	}
	for t.dropRoots(b); t.block != nil; {
		if t.next >= len(t.body.Code) {
			invalid("control falls off the end")
		}
		in := t.decode(t.next)
		t.pos.Offset, t.next = int32(in.Offset), in.Next
		if in.Op.Flow() == il.FlowPrefix {
			t.prefix(in)
			continue
		}
		if t.copy != nil {
			t.countCopied(in)
		}
		t.instruction(in)
		t.guardRoots(b, in)
		t.prefixes = prefixes{}
		if t.block != nil && t.next < len(t.body.Code) && t.marks[t.next]&startsBlock != 0 && in.Op != il.Br {
			t.goTo(t.next)
		}
	}
}

func (t *translator) decode(offset int) il.Instruction {
	in, err := il.Decode(t.body.Code, offset)
	if err != nil {
		invalid(err.Error())
	}
	return in.Expand()
}

func (t *translator) prefix(in il.Instruction) {
	following := t.peek(in.Next)
	for following.Op.Flow() == il.FlowPrefix {
		following = t.peek(following.Next)
	}
	op, isAllowed := following.Op, true
	switch in.Op {
	case il.Volatile, il.Unaligned:
		isAllowed = il.LdindI1 <= op && op <= il.StindR8 || slices.Contains(accessOpcodes, op)
		if in.Op == il.Volatile {
			t.volatile = ir.Volatile
		}
	case il.Tail:
		t.isTail, isAllowed = true, op == il.Call || op == il.Callvirt || op == il.Calli
	case il.Constrained:
		t.constrained = t.typeOperand(in)
		isAllowed = op == il.Call || op == il.Callvirt || op == il.Ldftn
	case il.Readonly:
		t.isReadOnly, isAllowed = true, op == il.Ldelema || op == il.Call || op == il.Callvirt
	}
	if !isAllowed {
		invalid(in.Op.String() + " cannot come before " + op.String())
	}
}

var accessOpcodes = []il.Opcode{il.StindI, il.Ldfld, il.Stfld, il.Ldsfld, il.Stsfld, il.Ldobj, il.Stobj, il.Initblk, il.Cpblk, il.Initobj}

func operandOf[T types.Member](t *translator, token metadata.Token) T {
	member, ok := t.body.Scope.Member(token).(T)
	if !ok {
		invalid("a token is of the wrong kind")
	}
	return member
}

func (t *translator) typeOperand(in il.Instruction) *types.Type {
	return operandOf[*types.Type](t, in.Token())
}
