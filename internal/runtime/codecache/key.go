package codecache

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A methodKey is a hash of a call target that is the same in every process.
type methodKey uint64

// maxParts bounds the types in a stored method's name, which can double with each level of nesting.
const maxParts = 500

// A keyer hashes a target and gathers its assemblies. Its fuel ends below zero if the target cannot be stored.
type keyer struct {
	cache *Cache
	key   methodKey
	roots []*types.Assembly
	fuel  int
}

func (k *keyer) mix(n uint64) {
	k.key = methodKey(bits.RotateLeft64((uint64(k.key)^n)*0x9E3779B97F4A7C15, 29))
}

func (k *keyer) target(target ir.Entity) {
	m, _ := target.(*types.Method)
	if thunk, ok := target.(calltarget.Thunk); ok {
		m = thunk.Method
		k.mix(uint64(thunk.Kind) + 1)
	}
	if m.HasGivenBody() || m.IsDynamic() {
		k.fuel = -1
	}
	k.types(m.Owner())
	k.mix(uint64(m.Index()))
	k.types(m.Args()...)
}

func (k *keyer) types(all ...*types.Type) {
	for _, t := range all {
		k.fuel--
		switch {
		case k.fuel < 0:
			return
		case t.Elem() != nil:
			k.mix(uint64(t.Kind())<<8 | uint64(t.Rank()))
			k.types(t.Elem())
		case t.IsNamed():
			k.assembly(t.Assembly())
			k.mix(uint64(t.Token()))
			k.types(t.Args()...)
		default:
			k.fuel = -1
		}
	}
}

func (k *keyer) assembly(a *types.Assembly) {
	f := k.cache.fingerprint(a)
	k.mix(binary.LittleEndian.Uint64(f[:]))
	switch {
	case f == Fingerprint{}:
		k.fuel = -1
	case slices.Contains(k.roots, a):
	case len(k.roots) == maxRoots, slices.ContainsFunc(k.roots, func(root *types.Assembly) bool { return k.cache.fingerprint(root) == f }):
		k.fuel = -1
	default:
		k.roots = append(k.roots, a)
	}
}
