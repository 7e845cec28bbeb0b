package calltarget_test

import (
	"testing"

	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

func TestFrameHoldsArgumentsOrResult(t *testing.T) {
	w := typestest.New(t)
	decimal := w.CoreLib.FindType("System.Decimal")
	for m, want := range map[*types.Method]int{
		w.CoreLib.FindType("System.GC").MethodNamed("Collect", 0): 0,
		w.Core.String.MethodNamed("get_Chars", 1):                 16, // this, and an int in a word
		decimal.MethodNamed("Add", 2):                             32,
		decimal.MethodNamed("FromOACurrency", 1):                  16, // the result is the larger
	} {
		if got := int(calltarget.FrameSize(m)); got != want {
			t.Errorf("%v: got %d bytes, want %d", m, got, want)
		}
	}
}

func TestOnlyInstanceMethodsOfStructsAreUnboxed(t *testing.T) {
	core := &typestest.New(t).Core
	ofStruct := core.Int32.MethodNamed("GetHashCode", 0)
	if got := calltarget.Boxed(ofStruct); got != (calltarget.Thunk{Kind: calltarget.Unboxing, Method: ofStruct}) {
		t.Errorf("got %v, want an unboxing thunk", got)
	}
	for _, m := range []*types.Method{core.Int32.MethodNamed("Parse", 1), core.String.MethodNamed("GetHashCode", 0)} {
		if got := calltarget.Boxed(m); got != m {
			t.Errorf("got %v, want %v itself", got, m)
		}
	}
}

func TestEachConstructorOfStringHasAMaker(t *testing.T) {
	text := typestest.New(t).Core.String
	constructors := text.MethodsNamed(func(name string) bool { return name == ".ctor" })
	if len(constructors) == 0 {
		t.Fatal("String has no constructor")
	}
	for _, constructor := range constructors {
		if maker := calltarget.StringMaker(constructor); maker == nil || !maker.IsStatic() || maker.Signature().Return != text {
			t.Errorf("%v: got %v", constructor, maker)
		}
	}
}
