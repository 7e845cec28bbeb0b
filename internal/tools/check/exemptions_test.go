package check

import (
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An exemption whose method has moved would turn the class library's own habits into findings.
func TestExemptionsCoverMethodsOfCoreLib(t *testing.T) {
	corelib := typestest.New(t).CoreLib
	unused := slices.Clone(exemptions)
	for row := range corelib.Module().Rows(metadata.TableMethodDef).All() {
		m := corelib.Method(row, types.Generics{})
		unused = slices.DeleteFunc(unused, func(e exemption) bool { return e.covers(e.kind, m) })
	}
	for _, e := range unused {
		t.Errorf("CoreLib has no method that begins with %s.%s::%s", e.namespace, e.class, e.method)
	}
}
