package link

import (
	"iter"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// Code describes compiled code at its address. It lies in the loader heap, and is freed with the code. After it lie a nameID for each
// of the object's names, then its tables, and then the profile.
type Code struct {
	start                distance
	size                 code.Offset
	nameCount, tableSize int32
	hasProfile           bool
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

// newCode describes an object in memory that it takes from alloc.
func newCode(object *code.Object, alloc func(mem.Size) mem.Addr) *Code {
	header := Code{size: object.CodeSize, nameCount: int32(len(object.Names)), tableSize: int32(len(object.Tables))}
	header.hasProfile = object.ProfileSize > 0
	c := mem.At[Code](alloc(header.sizeWithTables() + mem.Size(object.ProfileSize)))
	*c = header
	for i, name := range object.Names {
		c.names()[i] = idOf(name)
	}
	copy(c.Tables(), object.Tables)
	return c
}

func (c *Code) address() mem.Addr { return mem.Addr(unsafe.Pointer(c)) }

func (c *Code) sizeWithNames() mem.Size {
	return mem.SizeOf[Code]() + mem.Size(c.nameCount)*mem.SizeOf[nameID]()
}

func (c *Code) sizeWithTables() mem.Size {
	return mem.AlignUp(c.sizeWithNames()+mem.Size(c.tableSize), mem.SizeOf[uint32]())
}

func (c *Code) names() []nameID {
	return mem.Slice[nameID](c.address().After(mem.SizeOf[Code]()), int(c.nameCount))
}

// Tables returns those of the object.
func (c *Code) Tables() code.Tables {
	return c.address().After(c.sizeWithNames()).Bytes(mem.Size(c.tableSize))
}

// Profile returns what the code has counted, if it counts.
func (c *Code) Profile() Profile { return Profile{c.address().After(c.sizeWithTables()), c.Tables()} }

// Start returns the address of the first instruction.
func (c *Code) Start() mem.Addr { return c.start.from(c.address()) }

// At returns the address of a byte of the code.
func (c *Code) At(offset code.Offset) mem.Addr { return c.Start().Add(mem.Offset(offset)) }

// SiteOf returns the site of the instruction before a return address.
func (c *Code) SiteOf(pc mem.Addr) code.Site {
	return c.Tables().SiteAt(code.Offset(pc - c.Start() - 1))
}

// MethodOf returns the method of an origin, or nil if that is a thunk.
func (c *Code) MethodOf(u *types.Universe, origin code.Origin) *types.Method {
	return u.MethodByID(types.MethodID(c.names()[origin.Name()]))
}

// Calls yields the method and the IL offset of a place, and then those of the calls that it was inlined through. It leaves out thunks.
func (c *Code) Calls(u *types.Universe, innermost code.Place) iter.Seq2[*types.Method, int] {
	return func(yield func(*types.Method, int) bool) {
		for place := innermost; place.Origin != code.NoOrigin; place = c.Tables().CallerOf(place.Origin) {
			if m := c.MethodOf(u, place.Origin); m != nil && !yield(m, int(place.Offset)) {
				return
			}
		}
	}
}

// CaughtBy returns the type that a catch block catches.
func (c *Code) CaughtBy(u *types.Universe, h code.Handler) *types.Type {
	return u.TypeByID(types.TypeID(c.names()[h.Type]))
}
