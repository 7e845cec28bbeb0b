package lookup_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/testing/typestest"
	"github.com/vitro/vitro/internal/typesys/lookup"
)

const source = `
using System.Collections.Generic;
namespace Shop;
public class Cart {
    public void Add(int id) { }
    public void Add(string name, out int? count) { count = 0; }
    public T First<T>(List<T> items) => items[0];
    public static explicit operator int(Cart c) => 0;
    public static explicit operator long(Cart c) => 0;
    public class Line { public void Clear(byte[] data, int[,] grid) { } }
}`

func newFinder(t *testing.T) lookup.Finder {
	return lookup.Finder{Program: typestest.New(t, sdktest.Library(t, "Carts", source)).Assembly("Carts")}
}

func TestPatterns(t *testing.T) {
	finder := newFinder(t)
	for pattern, want := range map[string][]string{
		"Cart::Add":                     {"Shop.Cart::Add(int)", "Shop.Cart::Add(string, ref int?)"},
		"Shop.Cart::Add(*, out int?)":   {"Shop.Cart::Add(string, ref int?)"},
		"Cart::First<string>":           {"Shop.Cart::First<string>(System.Collections.Generic.List<string>)"},
		"Cart::op_Explicit(Cart): long": {"Shop.Cart::op_Explicit(Shop.Cart): long"},
		"Cart.Line::Cl*":                {"Shop.Cart.Line::Clear(byte[], int[,])"},
		"List<int>::Add":                {"System.Collections.Generic.List<int>::Add(int)"},
	} {
		found, err := finder.Methods(pattern)
		var got []string
		for _, m := range found {
			got = append(got, lookup.SpellMethod(m))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestSpellingFindsOnlyItsMethod(t *testing.T) {
	finder := newFinder(t)
	cart := finder.Program.FindType("Shop.Cart")
	for _, m := range append(cart.Methods(), finder.Program.FindType("Shop.Cart+Line").Methods()...) {
		if m.IsGeneric() {
			m = m.Instantiate(cart)
		}
		found, err := finder.Methods(lookup.SpellMethod(m))
		if err != nil || len(found) != 1 || found[0] != m {
			t.Errorf("%s: got %v, %v", lookup.SpellMethod(m), found, err)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	finder := newFinder(t)
	for pattern, want := range map[string]string{
		"Cart":                 "not of the form Type::Name",
		"Cart::Frist":          "Shop.Cart::First",
		"Cart::First<Nothing>": `there is no type "Nothing"`,
	} {
		if _, err := finder.Methods(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", pattern, err, want)
		}
	}
}
