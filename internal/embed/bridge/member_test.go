//go:build linux

package bridge

import (
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

const classes = `using System.Threading; using System.Threading.Tasks;
public class Base { public void Add(int n) { } public void Add(string text) { } }
public class Derived : Base {
    public new void Add(int n) { }
    public Task<long> Find(decimal price, CancellationToken token, out int count) => throw null;
}`

func methodsOfDerived(t *testing.T, name string) []*method {
	t.Helper()
	library := typestest.New(t, sdktest.Library(t, "Classes", classes)).Assembly("Classes")
	return candidates(library.FindType("Derived"), lookup.Member{Name: name})
}

func TestNearerMethodHidesOnlyItsOwnOverload(t *testing.T) {
	var titles []string
	for _, m := range methodsOfDerived(t, "Add") {
		titles = append(titles, m.title)
	}
	if want := []string{"Derived::Add(int)", "Base::Add(string)"}; !slices.Equal(titles, want) {
		t.Errorf("got %v, want %v", titles, want)
	}
}

func TestFrameLeavesTheTokenToTheContext(t *testing.T) {
	m := methodsOfDerived(t, "Find")[0]
	var offsets []int
	for _, p := range m.params {
		offsets = append(offsets, int(p.offset))
	}
	if !slices.Equal(offsets, []int{0, 8, 32}) || !slices.Equal(m.tokens, []int{24}) || m.frameSize != 40 {
		t.Errorf("got parameters at %v and tokens at %v, in %d bytes", offsets, m.tokens, m.frameSize)
	}
	if count := m.params[2]; count.isRead || !count.isWritten {
		t.Errorf("the out parameter is %+v", count)
	}
	if m.isPlain || m.result.variable.Kind() != types.Int64 {
		t.Errorf("the result is a %v, want that of the task", m.result.variable)
	}
}
