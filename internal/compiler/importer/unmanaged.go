package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/sysv"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Calls to and from C are written in words and floats, which registers.go cuts from values as package sysv says.

// CallsC reports whether the code of a universe calls C itself, for a signature that is plain. The interpreter, which has no
// vector instructions, and the checker call C through Go.
func CallsC(u *types.Universe) bool { return u.HasVectors && !u.IsChecked }

// unmanaged translates calli through a native function pointer. Unless that leads to C and nothing needs converting, the
// runtime is asked for a method to call in its place.
func (c *caller) unmanaged(sig *types.Signature, p irgen.Prototype) {
	home := c.unit.method.Assembly()
	target := c.stack.popAddress()
	args := slices.Clone(c.stack.take(len(p.Params)))
	var direct []guess
	const usual = 1000
	if CallsC(c.im.u) && sysv.IsPlain(home, sig) {
		c.il.prefixes.isTail = false
		direct = append(direct, guess{
			samples: usual,
			test:    func() *ir.Value { return c.leadsToC(target) },
			call:    func() { c.callC(sysv.Of(sig), p, args, target) },
		})
	}
	c.tryGuesses(p, direct, usual, func() {
		linked := c.CallMethod(c.im.env.Linker(home, sig), irgen.Scalar(target))
		c.emitCall(p, args, ir.Symbol{}, linked.Value(), p.Call)
	})
}

func (c *caller) inContext(offset mem.Offset) irgen.Place {
	return irgen.Place{Base: c.b.F.NewValue(ir.OpContext, ir.Ptr), Offset: offset}
}

func (c *caller) leadsToC(pointer *ir.Value) *ir.Value {
	base := c.b.LoadScalar(ir.I64, c.inContext(abi.ContextNotCBase))
	distance := c.b.Op(ir.OpSub, ir.I64, pointer, base)
	return c.b.Compare(ir.GeU, distance, c.b.LoadScalar(ir.I64, c.inContext(abi.ContextNotCSize)))
}

// callC calls a C function, and pushes the result.
func (c *caller) callC(places sysv.Call, p irgen.Prototype, args []irgen.Item, function *ir.Value) {
	call := c.b.F.NewValue(ir.OpCallIndirect, ir.Void)
	call.Call = &ir.Call{Signature: new(ir.Signature), IsToC: true}
	signature := call.Call.Signature
	var result irgen.Place
	if places.ReturnsInMemory {
		result = c.mem.Temp(p.Result)
		call.Args = append(call.Args, result.Base)
	}
	for i, place := range places.Params {
		if place.Registers != nil {
			call.Args = append(call.Args, c.toRegisters(p.Params[i], args[i], place.Registers)...)
		}
	}
	for _, arg := range call.Args {
		signature.Params = append(signature.Params, ir.Param{Type: arg.Type})
	}
	if places.StackSize > 0 {
		stack, size := c.stackArguments(places, p, args)
		call.Args = append(call.Args, stack.Base)
		signature.Params = append(signature.Params, ir.Param{Type: ir.Memory, Size: int32(size)})
	}
	for i, r := range places.Result.Registers {
		signature.Results = append(signature.Results, wordType(p.Result, i, r))
	}
	call.Args = append(call.Args, function)
	c.b.Emit(call)
	var words []*ir.Value
	for i, t := range signature.Results {
		word := c.b.Op(ir.OpResult, t, call)
		word.Int, word.Mem = int64(i), t
		words = append(words, word)
	}
	switch {
	case places.ReturnsInMemory:
		c.stack.push(c.mem.View(p.Result, result))
	case words != nil:
		c.stack.push(c.fromRegisters(p.Result, words))
	}
}

// stackArguments gathers those that do not go in registers, in a block whose size keeps the stack aligned.
func (c *caller) stackArguments(places sysv.Call, p irgen.Prototype, args []irgen.Item) (block irgen.Place, size mem.Size) {
	size = mem.AlignUp(places.StackSize, sysv.StackAlignment)
	block = c.wordsPlace(size)
	for i, place := range places.Params {
		switch s := p.Params[i]; {
		case place.Registers != nil:
		case s.IsStruct:
			c.mem.Store(s, block.Plus(place.Offset), args[i])
		default:
			value := c.mem.Coerce(args[i], s, true).Value()
			c.b.StoreScalar(value.Type, block.Plus(place.Offset), value)
		}
	}
	return block, size
}

// fromC calls a method with the arguments in an [abi.CFrame], and leaves the result there.
func (c *caller) fromC(m *types.Method, p irgen.Prototype, frame irgen.Place) {
	places := sysv.Of(m.Signature())
	args := make([]irgen.Item, len(p.Params))
	for i, place := range places.Params {
		if place.Registers == nil {
			args[i] = c.mem.View(p.Params[i], irgen.Place{Base: c.b.LoadScalar(ir.Ptr, frame.Plus(abi.CFrameStack)), Offset: place.Offset})
			continue
		}
		var words []*ir.Value
		for index, r := range place.Registers {
			words = append(words, c.b.LoadScalar(wordType(p.Params[i], index, r), frame.Plus(abi.ParamOffset(r))))
		}
		args[i] = c.fromRegisters(p.Params[i], words)
	}
	c.direct(m, args)
	switch {
	case places.ReturnsInMemory:
		address := c.b.LoadScalar(ir.Ptr, frame.Plus(abi.CFrameIntegers))
		c.mem.Store(p.Result, irgen.Place{Base: address}, c.stack.pop())
		c.b.StoreScalar(ir.Ptr, frame.Plus(abi.CFrameIntegerResults), address)
	case places.Result.Registers != nil:
		for i, value := range c.toRegisters(p.Result, c.stack.pop(), places.Result.Registers) {
			c.b.StoreScalar(value.Type, frame.Plus(abi.ResultOffset(places.Result.Registers[i])), value)
		}
	}
}
