package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

func (w *thread) judgeCall(site *types.Signature, pointer mem.Addr) bool {
	target := w.rt.MethodAt(pointer)
	if target == nil {
		if !w.checker.engine.WasCode(pointer) {
			return true
		}
		return w.report(DanglingFunction, "This calls through a pointer to code that was unloaded.", nil)
	}
	given := site.Params
	taken := target.AllParams()
	if site.HasThis() && !target.IsStatic() {
		taken = taken[1:]
	} else if site.HasThis() {
		given = append([]*types.Type{w.rt.Types.Core.Object}, given...)
	}
	agree := mayStandFor
	if len(given) > 0 && len(taken) > 0 && site.HasThis() == target.IsStatic() && isPassedAlike(given[0], taken[0]) {
		// Only one side has a receiver, whose class is checked where it is used.
		taken = append([]*types.Type{given[0]}, taken[1:]...)
	}
	if target.IsDynamic() && site.IsUnmanaged() {
		// A delegate's pointer has C's forms of its types, which only the marshaller can compare.
		agree = func(a, b *types.Type) bool {
			return a.Size() > 0 == (b.Size() > 0) && (isFloat(a) == isFloat(b) || isStruct(a))
		}
	}
	switch problem := conventionProblem(site, target); {
	case !slices.EqualFunc(given, taken, agree) || !agree(target.Signature().Return, site.Return):
		return w.report(SignatureMismatch, fmt.Sprintf("This calls %s, which is %s, as if it were %s.", lookup.Title(target),
			pointerText(taken, target.Signature().Return), pointerText(given, site.Return)), nil)
	case problem != "":
		return w.report(SignatureMismatch, "This calls "+lookup.Title(target)+problem, nil)
	}
	return !target.Context().IsCollectible()
}

func conventionProblem(site *types.Signature, target *types.Method) string {
	if target.IsDynamic() || !target.HasBody() {
		return ""
	}
	switch isForNative := target.HasAttribute("System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute"); {
	case isForNative == site.IsUnmanaged():
		return ""
	case isForNative:
		return ", which is UnmanagedCallersOnly, through a managed function pointer."
	}
	return ", which is not UnmanagedCallersOnly, through an unmanaged function pointer."
}

func pointerText(params []*types.Type, result *types.Type) string {
	var names []string
	for _, t := range append(slices.Clone(params), result) {
		names = append(names, lookup.Spell(t))
	}
	return "delegate*<" + strings.Join(names, ", ") + ">"
}

func isFloat(t *types.Type) bool { return t.Kind() == types.Float32 || t.Kind() == types.Float64 }

// isNumber leaves out the native integers, in which programs keep addresses.
func isNumber(t *types.Type) bool {
	return t.Underlying().Kind() == types.Int64 || t.Underlying().Kind() == types.UInt64
}

func isStruct(t *types.Type) bool { return t.Underlying().Kind() == types.ValueType }

// unwrapped returns the type of a struct's only field, as often as there is one.
func unwrapped(t *types.Type) *types.Type {
	for isStruct(t) {
		fields := instanceFields(t)
		if len(fields) != 1 || fields[0].Type().Size() != t.Size() {
			break
		}
		t = fields[0].Type()
	}
	return t
}

func instanceFields(t *types.Type) []*types.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields()), (*types.Field).IsStatic)
}

// mayStandFor reports whether a value of one type may arrive where another is declared.
func mayStandFor(given, taken *types.Type) bool {
	switch {
	case given.IsReference() && taken.IsReference():
		return given.CastsTo(taken)
	case given.Kind() == types.ByRef && taken.Kind() == types.ByRef && given.Elem().Size() > 1 && taken.Elem().Size() > 1:
		// A ref byte is how programs spell a reference to anything. A callee may write, so a class has no variance here.
		return isPassedAlike(given.Elem(), taken.Elem()) && (!given.Elem().IsReference() || given.Elem() == taken.Elem())
	}
	return isPassedAlike(given, taken)
}

// isPassedAlike lets one kind of reference, pointer or integer stand for another of its size.
func isPassedAlike(a, b *types.Type) bool {
	a = unwrapped(a)
	b = unwrapped(b)
	switch {
	case a == b:
		return true
	case a.Kind() == types.ByRef && isNumber(b), b.Kind() == types.ByRef && isNumber(a):
		return false
	case isStruct(a) && isStruct(b):
		return a.Size() == b.Size() && slices.EqualFunc(instanceFields(a), instanceFields(b), func(x, y *types.Field) bool {
			return x.Offset() == y.Offset() && isPassedAlike(x.Type(), y.Type())
		})
	}
	return a.Size() == b.Size() && a.IsReference() == b.IsReference() && isFloat(a) == isFloat(b) && isStruct(a) == isStruct(b)
}
