package intrinsic

import (
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/testing/typestest"
)

// A misspelt name, or one that a release of CoreLib has changed, would only make programs slower or fail much later.
func TestTableNamesMethodsOfCoreLib(t *testing.T) {
	corelib := typestest.New(t).CoreLib
	for _, g := range table {
		for _, listed := range g.methods {
			isFound := slices.ContainsFunc(g.classes, func(name string) bool {
				class := corelib.FindType(g.namespace + "." + name)
				if class == nil {
					t.Fatalf("CoreLib has no class %s.%s", g.namespace, name)
				}
				m := class.MethodNamed(listed.name, -1)
				return m != nil && Find(m) != nil
			})
			if !isFound {
				t.Errorf("none of %v in %s has a method %s that is expanded", g.classes, g.namespace, listed.name)
			}
		}
	}
}
