package convert

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Member is an instance field or property.
type Member struct {
	Name string
	Type *types.Type
	// Field is nil for a property, which has one or both of the others.
	Field          *types.Field
	Getter, Setter *types.Method
	IsPublic       bool
}

// Members returns a type's public fields and properties, with those that it inherits, and then its other fields.
func Members(t *types.Type) (all []Member) {
	for class := t; class != nil; class = class.Base() {
		for _, f := range class.Fields() {
			if isPublic := f.Flags().Access() == metadata.AccessPublic; !f.IsStatic() {
				all = append(all, Member{Name: strings.Clone(f.Name()), Type: f.Type(), Field: f, IsPublic: isPublic})
			}
		}
		for _, getter := range class.MethodsNamed(func(name string) bool { return strings.HasPrefix(name, "get_") }) {
			if !getter.IsPublic() || getter.IsStatic() || getter.IsGeneric() || len(getter.Signature().Params) > 0 {
				continue
			}
			m := Member{Name: strings.Clone(getter.Name()[len("get_"):]), Type: getter.Signature().Return, Getter: getter, IsPublic: true}
			if setter := class.MethodTaking("set_"+m.Name, m.Type); setter != nil && setter.IsPublic() {
				m.Setter = setter
			}
			all = append(all, m)
		}
	}
	rank := func(m Member) int {
		if m.IsPublic {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(all, func(a, b Member) int { return rank(a) - rank(b) })
	return all
}

var tuples = [...]contract.Type{
	contract.ValueTuple1, contract.ValueTuple2, contract.ValueTuple3, contract.ValueTuple4,
	contract.ValueTuple5, contract.ValueTuple6, contract.ValueTuple7,
}

// IsTuple reports whether a type is a ValueTuple of up to seven items.
func IsTuple(t *types.Type) bool { return slices.ContainsFunc(tuples[:], t.Is) }

// A part is a field of a Go struct, with its counterpart.
type part struct {
	Member
	index   []int
	convert *Conversion
}

// isSettable leaves a read-only field of a class to its constructor.
func (p part) isSettable() bool {
	return p.Setter != nil || p.Field != nil && (p.Field.Owner().IsValueType() || !p.Field.Flags().Has(metadata.FieldInitOnly))
}

// ExportedFields returns those of a Go struct that are copied. It leaves out those that are tagged "-",
// and what lies behind an embedded pointer.
func ExportedFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		for depth := 1; depth < len(f.Index); depth++ {
			if t.FieldByIndex(f.Index[:depth]).Type.Kind() != reflect.Struct {
				return true
			}
		}
		return !f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct || f.Tag.Get("vitro") == "-"
	})
}

func (b *builder) parts(p Pair) (parts []part, err error) {
	members := Members(p.Managed)
	if p.Managed.IsReference() && !p.IsNative {
		members = slices.DeleteFunc(members, func(m Member) bool { return !m.IsPublic })
	}
	for i, f := range ExportedFields(p.Go) {
		name := cmp.Or(f.Tag.Get("vitro"), f.Name)
		if IsTuple(p.Managed) {
			name = fmt.Sprint("Item", i+1)
		}
		index := slices.IndexFunc(members, func(m Member) bool { return m.Name == name })
		if index < 0 {
			index = slices.IndexFunc(members, func(m Member) bool { return strings.EqualFold(m.Name, name) })
		}
		if index < 0 {
			const format = "field %s of Go's %v: .NET's %s has no field or property %s"
			return nil, fmt.Errorf(format, f.Name, p.Go, lookup.Spell(p.Managed), name)
		}
		convert, err := b.find(p.With(f.Type, members[index].Type))
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		parts = append(parts, part{members[index], f.Index, convert})
	}
	// A struct that keeps its state private, such as big.Int, would arrive empty.
	if len(parts) == 0 && (len(members) > 0 || p.Managed == b.table.Universe.Core.Object && p.Go.NumField() > 0) {
		return nil, errOther
	}
	return parts, nil
}

// record converts a Go struct to and from a struct or class, by the names of its fields.
func (b *builder) record(p Pair) (Conversion, error) {
	direction := p.Direction
	if direction == IntoObject && p.Go.Kind() == reflect.Pointer {
		p.Go = p.Go.Elem()
		p.Direction = ToManaged
	}
	if p.Go.Kind() != reflect.Struct || !p.Managed.IsNamed() || p.Managed.Underlying().Kind().IsPrimitive() || p.Managed.IsByRefLike() {
		return Conversion{}, errOther
	}
	if p.Managed.IsNullable() {
		return Conversion{}, fmt.Errorf("%w; use a pointer", p.mismatch())
	}
	parts, err := b.parts(p)
	switch {
	case err != nil:
		return Conversion{}, err
	case direction == ToGo:
		return Conversion{Run: toStruct(p.Managed, parts)}, nil
	case direction == IntoObject:
		parts = slices.DeleteFunc(parts, func(p part) bool { return !p.isSettable() })
		return Conversion{Run: func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			if o := t.Objects.Load(at); o != 0 {
				setParts(t, parts, g.Elem(), o.Addr(), o.Data(), depth)
			}
		}}, nil
	}
	constructor, passed, rest, err := b.constructorFor(p, parts)
	return Conversion{Run: fromStruct(p.Managed, constructor, passed, rest)}, err
}

// placeOf returns what the methods of a value take as their this, and where its fields lie.
func placeOf(t *vm.Thread, of *types.Type, at mem.Addr) (this, fields mem.Addr) {
	if of.IsValueType() {
		return at, at
	}
	o := t.Objects.Load(at)
	return o.Addr(), o.Data()
}

func toStruct(of *types.Type, parts []part) Run {
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
		this, fields := placeOf(t, of, at)
		g.SetZero()
		if this == 0 {
			return
		}
		scope := t.Scope()
		for _, p := range parts {
			if p.Field != nil {
				at = fields.Add(p.Field.Offset())
			} else {
				at = callOn(t, p.Getter, this)
			}
			p.convert.Run(t, g.FieldByIndex(p.index), at, deeper(t, depth))
			t.Release(scope)
		}
	}
}

// constructorFor picks the public constructor that takes the fewest of the parts, and leaves only settable ones. It is
// nil for a struct that needs none.
func (b *builder) constructorFor(p Pair, parts []part) (chosen *types.Method, passed, rest []part, err error) {
	isUnsettable := func(p part) bool { return !p.isSettable() }
	if p.Managed.IsValueType() && !slices.ContainsFunc(parts, isUnsettable) {
		return p.Managed.DefaultConstructor(), nil, parts, nil
	}
	for _, m := range p.Managed.MethodsNamed(func(name string) bool { return name == ".ctor" }) {
		var taken []part
		left := slices.Clone(parts)
		for i, param := range lookup.Params(m) {
			index := slices.IndexFunc(left, func(p part) bool { return strings.EqualFold(p.Name, param.Name) })
			if index < 0 {
				break
			}
			argument := left[index]
			argument.convert, err = b.find(p.With(p.Go.FieldByIndex(argument.index).Type, m.Signature().Params[i]))
			if err != nil {
				break
			}
			taken = append(taken, argument)
			left = slices.Delete(left, index, index+1)
		}
		fits := m.IsPublic() && len(taken) == len(m.Signature().Params) && !slices.ContainsFunc(left, isUnsettable)
		if fits && !p.Managed.IsAbstract() && (chosen == nil || len(taken) < len(passed)) {
			chosen = m
			passed = taken
			rest = left
		}
	}
	if chosen != nil {
		return chosen, passed, rest, nil
	}
	if index := slices.IndexFunc(parts, isUnsettable); index >= 0 {
		const format = "%w: %s cannot be set, and no public constructor takes it from those fields"
		return nil, nil, nil, fmt.Errorf(format, p.mismatch(), parts[index].Name)
	}
	return nil, nil, nil, fmt.Errorf("%w: no public constructor takes only those fields", p.mismatch())
}

func (p part) argument(t *vm.Thread, g reflect.Value, depth int) argument {
	return func(at mem.Addr) { p.convert.Run(t, g.FieldByIndex(p.index), at, deeper(t, depth)) }
}

func fromStruct(of *types.Type, constructor *types.Method, passed, rest []part) Run {
	return func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
		if of.IsValueType() {
			mem.Clear(at, of.Size())
		} else {
			t.Objects.Store(at, t.Objects.New(of))
		}
		this, fields := placeOf(t, of, at)
		if constructor != nil {
			args := []argument{word(this)}
			for _, p := range passed {
				args = append(args, p.argument(t, g, depth))
			}
			call(t, constructor, args...)
		}
		setParts(t, rest, g, this, fields, depth)
	}
}

func setParts(t *vm.Thread, parts []part, g reflect.Value, this, fields mem.Addr, depth int) {
	scope := t.Scope()
	for _, p := range parts {
		if p.Field != nil {
			p.argument(t, g, depth)(fields.Add(p.Field.Offset()))
		} else {
			callOn(t, p.Setter, this, p.argument(t, g, depth))
		}
		t.Release(scope)
	}
}
