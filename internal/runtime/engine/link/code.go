package link

import (
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Code describes one target's compiled code. It lies in the loader heap, and is freed with the code. After it lie a nameID for each
// of the object's names, the profile, and the tables unless those are another's. If the code is shareable, its table of symbols lies
// before it.
type Code struct {
	// entry is where calls go. It is start, unless the code is shareable.
	start, entry distance
	// profile is zero if there is none.
	tables, profile distance
	size            code.Offset
	tableSize       int32
	// IsCalledByC says that no exception may leave the code.
	IsCalledByC bool
}

// A distance leads from one block of a runtime's space to another, in half the bytes of an address.
type distance int32

func (d distance) from(origin mem.Addr) mem.Addr { return origin.Add(mem.Offset(d)) }

// A nameID is the ID of a method or a type. It is zero for a thunk.
type nameID uint32

func idOf(name ir.Entity) nameID {
	switch name := name.(type) {
	case *types.Method:
		return nameID(name.ID())
	case *types.Type:
		return nameID(name.ID())
	}
	return 0
}

// newCode describes an object in memory that it takes from alloc. If same is not nil, the two share their instructions and tables.
func newCode(object *code.Object, same *Code, alloc func(mem.Size) mem.Addr) *Code {
	var before mem.Size
	if object.IsShareable {
		before = mem.Words(len(object.Relocs))
	}
	profile := mem.SizeOf[Code]() + mem.Size(len(object.Names))*mem.SizeOf[nameID]()
	tables := profile + mem.Size(object.ProfileSize)
	size := tables
	if same == nil {
		size += mem.Len(object.Tables)
	}
	c := mem.At[Code](alloc(before + size).After(before))
	*c = Code{tables: distance(tables), size: object.CodeSize, tableSize: int32(len(object.Tables))}
	if object.ProfileSize > 0 {
		c.profile = distance(profile)
	}
	for i, name := range object.Names {
		*c.name(code.NameIndex(i)) = idOf(name)
	}
	if same == nil {
		copy(c.Tables(), object.Tables)
	} else {
		c.tables = c.distanceTo(same.tables.from(same.address()))
		c.start = c.distanceTo(same.Start())
	}
	return c
}

func (c *Code) address() mem.Addr { return mem.Addr(unsafe.Pointer(c)) }

func (c *Code) distanceTo(a mem.Addr) distance { return distance(a - c.address()) }

func (c *Code) name(index code.NameIndex) *nameID {
	return mem.At[nameID](c.address().After(mem.SizeOf[Code]() + mem.Size(index)*mem.SizeOf[nameID]()))
}

// Tables returns those of the object.
func (c *Code) Tables() code.Tables {
	return c.tables.from(c.address()).Bytes(mem.Size(c.tableSize))
}

// Start returns the address of the first instruction.
func (c *Code) Start() mem.Addr { return c.start.from(c.address()) }

// Instructions views them.
func (c *Code) Instructions() []byte { return c.Start().Bytes(mem.Size(c.size)) }

// Entry returns the address that calls go to.
func (c *Code) Entry() mem.Addr { return c.entry.from(c.address()) }

// RunningIn returns the description of the target that a frame of the code runs for. The frame of shareable code says which that is.
func (c *Code) RunningIn(framePointer mem.Addr) *Code {
	if c.entry == c.start {
		return c
	}
	return mem.At[Code](framePointer.Add(code.TableSlot).LoadAddr())
}

// At returns the address of a byte of the code.
func (c *Code) At(offset code.Offset) mem.Addr { return c.Start().Add(mem.Offset(offset)) }

// MethodOf returns the method of an origin, or nil if that is a thunk.
func (c *Code) MethodOf(u *types.Universe, origin code.Origin) *types.Method {
	return u.MethodByID(types.MethodID(*c.name(origin.Name())))
}

// CaughtBy returns the type that a catch block catches.
func (c *Code) CaughtBy(u *types.Universe, h *Handler) *types.Type {
	return u.TypeByID(types.TypeID(*c.name(h.Type)))
}
