package types

import (
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
)

type genericParam struct {
	assembly     *Assembly
	token, owner metadata.Token
	index        int
	name         string
	flags        metadata.GenericParamFlags
	constraints  lazy[[]*Type]
}

func (a *Assembly) genericParams(owner metadata.Token, kind Kind) (params []*Type) {
	for token := range a.module.GenericParams(owner).All() {
		t := a.params.get(token.Row())
		if t == nil {
			row := a.module.GenericParam(token)
			param := &genericParam{assembly: a, token: token, owner: owner, index: len(params), name: row.Name, flags: row.Flags}
			t = a.context.u.internParam(a.params.cell(token.Row()), &Type{context: a.context, kind: kind, open: true, param: param})
		}
		params = append(params, t)
	}
	return params
}

// position returns a type that stands for any method's type parameter at an index, for comparing signatures.
func (u *Universe) position(index int) *Type {
	if t := u.positions.get(uint32(index)); t != nil {
		return t
	}
	t := &Type{context: u.Default, kind: MethodParam, open: true, param: &genericParam{index: index, name: "!!"}}
	return u.internParam(u.positions.cell(uint32(index)), t)
}

func (u *Universe) internParam(cell *atomic.Pointer[Type], t *Type) *Type {
	return intern(u, &u.types, cell, t, (*uint32)(&t.id))
}

// ParamIndex returns a generic parameter's position.
func (t *Type) ParamIndex() int { return t.param.index }

// ParamFlags returns a generic parameter's variance and special constraints.
func (t *Type) ParamFlags() metadata.GenericParamFlags { return t.param.flags }

// ParamOwner returns the definition that declares a generic parameter, and the method too if it is a method's.
func (t *Type) ParamOwner() (*Type, *Method) {
	if t.kind == MethodParam {
		m := t.param.assembly.Method(t.param.owner, Generics{})
		return m.owner, m
	}
	return t.param.assembly.definition(t.param.owner, 0), nil
}

// Constraints returns the types that a generic parameter's argument must cast to.
func (t *Type) Constraints() []*Type {
	p := t.param
	return p.constraints.get(func() (all []*Type) {
		if p.assembly == nil {
			return nil
		}
		owner, method := t.ParamOwner()
		g := owner.Generics()
		if method != nil {
			g = method.Generics()
		}
		for row := range p.assembly.module.GenericParamConstraints(p.token).All() {
			all = append(all, p.assembly.Type(p.assembly.module.GenericParamConstraint(row).Constraint, g))
		}
		return all
	})
}
