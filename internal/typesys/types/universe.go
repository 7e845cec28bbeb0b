package types

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// IDs are dense, start at 1 and are never reused.
type (
	// A TypeID numbers a universe's types.
	TypeID uint32
	// A MethodID numbers a universe's methods.
	MethodID uint32
	// A FieldID numbers a universe's fields.
	FieldID uint32
	// An AssemblyID numbers a universe's assemblies.
	AssemblyID uint32
	// A ContextID numbers a universe's load contexts.
	ContextID uint32
)

// A Universe is all that one runtime has loaded.
type Universe struct {
	Core    Core
	CoreLib *Assembly
	Default *Context
	// HasVectors says that code may use vector registers of 256 bits, which makes Vector<T> as wide. It must not change
	// once a type is laid out.
	HasVectors bool
	// IsChecked says that the code runs under the checker, which must see each call of C or of a bound function.
	IsChecked bool
	// ShownPath, if not nil, turns the path of an assembly's file into the one that the program is to see.
	ShownPath func(path string) string

	resolver        Resolver
	boundReferences atomic.Int64
	newestAssembly  atomic.Uint32
	primitives      [len(primitiveNames)]*Type
	positions       table[Type] // stand-ins for method type parameters, by index
	resolved        resolvedContract
	speculators     speculators

	mu          sync.RWMutex // guards writes to the sets and the registries
	constructed set[Type]
	// declaredMethods has the methods without type arguments of their own, and instances those with them.
	declaredMethods, instances set[Method]
	declaredFields             set[Field]
	contexts                   registry[Context]
	assemblies                 registry[Assembly]
	types                      registry[Type]
	methods                    registry[Method]
	fields                     registry[Field]
}

// NewUniverse starts a universe whose default context holds the given System.Private.CoreLib.
func NewUniverse(corelib *metadata.Module, r Resolver) (_ *Universe, err error) {
	defer Catch(&err)
	defer contract.Catch(&err)
	u := &Universe{resolver: r}
	u.constructed.init(&u.types, (*Type).hash)
	u.declaredMethods.init(&u.methods, func(m *Method) uint32 { return memberHash(m.owner, m.index) })
	u.instances.init(&u.methods, func(m *Method) uint32 { return m.hashWith(m.extra.args) })
	u.declaredFields.init(&u.fields, func(f *Field) uint32 { return memberHash(f.owner, f.index) })
	u.Default = u.NewContext("Default", false)
	u.CoreLib, err = u.Default.Add(corelib)
	if err != nil {
		return nil, err
	}
	u.findCore()
	return u, nil
}

// ChargeTo counts in a budget what u holds in Go's heap, now and from now on. It may overdraw it. The costs are averages over
// a large program, and include the tables that the layers above keep by ID.
func (u *Universe) ChargeTo(budget *mem.Budget) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.contexts.chargeTo(budget, 512)
	u.assemblies.chargeTo(budget, 8<<10)
	u.types.chargeTo(budget, 512)
	u.methods.chargeTo(budget, 160)
	u.fields.chargeTo(budget, 80)
}

// Primitive returns the type of kind k, which must be Void or primitive.
func (u *Universe) Primitive(k Kind) *Type { return u.primitives[k] }

// TypeByID returns the type with the given ID, or nil.
func (u *Universe) TypeByID(id TypeID) *Type { return u.types.get(uint32(id)) }

// MethodByID returns the method with the given ID, or nil.
func (u *Universe) MethodByID(id MethodID) *Method { return u.methods.get(uint32(id)) }

// FieldByID returns the field with the given ID, or nil.
func (u *Universe) FieldByID(id FieldID) *Field { return u.fields.get(uint32(id)) }

// AssemblyByID returns the assembly with the given ID, or nil.
func (u *Universe) AssemblyByID(id AssemblyID) *Assembly { return u.assemblies.get(uint32(id)) }

// ContextByID returns the load context with the given ID, or nil.
func (u *Universe) ContextByID(id ContextID) *Context { return u.contexts.get(uint32(id)) }

// Assemblies returns the assemblies of all contexts, in the order of their loading.
func (u *Universe) Assemblies() []*Assembly {
	u.mu.RLock()
	defer u.mu.RUnlock()
	return u.assemblies.all()
}

func (r *registry[T]) all() []*T {
	var all []*T
	for id := range r.last {
		if v := r.get(id + 1); v != nil {
			all = append(all, v)
		}
	}
	return all
}

// Unload forgets the contexts that have ended and everything that is built from their types, and closes their modules. Nothing may use
// them afterwards.
func (u *Universe) Unload() (err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	isUnloaded := (*Context).HasEnded
	// A type's parts are older than it is, so one pass in the order of IDs finds all that depend on them.
	gone := map[*Type]bool{}
	isGone := func(t *Type) bool { return gone[t] }
	u.types.remove(func(t *Type) bool {
		if isUnloaded(t.context) || t.context.collectible && slices.ContainsFunc(t.parts(), isGone) {
			gone[t] = true
		}
		return gone[t]
	})
	methodIsGone := func(m *Method) bool {
		return isUnloaded(m.Context()) || gone[m.owner] || slices.ContainsFunc(m.Args(), isGone)
	}
	fieldIsGone := func(f *Field) bool { return gone[f.owner] }
	u.methods.remove(methodIsGone)
	// The end of dynamic methods, which is the commonest, takes no field with it, and nothing out of the sets.
	if len(gone) > 0 {
		u.fields.remove(fieldIsGone)
		u.constructed.sweep()
		u.declaredMethods.sweep()
		u.instances.sweep()
		u.declaredFields.sweep()
	}
	u.assemblies.remove(func(a *Assembly) bool {
		if isUnloaded(a.context) {
			err = errors.Join(err, a.module.Close())
		}
		return isUnloaded(a.context)
	})
	u.contexts.remove(isUnloaded)
	return err
}

// parts returns the types that t is built from.
func (t *Type) parts() []*Type {
	switch {
	case t.elem != nil:
		return []*Type{t.elem}
	case t.sig != nil:
		return append([]*Type{t.sig.Return}, t.sig.Params...)
	case t.IsGeneric():
		return append([]*Type{t.Definition()}, t.args...)
	}
	return nil
}
