package intrinsic

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Call is a call that may be expanded.
type Call struct {
	Method *types.Method
	Proto  irgen.Prototype
	// Args has the arguments, this included. They have not been converted to the parameters' types.
	Args []irgen.Item
	// IsOwnBody says that the expansion becomes the method's own body, for callers by pointer or by reflection.
	IsOwnBody bool

	B    *irgen.Builder
	Mem  *irgen.Memory
	Host Host
}

// A Host is what an expansion may ask of the importer.
type Host interface {
	// CallMethod calls a method directly, and returns its result.
	CallMethod(m *types.Method, args ...irgen.Item) irgen.Item
	// Return returns from the method that is being imported. It is for that method's own body only.
	Return(result irgen.Item)
	// ExactType returns the type of the object that a value refers to, or nil if that is not known.
	ExactType(v *ir.Value) *types.Type
}

// An Expansion writes the code for a call. If it declines, it has emitted nothing that has an effect.
type Expansion func(c *Call) Result

// A Result is what an expansion gives. The zero value is for a method that returns nothing.
type Result struct {
	Item       irgen.Item
	IsDeclined bool
}

var void, declined = Result{}, Result{IsDeclined: true}

func item(it irgen.Item) Result { return Result{Item: it} }

func value(v *ir.Value) Result { return item(irgen.Scalar(v)) }

func (c *Call) boolean(holds bool) Result { return value(c.B.F.BoolConst(holds)) }

// arg returns a scalar argument, converted to its parameter's type.
func (c *Call) arg(index int) *ir.Value {
	return c.Mem.Coerce(c.Args[index], c.Proto.Params[index], true).Value()
}

// word returns an argument that is an address, a reference or a signed integer, as 64 bits.
func (c *Call) word(index int) *ir.Value { return c.B.Widen(c.Args[index].Integer(), false) }

// size returns an argument that is an unsigned integer, as 64 bits.
func (c *Call) size(index int) *ir.Value { return c.B.Widen(c.Args[index].Integer(), true) }

// pointee returns the place that an argument points at.
func (c *Call) pointee(index int) irgen.Place { return irgen.Pointee(c.word(index)) }

// typeArg returns the method's first type argument.
func (c *Call) typeArg() *types.Type { return c.Method.Args()[0] }

// resultType returns the type of a scalar result.
func (c *Call) resultType() ir.Type { return c.Proto.Result.Parts[0].Mem }

func (c *Call) hasVectors() bool { return c.Method.Owner().Universe().HasVectors }

// inContext returns a place in the thread's abi.Context.
func (c *Call) inContext(offset mem.Offset) irgen.Place {
	return irgen.Place{Base: c.B.F.NewValue(ir.OpContext, ir.Ptr), Offset: offset}
}

// contextInt reads 32 bits there.
func (c *Call) contextInt(offset mem.Offset) *ir.Value {
	return c.B.LoadScalar(ir.I32, c.inContext(offset))
}

// Unsupported expands a call into a throw of PlatformNotSupportedException.
func Unsupported(c *Call) Result {
	c.B.Check(c.B.Int32(0), abi.FaultPlatformNotSupported)
	if c.Proto.Result.Size == 0 {
		return void
	}
	return item(c.Mem.ZeroItem(c.Proto.Result))
}

func alwaysTrue(c *Call) Result  { return c.boolean(true) }
func alwaysFalse(c *Call) Result { return c.boolean(false) }
