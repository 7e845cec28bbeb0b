//go:build linux

package bridge

import (
	"context"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Exports lists the public members of the assembly's public types, but for those that need type arguments.
func (a *Assembly) Exports() (all []Export, err error) {
	err = a.rt.do(context.Background(), func(s *session) {
		s.enter(a.scope)
		for _, class := range lookup.Types(a.assembly) {
			var found []Export
			// A type that cannot be loaded has nothing to call.
			_ = s.thread.Try(func() { s.thread.Loading(func() { found = exportsOf(class) }) })
			all = append(all, found...)
		}
	})
	return all, err
}

func exportsOf(class *types.Type) (all []Export) {
	if !isVisible(class) || class.IsOpen() {
		return nil
	}
	var methods []*method
	for _, m := range class.Methods() {
		if m.IsPublic() && !strings.HasPrefix(m.Name(), "<") {
			methods = append(methods, newMethod(m))
		}
	}
	for _, f := range class.Fields() {
		if f.Flags().Access() == metadata.AccessPublic && !f.Flags().Has(metadata.FieldSpecialName) {
			methods = append(methods, newFieldAccess(f, readsField))
		}
	}
	for _, m := range slices.DeleteFunc(methods, func(m *method) bool { return m.unusable != nil }) {
		all = append(all, m.export())
	}
	return all
}

func isVisible(class *types.Type) bool {
	if outer := class.Enclosing(); outer != nil {
		return class.Flags().Visibility() == metadata.TypeNestedPublic && isVisible(outer)
	}
	return class.Flags().Visibility() == metadata.TypePublic
}

func (m *method) export() Export {
	e := Export{Name: m.title, HasObject: m.hasThis, Result: lookup.Spell(m.result.variable)}
	for _, p := range m.params {
		if p.isThis {
			continue
		}
		spelled := lookup.Spell(p.variable)
		if p.isIndirect {
			spelled = "ref " + spelled
		}
		e.Params = append(e.Params, ExportParam{strings.TrimPrefix(p.name, paramPrefix), spelled, p.omitted != nil})
	}
	return e
}
