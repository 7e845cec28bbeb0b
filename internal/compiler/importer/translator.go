package importer

import (
	"cmp"
	"slices"

	"github.com/vitro/vitro/internal/compiler/importer/intrinsic"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A unit is the method that is being imported, and where it goes.
type unit struct {
	method *types.Method
	proto  irgen.Prototype
	// call is the call that the method is inlined at, or nil.
	call *ir.Value
	// isResuming says that the code takes over a frame of quick code, whose variables already have their values.
	isResuming bool
}

func (u *unit) isInlined() bool { return u.call != nil }

// A translator imports one method, as a function of its own or into another. It writes the method's entry and exit, and
// hands each instruction to one of its parts.
type translator struct {
	im   *Importer
	unit unit
	plan plan

	b          irgen.Builder
	mem        irgen.Memory
	il         reader
	stack      stack
	vars       variables
	flow       flow
	handlers   handlers
	members    members
	calls      caller
	profiler   profiler
	fields     fields
	arrays     arrays
	objects    objects
	arithmetic arithmetic
	marks      instrumentation

	// lock holds the object that a synchronized method has locked. For any other it has no base.
	lock irgen.Place
	// resumption is for code that takes over a frame.
	resumption resumption
	// inlined gets the exit and the results of a method that is inlined.
	inlined ir.Inlined
	// expanding is reused by each intrinsic, so that a call allocates nothing.
	expanding intrinsic.Call
}

// newTranslator gives each part the others that it uses. It ends the life of the last translator, whose memory it takes.
func (im *Importer) newTranslator(m *types.Method, origin *ir.Origin, call *ir.Value) *translator {
	im.scratch.reset()
	t := &im.scratch.translator
	items, pending := t.stack.items[:0], t.flow.pending[:0]
	*t = translator{im: im}
	t.unit = unit{method: m, proto: im.callee(m).Prototype, call: call, isResuming: im.options.Resume && call == nil}
	t.marks = im.instrumenter().instrument(t)
	t.b = irgen.Builder{F: im.f, Pos: ir.Pos{Origin: origin}, Marker: t.marks}
	t.mem = irgen.NewMemory(&t.b, im.core, &im.shapes, &t.members)
	t.stack = stack{b: &t.b, items: items}
	t.vars = variables{im: im, unit: &t.unit, b: &t.b, mem: &t.mem}
	t.profiler = profiler{method: m, b: &t.b, il: &t.il, isCounting: im.options.Count}
	t.flow = flow{im: im, unit: &t.unit, plan: &t.plan, b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack,
		handlers: &t.handlers, profiler: &t.profiler, pending: pending}
	t.handlers = handlers{unit: &t.unit, plan: &t.plan, b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack, flow: &t.flow}
	t.calls = caller{im: im, unit: &t.unit, b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack,
		vars: &t.vars, profiler: &t.profiler, marks: t.marks}
	t.members = members{im: im, unit: &t.unit, b: &t.b, il: &t.il, calls: &t.calls}
	t.fields = fields{im: im, unit: &t.unit, b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack, marks: t.marks}
	t.arrays = arrays{b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack}
	t.objects = objects{b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack,
		members: &t.members, calls: &t.calls, arrays: &t.arrays, fields: &t.fields}
	t.arithmetic = arithmetic{b: &t.b, mem: &t.mem, il: &t.il, stack: &t.stack}
	if call != nil {
		t.b.IsCold = call.Block.Cold
		t.handlers.around = call.Block.Handler
	}
	return t
}

func (t *translator) translate() {
	first := len(t.b.F.Blocks)
	t.b.Block = t.b.NewBlock(t.handlers.around)
	args := t.vars.receive()
	isExpanded := t.expandSelf(args)
	if isExpanded {
		return
	}
	body := t.im.env.Body(t.unit.method)
	if studied := t.im.studied; studied != nil {
		studied.sources = append(studied.sources, t.unit.method)
	}
	if body == nil {
		t.callGo(args)
		return
	}
	t.il.scan(body, &t.im.scratch.marks)
	if facts := t.im.options.Facts; facts != nil {
		t.profiler.profile = facts.ProfileOf(t.unit.method)
	}
	t.marks.beforeEntry(args)
	t.vars.declare(&t.il, args)
	if t.hasStops() {
		t.showVariables()
	}
	t.marks.afterEntry(args)
	t.enter()
	t.translateBlocks()
	t.finishResuming()
	slices.SortStableFunc(t.b.F.Blocks[first:], func(a, b *ir.Block) int { return cmp.Compare(a.Order, b.Order) })
}

// translateBlocks goes on until no more blocks are reached, or the plan is revised.
func (t *translator) translateBlocks() {
	for !t.plan.isRevised {
		b := t.flow.beginNext()
		switch {
		case b != nil:
			t.translateBlock(b)
		case len(t.handlers.unfinished) > 0:
			t.handlers.followShared()
		default:
			t.handlers.endShared()
			return
		}
	}
}

func (t *translator) translateBlock(b *block) {
	if t.il.has(b.offset, startsLoop) {
		t.leaveIfNew(b)
		t.b.Op(ir.OpPoll, ir.Void)
		if t.stack.depth() == 0 && !t.isSynchronized() {
			t.profiler.countLoop(b.offset)
		}
	}
	t.marks.beforeBlock(b)
	end := len(t.il.body.Code)
	for t.b.Block != nil {
		if t.il.next >= end {
			irgen.Invalid("control falls off the end")
		}
		in := t.il.decode(t.il.next)
		t.b.Pos.Offset, t.il.next = int32(in.Offset), in.Next
		if t.hasStops() {
			t.offerStop(in.Offset)
		}
		if in.Op.Flow() == il.FlowPrefix {
			t.il.notePrefix(in)
			continue
		}
		if t.handlers.copy != nil {
			t.handlers.countCopied(in)
		}
		t.instruction(in)
		t.marks.afterInstruction(b, in)
		t.il.prefixes = prefixes{}
		if t.b.Block != nil && t.il.next < end && t.il.has(t.il.next, startsBlock) && in.Op != il.Br {
			t.flow.goTo(t.il.next)
		}
	}
}
