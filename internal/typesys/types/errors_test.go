package types_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/types"
)

const (
	oldParents = "public class Open { } public class Gone { } public interface IGrows { } public class Shy { }"
	newParents = "public sealed class Open { } public interface IGrows { void Added(); } class Shy { }"

	children = `
using System.Runtime.InteropServices;
public class OfSealed : Open { }
public class OfGone : Gone { }
public class OfShy : Shy { }
public class Incomplete : IGrows { }
public class OfAbsent : Absent { }
public class HoldsAbsent { Absent field; }
[StructLayout(LayoutKind.Explicit)] public struct Union { [FieldOffset(0)] object a; [FieldOffset(0)] long b; }`
)

func TestWhatIsRefused(t *testing.T) {
	absent := sdktest.Library(t, "Absent", "public class Absent { }")
	compiled := sdktest.Library(t, "Children", children, sdktest.Library(t, "Parents", oldParents), absent)
	w := typestest.New(t, sdktest.Library(t, "Parents", newParents), compiled)
	w.Assembly("Parents")
	w.Assembly("System.Runtime")
	library := w.Assembly("Children")
	w.IsReluctant = true
	load := func(name string) func() { return func() { library.FindType(name).Load() } }
	core := &w.Core
	dispose := w.CoreLib.FindType("System.IDisposable").MethodNamed("Dispose", 0)
	for _, c := range []struct {
		do      func()
		kind    types.ErrorKind
		message string
	}{
		{load("OfSealed"), types.TypeLoad, "the parent type is sealed"},
		{load("OfGone"), types.TypeLoad, "Could not load type 'Gone'"},
		{load("OfShy"), types.TypeLoad, "it has no access to 'Shy'"},
		{load("Incomplete"), types.TypeLoad, "Method 'Added' in type 'Incomplete'"},
		{load("OfAbsent"), types.Unresolved, "Could not load file or assembly 'Absent"},
		{load("Union"), types.TypeLoad, "overlapped by a non-object field"},
		{func() { core.Nullable.Instantiate(core.String).CheckConstraints() }, types.TypeLoad, "violates the constraint"},
		{func() { core.Nullable.Instantiate(core.Int32, core.Int32) }, types.TypeLoad, "takes 1 type arguments and was given 2"},
		{func() { core.Nullable.Instantiate(core.Void) }, types.TypeLoad, "may not be used as a type argument"},
		{func() { core.Span.Instantiate(core.Int32).Vector() }, types.TypeLoad, "ByRef-like"},
		{func() { core.Int32.Array(types.MaxRank + 1) }, types.TypeLoad, "too many dimensions"},
		{func() { core.String.Dispatch(dispose) }, types.EntryPointNotFound, "there is no implementation"},
	} {
		// A failure is not remembered, so it must be found again.
		for range 2 {
			err := attempt(c.do)
			failure, _ := errors.AsType[*types.Error](err)
			if failure == nil || failure.Kind != c.kind || !strings.Contains(failure.Message, c.message) {
				t.Errorf("got %v; want a %s with %q", err, c.kind.Exception(), c.message)
			}
		}
	}
	if err := attempt(load("HoldsAbsent")); err != nil {
		t.Errorf("the type of a reference field need not load, but: %v", err)
	}
}

func attempt(do func()) (err error) {
	defer types.Catch(&err)
	do()
	return nil
}
