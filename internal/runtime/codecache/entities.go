package codecache

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Each thing that code names has a chunk, which starts with its sort and refers to the chunks of its parts.
const (
	aDefinition = iota
	anInstance
	aWrapper
	aFunctionPointer
	aMethod
	aField
	aThunk
	aLiteral
	aTable
)

// entity returns the place of an entity's chunk, which it adds if it is new.
func (p *pack) entity(e ir.Entity) int {
	if at, ok := p.places[e]; ok || e == nil {
		return int(at)
	}
	w := make(writer, 0, 16)
	switch e := e.(type) {
	case *types.Type:
		p.writeType(&w, e)
	case *types.Method:
		if e.IsDynamic() {
			panic(errUnusable)
		}
		w.numbers(aMethod, p.entity(e.Owner()), e.Index())
		if !e.IsGenericDefinition() {
			p.writeTypes(&w, e.Args())
		}
	case *types.Field:
		w.numbers(aField, p.entity(e.Owner()), int(e.Token()))
	case calltarget.Thunk:
		w.numbers(aThunk, int(e.Kind), p.entity(e.Method))
	case types.Literal:
		w.numbers(aLiteral)
		w = append(w, e...)
	case ir.Table:
		w.numbers(aTable)
		w = append(w, e...)
	default:
		panic(errUnusable)
	}
	p.places[e] = p.add(forEntity, w)
	return int(p.places[e])
}

func (p *pack) writeTypes(w *writer, all []*types.Type) {
	for _, t := range all {
		w.numbers(p.entity(t))
	}
}

func (p *pack) writeType(w *writer, t *types.Type) {
	switch binding, isListed := p.first[t.Assembly()]; {
	case t.Elem() != nil:
		w.numbers(aWrapper, p.entity(t.Elem()), int(t.Kind()), t.Rank())
	case t.Kind() == types.FunctionPointer:
		w.numbers(aFunctionPointer, int(t.Signature().Convention), p.entity(t.Signature().Return))
		p.writeTypes(w, t.Signature().Params)
	case t != t.Definition():
		w.numbers(anInstance, p.entity(t.Definition()))
		p.writeTypes(w, t.Args())
	case t.IsNamed() && isListed:
		w.numbers(aDefinition, binding, int(t.Token()))
	default:
		panic(errUnusable)
	}
}

// An entityID names a type or a method that has been read, in half the memory of an entity.
type entityID struct {
	id       uint32
	isMethod bool
}

func (e entityID) in(u *types.Universe) ir.Entity {
	if e.isMethod {
		return u.MethodByID(types.MethodID(e.id))
	}
	return u.TypeByID(types.TypeID(e.id))
}

// listPlaces lets the code that is added refer to the chunks that have been read.
func (p *pack) listPlaces() {
	p.places = make(map[ir.Entity]chunkAt, len(p.entities))
	for at, id := range p.entities {
		p.places[id.in(p.cache.Universe)] = at
	}
}

func (p *pack) readEntity(from *reader) ir.Entity { return p.entityAt(chunkAt(from.number())) }

// entityAt remembers types and methods, which are most of what is named twice.
func (p *pack) entityAt(at chunkAt) ir.Entity {
	if at == 0 {
		return nil
	}
	if known, ok := p.entities[at]; ok {
		return known.in(p.cache.Universe)
	}
	r := readChunk(p.chunks, at, forEntity)
	e := p.decode(&r)
	switch e := e.(type) {
	case *types.Type:
		p.entities[at] = entityID{id: uint32(e.ID())}
	case *types.Method:
		p.entities[at] = entityID{id: uint32(e.ID()), isMethod: true}
	}
	if p.places != nil {
		p.places[e] = at
	}
	return e
}

func (p *pack) readType(r *reader) *types.Type { return p.readEntity(r).(*types.Type) }

func (p *pack) readTypes(r *reader) (all []*types.Type) {
	for len(*r) > 0 {
		all = append(all, p.readType(r))
	}
	return all
}

func (p *pack) decode(r *reader) ir.Entity {
	switch r.number() {
	case aDefinition:
		return p.assemblyAt(r.number()).Type(metadata.Token(r.number()), types.Generics{})
	case anInstance:
		return p.readType(r).Instantiate(p.readTypes(r)...)
	case aWrapper:
		return wrapped(p.readType(r), types.Kind(r.number()), r.number())
	case aFunctionPointer:
		sig := &types.Signature{Convention: metadata.CallingConvention(r.number())}
		sig.Return = p.readType(r)
		sig.Params = p.readTypes(r)
		return p.cache.Universe.FunctionPointer(sig)
	case aMethod:
		m := p.readType(r).MethodAt(r.number())
		if len(*r) > 0 {
			m = m.Instantiate(p.readTypes(r)...)
		}
		return m
	case aField:
		owner := p.readType(r)
		return owner.Assembly().Field(metadata.Token(r.number()), types.Generics{}).On(owner)
	case aThunk:
		return calltarget.Thunk{Kind: calltarget.ThunkKind(r.number()), Method: p.readEntity(r).(*types.Method)}
	case aLiteral:
		return types.Literal(*r)
	default:
		return ir.Table(*r)
	}
}

func wrapped(element *types.Type, kind types.Kind, rank int) *types.Type {
	switch kind {
	case types.Vector:
		return element.Vector()
	case types.Pointer:
		return element.Pointer()
	case types.ByRef:
		return element.ByRef()
	}
	return element.Array(rank)
}
