package codecache

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A methodKey is a hash of a call target that is the same in every process.
type methodKey uint64

func (k methodKey) with(n uint64) methodKey {
	return methodKey(bits.RotateLeft64((uint64(k)^n)*0x9E3779B97F4A7C15, 29))
}

// maxRoots is how many assemblies a stored method's parts may come from, with CoreLib.
const maxRoots = 8

// roots lists them: CoreLib, and then the others by their content. The rest is nil.
type roots [maxRoots]*types.Assembly

type rootIDs [maxRoots]types.AssemblyID

func (r *roots) all() []*types.Assembly {
	if end := slices.Index(r[:], nil); end >= 0 {
		return r[:end]
	}
	return r[:]
}

func (r *roots) ids() (ids rootIDs) {
	for i, root := range r.all() {
		ids[i] = root.ID()
	}
	return ids
}

// A storedName says where the code of a target is kept.
type storedName struct {
	key   methodKey
	roots roots
}

// nameOf fails for a target that cannot be stored.
func (c *Cache) nameOf(target ir.Entity) (_ storedName, ok bool) {
	m := calltarget.MethodOf(target)
	if m.HasGivenBody() || m.IsDynamic() {
		return storedName{}, false
	}
	k := keyer{identities: &c.identities, fuel: maxParts}
	k.assembly(c.Universe.CoreLib)
	if thunk, ok := target.(calltarget.Thunk); ok {
		k.mix(uint64(thunk.Kind) + 1)
	}
	k.types(m.Owner())
	k.mix(uint64(m.Index()))
	k.types(m.Args()...)
	if k.fuel < 0 {
		return storedName{}, false
	}
	slices.SortFunc(k.name.roots.all()[1:], func(a, b *types.Assembly) int {
		return bytes.Compare(c.identities.of(a).content[:], c.identities.of(b).content[:])
	})
	return k.name, true
}

// maxParts bounds the types in a stored method's name, which can double with each level of nesting.
const maxParts = 500

// A keyer hashes a target and gathers its assemblies. Its fuel ends below zero if the target cannot be stored.
type keyer struct {
	identities *identities
	name       storedName
	// ids has the identity of each root.
	ids  [maxRoots]*identity
	fuel int
}

func (k *keyer) mix(n uint64) { k.name.key = k.name.key.with(n) }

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
	index := slices.Index(k.name.roots[:], a)
	if index < 0 {
		index = slices.Index(k.name.roots[:], nil)
		id := k.identities.of(a)
		if index < 0 || id == nil || slices.Contains(k.ids[:], id) {
			k.fuel = -1
			return
		}
		k.name.roots[index] = a
		k.ids[index] = id
	}
	k.mix(binary.LittleEndian.Uint64(k.ids[index].content[:]))
	if !k.ids[index].isDefault {
		k.mix(1)
	}
}
