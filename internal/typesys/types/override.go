package types

import "github.com/vitro/vitro/internal/format/metadata"

// An override is a MethodImpl row. A number type has hundreds, so each is resolved only when its name is asked for.
type override struct {
	owner *typeDef
	row   metadata.MethodImpl
	name  string
}

func (d *typeDef) overrides() []*override {
	return d.overrideList.get(func() []*override {
		module := d.assembly.module
		rows := module.MethodImpls(d.token)
		slab := make([]override, rows.Len())
		all := make([]*override, rows.Len())
		for i := range all {
			row := module.MethodImpl(rows.At(i))
			slab[i] = override{d, row, module.Name(row.Declaration)}
			all[i] = &slab[i]
		}
		return all
	})
}

func (o *override) mayDeclare(m *methodDef) bool { return o.name == m.name() }

func (o *override) body() *Method {
	return o.owner.assembly.Method(o.row.Body, o.owner.self.Generics())
}

func (o *override) declaration() *Method {
	return o.owner.assembly.Method(o.row.Declaration, o.owner.self.Generics())
}

// replacesSlot reports whether the override is of a class's virtual method, not an interface's.
func (o *override) replacesSlot() bool {
	a := o.owner.assembly
	if o.row.Body.Table() == metadata.TableMethodDef && a.module.MethodDef(o.row.Body).Flags.Has(metadata.MethodStatic) {
		return false
	}
	return !a.declaringDefinition(o.row.Declaration).IsInterface()
}
