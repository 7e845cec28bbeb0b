package guard

import (
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/ir"
)

// A masked load, a masked store and a gather touch only the lanes that their mask chooses by its signs. Each such lane is guarded
// like a scalar access.

// A maskedAccess describes one of those instructions.
type maskedAccess struct {
	base, mask *ir.Value
	lane       ir.Type
	count      int
	// stored is nil for a load.
	stored *ir.Value
	// These are nil unless it is a gather, whose indices are shifted left by scale.
	indices, kept *ir.Value
	index         ir.Type
	scale         int64
}

// describeMasked fails for an instruction that touches no memory.
func describeMasked(v *ir.Value) (a maskedAccess, ok bool) {
	name := mnemonic(v)
	a.lane = ir.I32
	if strings.HasSuffix(name, "pd") || strings.HasSuffix(name, "q") {
		a.lane = ir.I64
	}
	switch {
	case name == "vmaskmovdqu":
		a = maskedAccess{stored: v.Args[0], mask: v.Args[1], base: v.Args[2], lane: ir.U8}
	case strings.HasPrefix(name, "vmaskstore"):
		a.stored = v.Args[2]
		fallthrough
	case strings.HasPrefix(name, "vmaskload"):
		a.base, a.mask = v.Args[0], v.Args[1]
	case strings.HasPrefix(name, "vpgather"):
		a.kept, a.base = v.Args[0], v.Args[1]
		a.indices, a.mask = v.Args[2], v.Args[3]
		a.scale, a.index = v.Int, ir.I32
		if strings.HasPrefix(name, "vpgatherq") {
			a.index = ir.I64
		}
	default:
		return a, false
	}
	a.count = a.mask.Type.Size() / a.lane.Size()
	if a.indices != nil {
		a.count = min(a.count, a.indices.Type.Size()/a.index.Size())
	}
	return a, true
}

func (p *pass) machineAccess(v *ir.Value) {
	e := p.e
	a, ok := describeMasked(v)
	if !ok {
		e.block.Append(v)
		if masks := p.shades.operandMasks(v); masks != nil && v.Type != ir.Void {
			p.shades.byID[v.ID].undefined = e.undefinedInstruction(v, masks)
		}
		return
	}
	size := a.lane.Size()
	chosen := e.signs(a.mask, size)
	p.shades.requireNone(e.with(ir.OpAnd, e.signs(p.shades.undefined(a.mask), size), 1<<a.count-1), "decides which lanes are accessed")
	p.shades.requireDefined(a.base, "is used in an address")
	site := Site{IsUsers: e.isUsers(e.pos), Guard: ir.GuardRead}
	if a.stored != nil {
		site.Guard = ir.GuardWrite
	}
	addresses := make([]*ir.Value, a.count)
	for i := range addresses {
		var tag *ir.Value
		addresses[i], tag = p.laneAddress(a, i)
		k := e.fork()
		k.onlyIf(e.hasAny(chosen, 1<<i))
		if a.indices != nil {
			p.shades.requireNone(e.lane(p.shades.undefined(a.indices), a.index, i*a.index.Size()), "is used as an index")
		}
		p.tester.guardTagged(site, addresses[i], tag, e.word(int64(size)))
		if a.stored != nil {
			p.storeLaneShadow(a, i, addresses[i])
		}
		k.end()
	}
	e.block.Append(v)
	if a.stored == nil {
		p.shades.byID[v.ID] = p.loadLaneShadows(a, addresses)
	}
}

// laneAddress also returns the address's tag. A gather's indices may be the pointers, with no base.
func (p *pass) laneAddress(a maskedAccess, i int) (address, tag *ir.Value) {
	e := p.e
	tag = p.shades.tag(a.base)
	if a.indices == nil {
		return e.with(ir.OpAdd, a.base, int64(i*a.lane.Size())), tag
	}
	index := e.lane(a.indices, a.index, i*a.index.Size())
	if a.index == ir.I32 {
		index = e.extend(ir.I64, ir.I32, index)
	} else {
		tag = e.choose(e.is(ir.Ne, a.base, 0), tag, e.lane(p.shades.tag(a.indices), ir.I64, i*mem.WordSize))
	}
	return e.op(ir.OpAdd, a.base, e.with(ir.OpShl, index, a.scale)), tag
}

func (p *pass) storeLaneShadow(a maskedAccess, i int, address *ir.Value) {
	e := p.e
	offset := i * a.lane.Size()
	mask := e.maskAt(address)
	e.write(a.lane, mask, 0, e.lane(p.shades.undefined(a.stored), a.lane, offset))
	tag := e.lane(p.shades.tag(a.stored), ir.I64, offset&^(mem.WordSize-1))
	if a.lane != ir.I64 {
		tag = e.loosened(tag)
	}
	e.write(ir.I64, e.tagAt(mask), 0, tag)
}

// loadLaneShadows reads the shadows of all lanes, which is safe at any address, and keeps those that are chosen.
func (p *pass) loadLaneShadows(a maskedAccess, addresses []*ir.Value) shade {
	e := p.e
	w := e.lanes(a.mask.Type, a.lane.Size())
	loaded := shade{w.zero(), w.zero()}
	for i, address := range addresses {
		mask := e.maskAt(address)
		loaded.undefined = e.withLane(loaded.undefined, a.lane, i*w.size, e.read(a.lane, mask, 0, 0))
		if a.lane == ir.I64 {
			loaded.tag = e.withLane(loaded.tag, ir.I64, i*w.size, e.read(ir.I64, e.tagAt(mask), 0, 0))
		}
	}
	others := shade{w.zero(), w.zero()}
	if a.kept != nil {
		others.undefined = w.and(p.shades.undefined(a.kept), w.chosen(1<<a.count-1))
		if a.lane == ir.I64 {
			others.tag = p.shades.tag(a.kept)
		}
	}
	isChosen := w.compare(ir.Lt, a.mask, w.zero())
	return shade{w.op(ir.OpVecSelect, isChosen, loaded.tag, others.tag), w.op(ir.OpVecSelect, isChosen, loaded.undefined, others.undefined)}
}
