package types

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
)

const compilerServices = "System.Runtime.CompilerServices"

// An Accessor is code or a definition that names types and members, which it may have no right to (I.8.5.3).
type Accessor struct {
	assembly *Assembly
	// owner is the definition that it is part of, or nil.
	owner *Type
	// given holds the type arguments that it was handed, and so may use whatever they are.
	given Generics
}

// Accessor returns the rights of m's code.
func (m *Method) Accessor() Accessor {
	return Accessor{m.def.assembly(), m.owner.Definition(), m.Generics()}
}

// Accessor returns the rights that t's definition has.
func (t *Type) Accessor() Accessor {
	if t.def == nil {
		return t.Assembly().Accessor()
	}
	return Accessor{assembly: t.def.assembly, owner: t.def.self}
}

// Accessor returns the rights that all of a's code has.
func (a *Assembly) Accessor() Accessor { return Accessor{assembly: a} }

// Sees reports whether x may name a member, with all the types in that name.
func (x Accessor) Sees(member Member) bool {
	switch member := member.(type) {
	case *Method:
		return x.seesType(member.owner) && x.seesAll(member.Args()) && x.reaches(member.owner.def, member.Flags().Access())
	case *Field:
		return x.seesType(member.owner) && x.reaches(member.owner.def, member.Flags().Access())
	}
	return x.seesType(member.(*Type))
}

func (x Accessor) seesAll(all []*Type) bool {
	return !slices.ContainsFunc(all, func(t *Type) bool { return !x.seesType(t) })
}

func (x Accessor) seesType(t *Type) bool {
	switch {
	case slices.Contains(x.given.Type, t), slices.Contains(x.given.Method, t):
		return true
	case t.elem != nil:
		return x.seesType(t.elem)
	case t.def == nil:
		return true
	}
	for d := t.def; d != nil; d = d.enclosing {
		container := d.enclosing
		if container == nil {
			container = d
		}
		if !x.reaches(container, typeAccess[d.flags.Visibility()]) {
			return false
		}
	}
	return x.seesAll(t.args)
}

var typeAccess = [...]metadata.Access{
	metadata.TypeNotPublic:               metadata.AccessAssembly,
	metadata.TypePublic:                  metadata.AccessPublic,
	metadata.TypeNestedPublic:            metadata.AccessPublic,
	metadata.TypeNestedPrivate:           metadata.AccessPrivate,
	metadata.TypeNestedFamily:            metadata.AccessFamily,
	metadata.TypeNestedAssembly:          metadata.AccessAssembly,
	metadata.TypeNestedFamilyAndAssembly: metadata.AccessFamilyAndAssembly,
	metadata.TypeNestedFamilyOrAssembly:  metadata.AccessFamilyOrAssembly,
}

// reaches reports whether x may use a member that a definition declares with some access.
func (x Accessor) reaches(d *typeDef, access metadata.Access) bool {
	if access == metadata.AccessPublic {
		return true
	}
	isReached := false
	switch access {
	case metadata.AccessCompilerControlled:
		isReached = x.assembly == d.assembly
	case metadata.AccessPrivate:
		isReached = x.isWithin(func(t *Type) bool { return t.def == d }) || d.token == metadata.GlobalType && x.assembly == d.assembly
	case metadata.AccessAssembly:
		isReached = d.assembly.trusts(x.assembly)
	case metadata.AccessFamily:
		isReached = x.inherits(d)
	case metadata.AccessFamilyAndAssembly:
		isReached = d.assembly.trusts(x.assembly) && x.inherits(d)
	case metadata.AccessFamilyOrAssembly:
		isReached = d.assembly.trusts(x.assembly) || x.inherits(d)
	}
	return isReached || slices.ContainsFunc(x.assembly.readFriendships().ignored, d.assembly.answersTo)
}

// isWithin reports whether x's definition, or one around it, passes a test.
func (x Accessor) isWithin(test func(*Type) bool) bool {
	for t := x.owner; t != nil; t = t.Enclosing() {
		if test(t) {
			return true
		}
	}
	return false
}

func (x Accessor) inherits(d *typeDef) bool {
	return x.isWithin(func(t *Type) bool { return t.ancestor(d) != nil || d.self.IsInterface() && t.implementsAny(d) })
}

// implementsAny reports whether t has any instantiation of an interface.
func (t *Type) implementsAny(d *typeDef) bool {
	return slices.ContainsFunc(t.Interfaces(), func(iface *Type) bool { return iface.def == d })
}

// friendships is what an assembly's attributes say of other assemblies.
type friendships struct {
	// attributes is how many there were, since an assembly that is being emitted can get more.
	attributes       int
	trusted, ignored []friend
}

// A friend is an assembly's simple name, and its public key if that matters.
type friend struct{ name, publicKey string }

func (a *Assembly) trusts(other *Assembly) bool {
	return a == other || slices.ContainsFunc(a.readFriendships().trusted, other.answersTo)
}

func (a *Assembly) answersTo(f friend) bool {
	if !strings.EqualFold(f.name, a.name.Name) {
		return false
	}
	name, _ := a.module.Assembly()
	return f.publicKey == "" || strings.EqualFold(f.publicKey, hex.EncodeToString(name.PublicKey))
}

func (a *Assembly) readFriendships() *friendships {
	count := a.module.CustomAttributes(metadata.AssemblyToken).Len()
	if known := a.friendships.Load(); known != nil && known.attributes == count {
		return known
	}
	read := &friendships{count, a.friendsIn("InternalsVisibleToAttribute"), a.friendsIn("IgnoresAccessChecksToAttribute")}
	a.friendships.Store(read)
	return read
}

func (a *Assembly) friendsIn(class string) (all []friend) {
	for attribute := range a.module.Attributes(metadata.AssemblyToken, compilerServices, class) {
		parts := strings.Split(attribute.TextArgument(), ",")
		f := friend{name: strings.Trim(parts[0], ` "'`)}
		for _, part := range parts[1:] {
			key, value, _ := strings.Cut(part, "=")
			if strings.EqualFold(strings.TrimSpace(key), "PublicKey") {
				f.publicKey = strings.TrimSpace(value)
			}
		}
		all = append(all, f)
	}
	return all
}
