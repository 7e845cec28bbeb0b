//go:build linux

package bridge

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A member is all that a name may mean: overloads, or the ways to read and write a property or field.
type member struct {
	name    string
	methods []*method
}

// A memberKey has an assembly and "Type::Name", or an object's type and "Name".
type memberKey struct {
	assembly *types.Assembly
	owner    *types.Type
	name     string
}

func (s *session) member(key memberKey) *member {
	if known, ok := s.rt.members.Load(key); ok {
		return known.(*member)
	}
	m := &member{name: key.name}
	s.thread.Loading(func() { m.methods = s.rt.resolve(key) })
	known, _ := s.rt.members.LoadOrStore(key, m)
	return known.(*member)
}

func (rt *Runtime) resolve(key memberKey) []*method {
	finder := lookup.Finder{Program: key.assembly}
	owners := []*types.Type{key.owner}
	var pattern lookup.Member
	var err error
	if key.owner != nil {
		finder.Program = key.owner.Assembly()
		pattern, err = finder.ParseMember(key.name)
		key.name = lookup.Spell(key.owner) + "::" + key.name
	} else {
		owners, pattern, err = finder.Split(key.name)
	}
	if len(owners) > 1 {
		if closed := slices.DeleteFunc(slices.Clone(owners), (*types.Type).IsOpen); len(closed) > 0 {
			owners = closed
		}
	}
	switch {
	case err != nil:
		refuse(err)
	case len(owners) > 1:
		refuse(fmt.Errorf("%q could mean %s or %s; give the type's full name", key.name, lookup.Spell(owners[0]), lookup.Spell(owners[1])))
	case len(owners) == 0:
		refuse(finder.NoMatch(key.name, nil))
	}
	found := candidates(owners[0], pattern)
	if key.owner != nil {
		found = slices.DeleteFunc(found, func(m *method) bool { return !m.hasThis })
	}
	if public := slices.DeleteFunc(slices.Clone(found), func(m *method) bool { return !m.isPublic }); len(public) > 0 {
		found = public
	}
	if len(found) == 0 {
		refuse(finder.NoMatch(key.name, owners))
	}
	return found
}

// candidates looks in a type, its bases and its interfaces, nearest first. What a nearer one hides is left out.
func candidates(owner *types.Type, pattern lookup.Member) (found []*method) {
	if pattern.Name == ConvertName {
		return []*method{newConversion(owner)}
	}
	var scopes []*types.Type
	for class := owner; class != nil; class = class.Base() {
		scopes = append(scopes, class)
	}
	if pattern.Name == ".ctor" {
		scopes = scopes[:1]
		if owner.IsValueType() && owner.DefaultConstructor() == nil && len(pattern.Params) == 0 {
			found = append(found, newZeroValue(owner))
		}
	}
	add := func(scope *types.Type) {
		for _, m := range declared(scope, pattern) {
			if !slices.ContainsFunc(found, func(nearer *method) bool { return nearer.owner != m.owner && nearer.hides(m) }) {
				found = append(found, m)
			}
		}
	}
	for _, scope := range scopes {
		add(scope)
	}
	if len(found) == 0 || owner.IsInterface() {
		for _, face := range owner.Interfaces() {
			add(face)
		}
	}
	return found
}

func declared(owner *types.Type, pattern lookup.Member) (found []*method) {
	for _, prefix := range []string{"", "get_", "set_"} {
		named := pattern
		named.Name = prefix + pattern.Name
		for _, m := range named.MethodsOf(owner) {
			found = append(found, newMethod(m))
		}
	}
	if f := owner.FieldNamed(pattern.Name); f != nil && f.Owner() == owner {
		found = append(found, newFieldAccess(f, readsField))
		if !f.Flags().Has(metadata.FieldInitOnly | metadata.FieldLiteral) {
			found = append(found, newFieldAccess(f, writesField))
		}
	}
	return found
}

// choose returns the method that costs least for a number of arguments, given what each costs or why it cannot be used.
// As in C#, one that needs no default comes first.
func (m *member) choose(count int, cost func(*method) (int, error)) (*method, error) {
	exact := m.filter(func(each *method) bool { return len(each.params) == count })
	all := m.filter(func(each *method) bool { return each.takes(count) })
	if len(all) == 0 {
		all = m.methods
	}
	if len(exact) > 0 && len(exact) < len(all) {
		if chosen, err := m.cheapest(exact, cost); err == nil {
			return chosen, nil
		}
	}
	return m.cheapest(all, cost)
}

// filter keeps those that are unusable too, so that the error can say why.
func (m *member) filter(isWanted func(*method) bool) []*method {
	return slices.DeleteFunc(slices.Clone(m.methods), func(each *method) bool { return each.unusable == nil && !isWanted(each) })
}

// cheapest breaks a tie by the fewest parameters, and then by which can be cancelled.
func (m *member) cheapest(methods []*method, cost func(*method) (int, error)) (*method, error) {
	const perCost = 1 << 16 // more than any number of parameters
	var best []*method
	var reasons []error
	least := 0
	for _, each := range methods {
		total, err := 0, each.unusable
		if err == nil {
			total, err = cost(each)
		}
		total = 2*(perCost*total+len(each.params)) - min(len(each.tokens), 1)
		switch {
		case err != nil:
			reasons = append(reasons, fmt.Errorf("%s: %w", each.title, err))
		case len(best) == 0 || total < least:
			best = []*method{each}
			least = total
		case total == least:
			best = append(best, each)
		}
	}
	switch {
	case len(best) == 1:
		return best[0], nil
	case len(best) > 1:
		return nil, fmt.Errorf("%q could mean %s or %s; give its parameter list", m.name, best[0].title, best[1].title)
	case len(reasons) == 1:
		return nil, reasons[0]
	}
	const mostListed = 8
	return nil, fmt.Errorf("no overload of %s fits:\n%w", m.name, errors.Join(reasons[:min(len(reasons), mostListed)]...))
}

// pick returns the method for some arguments.
func (s *session) pick(m *member, args []Value) (chosen *method) {
	if only := m.methods[0]; len(m.methods) == 1 && only.unusable == nil && only.takes(len(args)) {
		return only
	}
	var err error
	s.thread.Loading(func() {
		chosen, err = m.choose(len(args), func(each *method) (total int, err error) {
			if !each.takes(len(args)) {
				return 0, each.countError(len(args))
			}
			for i, arg := range args {
				cost, err := s.costOf(&each.params[i], arg)
				if err != nil {
					return 0, fmt.Errorf("%s: %w", each.params[i].name, err)
				}
				total += cost
			}
			return total, nil
		})
	})
	if err != nil {
		refuse(err)
	}
	return chosen
}

// costOf judges a handle by its object, and prefers the parameter whose type is nearest to that.
func (s *session) costOf(p *param, arg Value) (int, error) {
	if arg.kind == KindOmitted {
		return 0, p.checkOmitted()
	}
	g := arg.reflected()
	passing, err := p.passingOf(s.rt.table.Find, g.Type())
	if err != nil {
		return 0, err
	}
	// An integer that is out of range goes to a wider overload. If there is none, the call says that it does not fit.
	const costOutOfRange = 1 << 10
	if p.integer.Size > 0 && !p.integer.HasRoomFor(g) {
		return passing.cost + costOutOfRange, nil
	}
	if g.Kind() != reflect.Interface && !s.rt.table.IsHandle(g.Type()) {
		return passing.cost, nil
	}
	class, distance := "nil", 0
	if g.Kind() == reflect.Interface {
		g = reflect.Zero(s.rt.table.Handle)
	}
	o := s.rt.table.ObjectIn(s.thread, g)
	if o != 0 {
		class = lookup.Spell(s.thread.Handles.TypeOf(o))
		for base := s.thread.Handles.TypeOf(o); base != nil && base != p.variable && !p.isThis; base = base.Base() {
			distance++
		}
	}
	if !convert.Accepts(s.thread, p.variable, o) && (o != 0 || !convert.HasZero(g.Type(), p.variable)) {
		return 0, fmt.Errorf("%s is no %s", class, lookup.Spell(p.variable))
	}
	return passing.cost + distance, nil
}

// Call calls a member given as "Type::Name".
func (a *Assembly) Call(ctx context.Context, name string, args []Value, into any) error {
	return a.rt.do(ctx, func(s *session) {
		s.enter(a.scope)
		s.invoke(s.pick(s.member(memberKey{assembly: a.assembly, name: name}), args), args, into)
	})
}

// Call calls a member of the object, which must be the first argument.
func (o *Object) Call(ctx context.Context, name string, args []Value, into any) error {
	return o.rt.do(ctx, func(s *session) {
		class := s.thread.Handles.TypeOf(o.rt.unwrap(s.thread, o))
		found := s.member(memberKey{owner: class, name: name})
		s.invoke(s.pick(found, args), args, into)
	})
}
