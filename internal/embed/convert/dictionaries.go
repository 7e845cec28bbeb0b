package convert

import (
	"fmt"
	"reflect"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// EntryOf returns the KeyValuePair that a type is a sequence of, or nil.
func EntryOf(t *types.Type) *types.Type {
	if entry := ElementOf(t); entry != nil && entry.Is(contract.KeyValuePair) && t.IsNamed() {
		return entry
	}
	// A class may be a sequence of other things too, as Newtonsoft's JObject is.
	if t.IsNamed() {
		for _, face := range t.Interfaces() {
			if face.Is(contract.IEnumerable) && face.Args()[0].Is(contract.KeyValuePair) {
				return face.Args()[0]
			}
		}
	}
	return nil
}

func (b *builder) dictionary(p Pair) (Conversion, error) {
	if p.Go.Kind() != reflect.Map || EntryOf(p.Managed) == nil {
		return Conversion{}, errOther
	}
	entry := EntryOf(p.Managed)
	key, err := b.find(p.With(p.Go.Key(), entry.Args()[0]))
	if err != nil {
		return Conversion{}, fmt.Errorf("a key: %w", err)
	}
	value, err := b.find(p.With(p.Go.Elem(), entry.Args()[1]))
	if err != nil {
		return Conversion{}, fmt.Errorf("a value: %w", err)
	}
	keyOffset := entry.CoreField(contract.KeyValuePairKey).Offset()
	valueOffset := entry.CoreField(contract.KeyValuePairValue).Offset()
	convertEntry := func(t *vm.Thread, k, v reflect.Value, at mem.Addr, depth int) {
		key.Run(t, k, at.Add(keyOffset), deeper(t, depth))
		value.Run(t, v, at.Add(valueOffset), depth+1)
	}
	class := concrete(p.Managed, instance(b.table.Universe, contract.Dictionary, entry.Args()...))
	add := adderOf(class, entry)
	elements := elementsOf(p.Managed, entry)
	if p.Direction == ToManaged && add == nil {
		return Conversion{}, errOther
	}
	return either(p, key.Cost+value.Cost,
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			made := t.Construct(class.DefaultConstructor())
			scope := t.Scope()
			entries := g.MapRange()
			for entries.Next() {
				callOn(t, add, made.Addr(), func(at mem.Addr) { convertEntry(t, entries.Key(), entries.Value(), at, depth) })
				t.Release(scope)
			}
			t.Objects.Store(at, made)
		},
		func(t *vm.Thread, g reflect.Value, at mem.Addr, depth int) {
			span, isThere := elements(t, at)
			g.SetZero()
			if !isThere {
				return
			}
			chargeCopy(t, mem.Size(span.Length)*mem.Size(p.Go.Key().Size()+p.Go.Elem().Size()))
			g.Set(reflect.MakeMapWithSize(p.Go, int(span.Length)))
			k := reflect.New(p.Go.Key()).Elem()
			v := reflect.New(p.Go.Elem()).Elem()
			scope := t.Scope()
			for i := range int(span.Length) {
				convertEntry(t, k, v, span.Start.After(mem.Size(i)*entry.Size()), depth)
				if !k.Comparable() {
					panic(vm.Failf(contract.InvalidCastException, "Go's %T cannot be the key of a map", k.Interface()))
				}
				g.SetMapIndex(k, v)
				t.Release(scope)
			}
		})
}
