//go:build linux

package bridge

import (
	"context"
	"errors"
	"math"
	"reflect"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/embed/rawfunc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A plainCall is a function whose arguments and result are numbers, truth values or strings. It needs no reflection, which would
// cost ten times what the call does.
type plainCall struct {
	rt           *Runtime
	name         *Name
	takesContext bool
	params       []plainParam
	// isSingle says that the result is a float32.
	isSingle bool
}

// mostParams lets the arguments lie on the stack.
const mostParams = 16

type plainParam struct {
	kind Kind
	// unused is how many of a word's bits a number lacks.
	unused   uint8
	isSigned bool
}

// plain returns the Go function, which is not valid if it needs reflection.
func (s *session) plain(f *function) reflect.Value {
	if len(f.shape.params) > mostParams || !isPlainAs(f.shape.result, &f.method.result, convert.ToGo) {
		return reflect.Value{}
	}
	c := &plainCall{rt: s.rt, takesContext: f.shape.takesContext}
	c.isSingle = f.shape.result != nil && f.shape.result.Kind() == reflect.Float32
	for i, g := range f.shape.params {
		p := &f.method.params[i]
		if !isPlainAs(g, p, convert.ToManaged) {
			return reflect.Value{}
		}
		c.params = append(c.params, plainParam{p.kind, uint8(64 - 8*min(g.Size(), 8)), kindOf(g) == KindInt})
	}
	c.name = &Name{member: f.method.title, scope: f.scope, own: s.targetFor(&member{f.method.title, []*method{f.method}})}
	return rawfunc.Make(f.shape.goType, c.call)
}

// isPlainAs reports whether the values of a Go type pass as those of a parameter's own kind. Nil stands for no result.
func isPlainAs(g reflect.Type, p *param, direction convert.Direction) bool {
	const wordSize = 8
	switch {
	case g == nil:
		return p.kind != KindAny || p.variable.Kind() == types.Void
	case direction == convert.ToManaged && kindOf(g) == KindUint && p.kind == KindInt:
		return g.Size() < wordSize
	case direction == convert.ToGo && kindOf(g) == KindInt && p.kind == KindUint:
		return p.integer.Size < wordSize
	}
	return p.kind != KindAny && p.kind == kindOf(g)
}

func kindOf(g reflect.Type) Kind {
	switch zero := reflect.Zero(g); {
	case zero.CanInt():
		return KindInt
	case zero.CanUint():
		return KindUint
	case zero.CanFloat():
		return KindFloat
	case g.Kind() == reflect.Bool:
		return KindBool
	case g.Kind() == reflect.String:
		return KindString
	}
	return KindAny
}

// ErrNilContext reports a call with no context.
var ErrNilContext = errors.New("the context is nil")

func (c *plainCall) call(in rawfunc.Args) (result rawfunc.Result, err error) {
	ctx := context.Background()
	if c.takesContext {
		ctx = in.Context()
	}
	if ctx == nil {
		return result, ErrNilContext
	}
	var room [4]Value
	args := room[:0]
	if len(c.params) > len(room) {
		args = make([]Value, 0, mostParams)
	}
	args = args[:len(c.params)]
	for i, p := range c.params {
		p.read(&in, &args[i])
	}
	value, err := c.rt.Call(ctx, c.name, args)
	switch {
	case err != nil:
	case value.kind == KindString:
		result.Text = value.Text()
	case c.isSingle:
		result.Bits = uint64(math.Float32bits(float32(math.Float64frombits(value.bits))))
	default:
		result.Bits = value.bits
	}
	return result, err
}

// read fills a zero Value.
func (p plainParam) read(in *rawfunc.Args, v *Value) {
	if p.kind == KindString {
		*v = String(in.Text())
		return
	}
	v.kind = p.kind
	unused := p.unused % 64
	bits := in.Bits() << unused
	switch {
	case p.isSigned:
		v.bits = uint64(int64(bits) >> unused)
	case p.kind == KindFloat && unused > 0:
		v.bits = math.Float64bits(float64(math.Float32frombits(uint32(bits >> unused))))
	default:
		v.bits = bits >> unused
	}
}
