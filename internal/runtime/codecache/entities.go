package codecache

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An entityNumber stands for something that code names, in one pack.
type entityNumber uint32

const (
	noEntity entityNumber = iota
	// ownTarget stands for the target of the code at hand, which is most of what that names.
	ownTarget
	firstEntity
)

// Each entity has a chunk, which starts with its sort and has the numbers of its parts.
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

// entity returns the number of an entity, whose chunk it adds if it is new.
func (p *pack) entity(e ir.Entity) int {
	if number, ok := p.numbers[e]; ok || e == nil {
		return int(number)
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
	number := firstEntity + entityNumber((len(p.places)+len(p.addedPlaces))/placeSize)
	p.addedPlaces = le.AppendUint32(p.addedPlaces, p.end())
	p.addChunk(uint32(number), forEntity, w)
	p.numbers[e] = number
	return int(number)
}

func (p *pack) writeTypes(w *writer, all []*types.Type) {
	for _, t := range all {
		w.numbers(p.entity(t))
	}
}

func (p *pack) writeType(w *writer, t *types.Type) {
	switch {
	case t.Elem() != nil:
		w.numbers(aWrapper, p.entity(t.Elem()), int(t.Kind()), t.Rank())
	case t.Kind() == types.FunctionPointer:
		w.numbers(aFunctionPointer, int(t.Signature().Convention), p.entity(t.Signature().Return))
		p.writeTypes(w, t.Signature().Params)
	case t != t.Definition():
		w.numbers(anInstance, p.entity(t.Definition()))
		p.writeTypes(w, t.Args())
	case t.IsNamed():
		w.numbers(aDefinition, p.listed(t.Assembly()), int(t.Token()))
	default:
		panic(errUnusable)
	}
}

// listed returns the number of an assembly's node, which must be in the graph already.
func (p *pack) listed(a *types.Assembly) int {
	n := p.graph.byIdentity[p.cache.identities.of(a)]
	if n == nil || !n.standsFor(a) {
		panic(errUnusable)
	}
	return int(n.number)
}

// An entityID is the ID of a type, a method or a field, with two low bits that say which. It is zero for any other entity.
type entityID uint32

const (
	typeID entityID = iota + 1
	methodID
	fieldID

	sortBits = 2
)

func idOf(e ir.Entity) entityID {
	switch e := e.(type) {
	case *types.Type:
		return entityID(e.ID())<<sortBits | typeID
	case *types.Method:
		return entityID(e.ID())<<sortBits | methodID
	case *types.Field:
		return entityID(e.ID())<<sortBits | fieldID
	}
	return 0
}

func (e entityID) in(u *types.Universe) ir.Entity {
	switch id := e >> sortBits; e % (1 << sortBits) {
	case typeID:
		return u.TypeByID(types.TypeID(id))
	case methodID:
		return u.MethodByID(types.MethodID(id))
	default:
		return u.FieldByID(types.FieldID(id))
	}
}

// startGrowing lets the records that are added refer to the entities that have been read.
func (p *pack) startGrowing() {
	p.numbers = map[ir.Entity]entityNumber{}
	p.isGrowing.Store(true)
	for number, id := range p.known.All {
		p.numbers[id.in(p.cache.Universe)] = number
	}
}

func (p *pack) readEntity(from *reader) ir.Entity { return p.entityAt(entityNumber(from.number())) }

func (p *pack) entityAt(number entityNumber) ir.Entity {
	if number == noEntity {
		return nil
	}
	if id := p.known.Get(number); id != 0 {
		return id.in(p.cache.Universe)
	}
	at := le.Uint32(p.places[(number-firstEntity)*placeSize:])
	r := readChunk(p.chunks, at, uint32(number), forEntity)
	e := p.decode(&r)
	if id := idOf(e); id != 0 {
		p.known.Set(number, id)
	}
	if p.isGrowing.Load() {
		p.cache.mu.Lock()
		defer p.cache.mu.Unlock()
		p.numbers[e] = number
	}
	return e
}

func (p *pack) readType(r *reader) *types.Type { return p.readEntity(r).(*types.Type) }

// readTypes adds the rest of a chunk to a list.
func (p *pack) readTypes(r *reader, all []*types.Type) []*types.Type {
	for len(*r) > 0 {
		all = append(all, p.readType(r))
	}
	return all
}

func (p *pack) decode(r *reader) ir.Entity {
	var room [4]*types.Type
	switch r.number() {
	case aDefinition:
		return p.graph.assemblyAt(r.number()).Type(metadata.Token(r.number()), types.Generics{})
	case anInstance:
		return p.readType(r).Instantiate(p.readTypes(r, room[:0])...)
	case aWrapper:
		return wrapped(p.readType(r), types.Kind(r.number()), r.number())
	case aFunctionPointer:
		sig := &types.Signature{Convention: metadata.CallingConvention(r.number())}
		sig.Return = p.readType(r)
		sig.Params = p.readTypes(r, nil)
		return p.cache.Universe.FunctionPointer(sig)
	case aMethod:
		m := p.readType(r).MethodAt(r.number())
		if len(*r) > 0 {
			m = m.Instantiate(p.readTypes(r, room[:0])...)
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
