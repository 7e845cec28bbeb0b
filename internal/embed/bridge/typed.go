package bridge

import (
	"context"
	"math"
	"reflect"

	"github.com/vitro/vitro/internal/typesys/types"
)

// reflect.MakeFunc costs several times what a call does. So the commonest function types, with a context and up to two
// numbers or strings, are ordinary closures. Each step below fixes one type parameter.

type plainType interface {
	int | int32 | int64 | float64 | string
}

// A typedCall is the method behind such a closure.
type typedCall struct {
	rt   *Runtime
	name *Name
}

// typed returns a closure for a function, or nil if it needs reflection.
func (s *session) typed(f *function) any {
	if !f.shape.takesContext || len(f.shape.params) > 2 || !isPlainAs(f.shape.result, &f.method.result) {
		return nil
	}
	for i, g := range f.shape.params {
		if !isPlainAs(g, &f.method.params[i]) {
			return nil
		}
	}
	c := typedCall{s.rt, &Name{member: f.method.title, own: s.targetFor(&member{f.method.title, []*method{f.method}})}}
	switch f.shape.result {
	case nil:
		return withParams[none](c, f.shape.params)
	case reflect.TypeFor[bool]():
		return withParams[bool](c, f.shape.params)
	case reflect.TypeFor[int]():
		return withParams[int](c, f.shape.params)
	case reflect.TypeFor[int32]():
		return withParams[int32](c, f.shape.params)
	case reflect.TypeFor[int64]():
		return withParams[int64](c, f.shape.params)
	case reflect.TypeFor[float64]():
		return withParams[float64](c, f.shape.params)
	case reflect.TypeFor[string]():
		return withParams[string](c, f.shape.params)
	}
	return nil
}

// isPlainAs reports whether the Values of a Go type are of a parameter's own kind. Nil stands for no result.
func isPlainAs(g reflect.Type, p *param) bool {
	if g == nil {
		return p.kind != KindAny || p.variable.Kind() == types.Void
	}
	switch g.Kind() {
	case reflect.Int, reflect.Int32, reflect.Int64:
		return p.kind == KindInt
	case reflect.Float64:
		return p.kind == KindFloat
	case reflect.String:
		return p.kind == KindString
	case reflect.Bool:
		return p.kind == KindBool
	}
	return false
}

// none takes the place of a result or parameter that a function lacks.
type none struct{}

func withParams[R any](c typedCall, params []reflect.Type) any {
	if len(params) == 0 {
		return withOrWithout[R](func(ctx context.Context) (R, error) { return call[R](ctx, c) },
			func(ctx context.Context) error { return discard(call[R](ctx, c)) })
	}
	switch params[0] {
	case reflect.TypeFor[int]():
		return withFirst[R, int](c, params[1:])
	case reflect.TypeFor[int32]():
		return withFirst[R, int32](c, params[1:])
	case reflect.TypeFor[int64]():
		return withFirst[R, int64](c, params[1:])
	case reflect.TypeFor[float64]():
		return withFirst[R, float64](c, params[1:])
	case reflect.TypeFor[string]():
		return withFirst[R, string](c, params[1:])
	}
	return nil
}

func withFirst[R any, A plainType](c typedCall, rest []reflect.Type) any {
	if len(rest) == 0 {
		return withOrWithout[R](func(ctx context.Context, a A) (R, error) { return call[R](ctx, c, plain(a)) },
			func(ctx context.Context, a A) error { return discard(call[R](ctx, c, plain(a))) })
	}
	switch rest[0] {
	case reflect.TypeFor[int]():
		return withBoth[R, A, int](c)
	case reflect.TypeFor[int32]():
		return withBoth[R, A, int32](c)
	case reflect.TypeFor[int64]():
		return withBoth[R, A, int64](c)
	case reflect.TypeFor[float64]():
		return withBoth[R, A, float64](c)
	case reflect.TypeFor[string]():
		return withBoth[R, A, string](c)
	}
	return nil
}

func withBoth[R any, A, B plainType](c typedCall) any {
	return withOrWithout[R](func(ctx context.Context, a A, b B) (R, error) { return call[R](ctx, c, plain(a), plain(b)) },
		func(ctx context.Context, a A, b B) error { return discard(call[R](ctx, c, plain(a), plain(b))) })
}

func withOrWithout[R any](withResult, without any) any {
	if reflect.TypeFor[R]() == reflect.TypeFor[none]() {
		return without
	}
	return withResult
}

func discard[R any](_ R, err error) error { return err }

//go:noinline
func plain[T plainType](value T) Value {
	switch value := any(value).(type) {
	case int:
		return Number(KindInt, uint64(value))
	case int32:
		return Number(KindInt, uint64(value))
	case int64:
		return Number(KindInt, uint64(value))
	case float64:
		return Number(KindFloat, math.Float64bits(value))
	}
	return String(any(value).(string))
}

func call[R any](ctx context.Context, c typedCall, args ...Value) (result R, err error) {
	value, err := c.rt.Call(ctx, c.name, args)
	if err != nil {
		return result, err
	}
	switch to := any(&result).(type) {
	case *bool:
		*to = value.bits != 0
	case *int:
		*to = int(value.bits)
	case *int32:
		*to = int32(value.bits)
	case *int64:
		*to = int64(value.bits)
	case *float64:
		*to = math.Float64frombits(value.bits)
	case *string:
		*to = value.Text()
	}
	return result, nil
}
