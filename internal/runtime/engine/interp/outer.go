package interp

import (
	"sync/atomic"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// Machine runs bytecode.
type Machine struct{}

const (
	resuming abi.Continuation = iota + 1
	unwinding
)

// Attach does nothing: bytecode needs no stubs.
func (Machine) Attach(*abi.Context) {}

// Resumption returns to the code that asked, with the context's Result.
func (Machine) Resumption() abi.Continuation { return resuming }

// Unwind enters a handler of the method that has a frame pointer.
func (Machine) Unwind(c *abi.Context, pad, framePointer mem.Addr, exception, token mem.Word) abi.Continuation {
	c.Result = exception
	c.Args = [...]mem.Word{pad.Word(), token, framePointer.Word()}
	return unwinding
}

// Run calls code with one argument, below the context's SP, and returns its first result. Given a frame pointer, the
// code is a filter of that frame.
func (Machine) Run(c *abi.Context, entry mem.Addr, argument mem.Word, framePointer mem.Addr, server *abi.Server) mem.Word {
	sp := c.SP
	p := processor{context: c, server: server, pc: entry, fp: framePointer, sp: sp}
	p.results[0] = argument.Addr()
	if framePointer == 0 {
		p.fp, p.sp = sp-bytecode.FrameHeader, sp-bytecode.FrameHeader-mem.WordSize
		mem.Store(p.sp, [...]mem.Word{argument, 0, 0})
	}
	for p.pc != 0 {
		if address, isFault := p.runGuarded(); isFault {
			p.ask(abi.HelperFault, address, 0, 0)
		}
	}
	c.SP = sp
	return p.results[0].Word()
}

// A processor is the state of one call from Go. Its pc is zero once that is over.
type processor struct {
	context *abi.Context
	server  *abi.Server
	// While the inner loop runs, pc and fp only say which frame it is in.
	pc, fp, sp mem.Addr
	results    [ir.MaxResults]mem.Addr
	isAsking   bool
}

type atomicWord = atomic.Uint32

func (p *processor) stackLimit() mem.Addr {
	return mem.Addr(atomic.LoadUintptr((*uintptr)(&p.context.StackLimit)))
}

// firstEntry returns where the search of a type cache starts.
func firstEntry(cache, key mem.Addr) mem.Addr {
	offset := key & mem.Addr(mem.At[atomicWord](cache.Add(abi.CacheMask)).Load())
	return (cache.Add(abi.CacheTable)).LoadAddr() + offset
}

// runGuarded runs until the call is over, or the bytecode touches an address that it may not.
func (p *processor) runGuarded() (address mem.Addr, isFault bool) {
	defer func() {
		if p.pc == 0 || p.isAsking {
			return
		}
		failure := recover()
		fault, ok := mem.AsFault(failure)
		if !ok {
			panic(failure)
		}
		address, isFault = fault.Address, true
	}()
	for p.pc != 0 {
		if in := p.runInner(); p.pc != 0 {
			p.finish(in)
		}
	}
	return 0, false
}

// ask reports whether the helper returned. If not, the processor is at a handler, or its call is over.
func (p *processor) ask(helper abi.Helper, a, b, c mem.Addr) (result mem.Word, hasReturned bool) {
	return p.request(abi.Request(helper), [...]mem.Word{a.Word(), b.Word(), c.Word()}, p.fp, p.pc)
}

func (p *processor) request(r abi.Request, args [3]mem.Word, fp, pc mem.Addr) (result mem.Word, hasReturned bool) {
	c := p.context
	c.Args = args
	c.SP = p.sp - mem.Addr(unsafe.Sizeof(abi.ExitFrame{}))
	mem.Store(c.SP, abi.ExitFrame{FramePointer: fp, ReturnAddress: pc, Caller: pc})
	p.isAsking = true
	next := p.server.Serve(r)
	p.isAsking = false
	switch next {
	case unwinding:
		p.pc = c.Args[0].Addr()
		p.fp = c.Args[2].Addr()
		p.results[0] = c.Result.Addr()
		p.results[1] = c.Args[1].Addr()
	case abi.Abandon:
		p.pc = 0
	}
	return c.Result, next == resuming
}

func (p *processor) raise(fault abi.Fault) {
	p.request(abi.Request(abi.HelperRaise)|abi.Request(fault)<<8, [3]mem.Word{}, p.fp, p.pc)
}

// define gives an instruction the result of a helper.
func (p *processor) define(in *bytecode.Instruction, helper abi.Helper, a, b mem.Addr) {
	if result, ok := p.ask(helper, a, b, 0); ok {
		slots(p.fp).set(in.A, int64(result))
	}
}

// finish does what the inner loop left of an instruction.
func (p *processor) finish(in *bytecode.Instruction) {
	f := slots(p.fp)
	symbol := symbolOf(in, p.pc)
	switch op := in.Op; {
	case bytecode.OpLoad <= op && op <= bytecode.OpStoreRef, op == bytecode.OpCheckNull, op == bytecode.OpCallSlot:
		p.raise(abi.FaultNullReference)
	case op == bytecode.OpCheck:
		p.raise(abi.Fault(in.Detail))
	case op == bytecode.OpCheckBounds:
		p.raise(abi.FaultIndexOutOfRange)
	case op == bytecode.OpCompute:
		result, overflows := computation(bytecode.Unpack(in.Detail)).of(f.get(in.B), f.get(in.C))
		if overflows {
			p.raise(abi.FaultOverflow)
		} else {
			f.set(in.A, result)
		}
	case bytecode.OpAtomic <= op && op <= bytecode.OpSaveStack:
		p.finishAccess(in, f)
	case op == bytecode.OpAlloc:
		p.define(in, abi.HelperAllocObject, symbol, 0)
	case op == bytecode.OpAllocArray:
		p.define(in, abi.HelperAllocArray, symbol, f.addr(in.B))
	case op == bytecode.OpInitType:
		p.ask(abi.HelperInitType, symbol, 0, 0)
	case op == bytecode.OpLookup:
		p.finishLookup(in, f, symbol)
	case op == bytecode.OpCheckStore:
		p.checkStore(f.addr(in.A), f.addr(in.B), symbol)
	case op == bytecode.OpHelper:
		if result, ok := p.ask(abi.Helper(in.Detail), f.addr(in.A), f.addr(in.B), f.addr(in.C)); ok {
			p.results[0] = result.Addr()
		}
	default:
		p.finishControl(in, f, symbol)
	}
}

func (p *processor) finishControl(in *bytecode.Instruction, f slots, symbol mem.Addr) {
	switch in.Op {
	case bytecode.OpPoll:
		p.ask(abi.HelperPoll, 0, 0, 0)
	case bytecode.OpEnter:
		if _, ok := p.ask(abi.HelperStackCheck, p.fp-mem.Addr(in.C), 0, 0); ok {
			f.set(in.B, int64(f))
			p.sp = p.fp - mem.Addr(in.A)
		}
	case bytecode.OpCountCall:
		p.ask(abi.HelperHotMethod, 0, 0, 0)
	case bytecode.OpCountLoop:
		if code, ok := p.ask(abi.HelperHotLoop, mem.Addr(in.B), 0, 0); ok && code != 0 {
			p.pc = code.Addr()
		}
	case bytecode.OpTailCall:
		size := mem.Addr(in.A)
		target := f.addr(in.B)
		if target < abi.NullPageSize {
			p.raise(abi.FaultNullReference)
			return
		}
		mem.Copy(p.fp-size, p.sp-bytecode.FrameHeader-size, mem.Size(size))
		p.pc, p.sp = target, p.fp-size
	case bytecode.OpEndFilter:
		p.results[0] = f.addr(in.B)
		p.pc = 0
	case bytecode.OpLink, bytecode.OpJump:
		// A trampoline has no frame of its own, and may have just become a jump.
		args := [3]mem.Word{mem.Word(uint32(in.B)), f.addr(-mem.WordSize).Word()}
		if code, ok := p.request(abi.Request(abi.HelperLink), args, f.addr(0), f.addr(mem.WordSize)); ok {
			p.pc = code.Addr()
		}
	default:
		p.ask(abi.HelperFault, p.pc, 0, 0)
	}
}

func (p *processor) finishLookup(in *bytecode.Instruction, f slots, cache mem.Addr) {
	kind := bytecode.Lookup(in.Detail)
	operand := f.addr(in.B)
	key := operand
	switch {
	case kind == bytecode.OfCast && operand == 0:
		f.set(in.A, 0)
		return
	case kind == bytecode.OfCast:
		cache += mem.Addr(abi.MTCastCache)
		fallthrough
	case kind == bytecode.OfObject:
		key = operand.LoadAddr()
	}
	if value, ok := p.lookUp(cache, key, operand); ok {
		f.set(in.A, int64(value))
	}
}

func (p *processor) lookUp(cache, key, object mem.Addr) (value mem.Addr, hasReturned bool) {
	for entry := firstEntry(cache, key); ; entry += abi.CacheEntrySize {
		switch mem.Addr(entry.Atomic().Load()) {
		case 0:
			answer, hasReturned := p.ask(abi.HelperLookup, cache, key, object)
			return answer.Addr(), hasReturned
		case key:
			return (entry.Add(abi.CacheEntryValue)).LoadAddr(), true
		}
	}
}

func (p *processor) checkStore(array, object, holdsAnything mem.Addr) {
	element := (array.LoadAddr().Add(abi.MTElementType)).LoadAddr()
	if object == 0 || element == holdsAnything || element == object.LoadAddr() {
		return
	}
	if fits, ok := p.lookUp(element.Add(abi.MTCastCache), object.LoadAddr(), object); ok && fits == 0 {
		p.raise(abi.FaultArrayTypeMismatch)
	}
}
