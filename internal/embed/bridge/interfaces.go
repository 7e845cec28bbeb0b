//go:build linux

package bridge

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/embed/gomethod"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Implementation implements [convert.Env].
func (e env) Implementation(p convert.Pair, find convert.Find) (convert.Run, error) {
	class := e.rt.newGoClass(strings.TrimPrefix(p.Go.String(), "*"), p.Managed)
	for _, face := range append([]*types.Type{p.Managed}, p.Managed.Interfaces()...) {
		for _, m := range face.Methods() {
			if err := class.implement(find, p.Go, m); err != nil {
				return nil, fmt.Errorf("%v does not implement %s: %w", p.Go, lookup.Spell(p.Managed), err)
			}
		}
	}
	if p.Go.Kind() == reflect.Pointer {
		class.compareByPointer()
	}
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, _ int) {
		at.StoreAddr(0)
		if !isNil(g) {
			t.Objects.Store(at, class.newObject(t, e.rt.keep(g)))
		}
	}, nil
}

// compareByPointer makes the objects of one Go pointer equal, so that a listener which one call has added can be removed by another.
func (c *goClass) compareByPointer() {
	u := c.rt.vm.Types
	c.override(u.CoreMethod(contract.ObjectEquals), func(t *vm.Thread, g reflect.Value, frame mem.Addr) {
		other := c.rt.goValueIn(t, argument[vm.Object](frame, 1))
		mem.Store(frame, other.IsValid() && c.rt.identityOf(g) == c.rt.identityOf(other))
	})
	c.override(u.CoreMethod(contract.ObjectGetHashCode), func(_ *vm.Thread, g reflect.Value, frame mem.Addr) {
		mem.Store(frame, int32(c.rt.identityOf(g)))
	})
}

// isNil is false for a slice or a map, whose methods work with none.
func isNil(g reflect.Value) bool {
	switch g.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan:
		return g.IsNil()
	}
	return false
}

// implement overrides a method of an interface with the first of a Go type's that has one of its names, and fits.
func (c *goClass) implement(find convert.Find, g reflect.Type, m *types.Method) error {
	switch {
	case m.IsStatic() && m.IsAbstract():
		return fmt.Errorf("%s is static", lookup.SpellMethod(m))
	case m.IsStatic() || !m.IsOverridable():
		return nil
	}
	names := goNamesFor(m)
	var mismatches []error
	for _, name := range names {
		method, ok := gomethod.Find(g, name)
		if !ok {
			continue
		}
		err := c.overrideWith(find, m, method)
		if err == nil {
			return nil
		}
		mismatches = append(mismatches, fmt.Errorf("its method %s does not fit %s: %w", name, lookup.SpellMethod(m), err))
	}
	switch {
	case !m.IsAbstract() && (mismatches == nil || isOverloaded(m)):
		return nil // The interface's own body stays.
	case mismatches == nil:
		return fmt.Errorf("it has no method %s for %s%s", names[0], lookup.SpellMethod(m), pointerAdvice(g, names[0]))
	case isOverloaded(m):
		mismatches = append(mismatches, fmt.Errorf("name the method for that overload %s", GoOverloadName(m)))
	}
	return errors.Join(mismatches...)
}

func pointerAdvice(g reflect.Type, name string) string {
	if _, ok := gomethod.Find(reflect.PointerTo(g), name); ok {
		return "; a pointer to it has"
	}
	return ""
}

func isOverloaded(m *types.Method) bool {
	return len(m.Owner().MethodsNamed(func(name string) bool { return name == m.Name() })) > 1
}

// GoName returns the usual name of the Go method that stands for a managed one.
func GoName(m *types.Method) string {
	if prefix, rest, ok := strings.Cut(m.Name(), "_"); ok && slices.Contains([]string{"get", "set", "add", "remove"}, prefix) {
		return capitalized(strings.TrimPrefix(prefix, "get")) + capitalized(rest)
	}
	return capitalized(m.Name())
}

// goNamesFor returns all the names that it may have, the usual one first.
func goNamesFor(m *types.Method) []string {
	name := GoName(m)
	names := []string{name, GoOverloadName(m)}
	plain, isAsync := strings.CutSuffix(name, "Async")
	if isAsync {
		names = append(names, plain)
	}
	if plain == "Dispose" {
		names = append(names, "Close")
	}
	return slices.Compact(names)
}

// GoOverloadName is GoName with the names of the parameters.
func GoOverloadName(m *types.Method) string {
	name := GoName(m)
	separator := "With"
	for i, param := range lookup.Params(m) {
		if !IsToken(m.Signature().Params[i]) {
			name += separator + capitalized(param.Name)
			separator = ""
		}
	}
	return name
}

func capitalized(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + name[size:]
}

// overrideWith checks a generic method as it would be with object for each of its arguments, and again for each instantiation.
func (c *goClass) overrideWith(find convert.Find, m *types.Method, method reflect.Method) error {
	s, err := shapeOf(gomethod.Bind(reflect.Zero(method.Type.In(0)), method.Index).Type())
	if err != nil {
		return err
	}
	bodyFor := func(call *callback) goMethod {
		return func(t *vm.Thread, g reflect.Value, frame mem.Addr) { call.call(t, c.rt.methodOf(g, method), frame) }
	}
	if !m.IsGeneric() {
		call, err := c.rt.newCallback(find, s, m, mem.WordSize, false)
		if err == nil {
			c.override(m, bodyFor(call))
		}
		return err
	}
	if sample := WithObjects(m); sample != nil {
		if _, err := c.rt.newCallback(find, s, sample, mem.WordSize, false); err != nil {
			return err
		}
	}
	c.overrideGeneric(m, func(instance *types.Method) goMethod {
		call, err := c.rt.newCallback(c.rt.table.Find, s, instance, mem.WordSize, false)
		if err == nil {
			return bodyFor(call)
		}
		const message = "Go's method %s does not fit %s: %v."
		failure := vm.Failf(contract.InvalidCastException, message, method.Name, lookup.SpellMethod(instance), err)
		return func(*vm.Thread, reflect.Value, mem.Addr) { panic(failure) }
	})
	return nil
}

// WithObjects instantiates a generic method with object, or returns nil if its constraints forbid that.
func WithObjects(m *types.Method) *types.Method {
	objects := slices.Repeat([]*types.Type{m.Owner().Universe().Core.Object}, len(m.Args()))
	sample, _ := types.Try(func() *types.Method {
		instance := m.Instantiate(objects...)
		instance.CheckConstraints()
		return instance
	})
	return sample
}
