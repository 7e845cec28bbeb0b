package interop_test

import (
	"testing"

	"github.com/vitro/vitro/internal/base/mem"

	"github.com/vitro/vitro/internal/classlib/interop"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/testing/typestest"
)

const structures = `using System.Runtime.InteropServices;
struct Padded { public byte First; public long Last; }
[StructLayout(LayoutKind.Sequential, Pack = 2)] struct Packed { public byte First; public long Last; }
struct Truths { public bool First; [MarshalAs(UnmanagedType.U1)] public bool Small; public short Last; }
struct Narrow { public char First; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string Text; public byte Last; }
[StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)]
struct Wide { public char First; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string Text; public byte Last; }
struct Inline { [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public int[] First; public string Last; }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] public long First; [FieldOffset(4)] public int Last; }
struct Unfit { public object Last; }`

func TestStructuresAreLaidOutAsInC(t *testing.T) {
	library := typestest.New(t, sdktest.Library(t, "Structures", structures)).Assembly("Structures")
	type layout struct {
		size        mem.Size
		lastAt      mem.Offset
		isBlittable bool
	}
	for name, want := range map[string]layout{
		"Padded": {16, 8, true},
		"Packed": {10, 2, true},
		"Truths": {8, 6, false},
		"Narrow": {7, 6, false},
		"Wide":   {14, 12, false},
		"Inline": {24, 16, false},
		"Union":  {8, 4, true},
	} {
		class := library.FindType(name)
		form := interop.Of(class)
		if got := (layout{form.Size, form.OffsetOf(class.FieldNamed("Last")), form.IsBlittable}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if form := interop.Of(library.FindType("Unfit")); form != nil {
		t.Errorf("a struct that holds an object has the form %+v", form)
	}
}
