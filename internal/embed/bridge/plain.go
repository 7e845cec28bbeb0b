//go:build linux

package bridge

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/embed/rawfunc"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A plainCall is a function whose arguments and result are numbers, truth values or strings. It needs no reflection, which would
// cost ten times what the call does.
type plainCall struct {
	// It calls a name in a runtime, or else a function elsewhere.
	rt        *Runtime
	name      *Name
	elsewhere PlainCaller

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

// A PlainCaller is such a function in another process. Its result must be of the kind of the Go type, if that is a string or a truth value.
type PlainCaller func(ctx context.Context, args []Value) (Value, error)

// newPlainCall returns nil unless a shape has only plain types.
func newPlainCall(s shape) *plainCall {
	if len(s.params) > mostParams || s.result != nil && KindOf(s.result) == KindAny {
		return nil
	}
	c := &plainCall{takesContext: s.takesContext, isSingle: s.result != nil && s.result.Kind() == reflect.Float32}
	for _, g := range s.params {
		if KindOf(g) == KindAny {
			return nil
		}
		c.params = append(c.params, plainParam{KindOf(g), uint8(64 - 8*min(g.Size(), 8)), KindOf(g) == KindInt})
	}
	return c
}

// plainCallOf returns nil for a function that needs reflection.
func (s *session) plainCallOf(f *function) *plainCall {
	c := newPlainCall(f.shape)
	if c == nil || !isPlainAs(f.shape.result, &f.method.result, convert.ToGo) {
		return nil
	}
	for i, g := range f.shape.params {
		if !isPlainAs(g, &f.method.params[i], convert.ToManaged) {
			return nil
		}
		c.params[i].kind = f.method.params[i].kind
	}
	c.rt = s.rt
	c.name = &Name{member: f.method.title, scope: f.scope, own: s.targetFor(&member{f.method.title, []*method{f.method}})}
	return c
}

// MakePlain returns a Go function of a type that has passed [CheckFunc]. It is not valid if it needs reflection.
func MakePlain(g reflect.Type, call PlainCaller) reflect.Value {
	s, _ := shapeOf(g)
	c := newPlainCall(s)
	if c == nil {
		return reflect.Value{}
	}
	c.elsewhere = call
	return rawfunc.Make(g, c.call)
}

// callForElsewhere is the other end of MakePlain, whose arguments have the kinds of their Go types.
func (c *plainCall) callForElsewhere(ctx context.Context, args []Value) (Value, error) {
	for i := range args {
		args[i].kind = c.params[i].kind
	}
	return c.rt.Call(ctx, c.name, args)
}

// isPlainAs reports whether the values of a Go type pass as those of a parameter's own kind. Nil stands for no result.
func isPlainAs(g reflect.Type, p *param, direction convert.Direction) bool {
	const wordSize = 8
	switch {
	case g == nil:
		return p.kind != KindAny || p.variable.Kind() == types.Void
	case direction == convert.ToManaged && KindOf(g) == KindUint && p.kind == KindInt:
		return g.Size() < wordSize
	case direction == convert.ToGo && KindOf(g) == KindInt && p.kind == KindUint:
		return p.integer.Size < wordSize
	}
	return p.kind != KindAny && p.kind == KindOf(g)
}

// KindOf returns that of the values of a Go type.
func KindOf(g reflect.Type) Kind {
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
	var value Value
	if c.elsewhere != nil {
		value, err = c.elsewhere(ctx, slices.Clone(args)) // The copy keeps the room on the stack for other calls.
	} else {
		value, err = c.rt.Call(ctx, c.name, args)
	}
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
