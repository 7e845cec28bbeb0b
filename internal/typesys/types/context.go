package types

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A Resolver finds assemblies for load contexts. It never runs managed code.
type Resolver interface {
	// Resolve returns the assembly that name means in ctx, or neither an assembly nor an error if it cannot say.
	Resolve(ctx *Context, name AssemblyName) (*Assembly, error)
}

// An AssemblyName identifies an assembly. Unlike the form in metadata, it is comparable.
type AssemblyName struct {
	Name, Culture  string
	Version        metadata.Version
	PublicKeyToken string // its bytes
	// Flags says whether it is retargetable, and what its content is.
	Flags metadata.AssemblyFlags
}

// NameOf converts a name from metadata. The result outlives the module.
func NameOf(n metadata.AssemblyName) AssemblyName {
	return AssemblyName{strings.Clone(n.Name), strings.Clone(n.Culture), n.Version, string(n.PublicKeyToken()),
		n.Flags & (metadata.AssemblyRetargetable | metadata.AssemblyContentTypeMask)}
}

// String returns the display name.
func (n AssemblyName) String() string {
	token := []byte(n.PublicKeyToken)
	return metadata.AssemblyName{Name: n.Name, Culture: n.Culture, Version: n.Version, PublicKey: token, Flags: n.Flags}.String()
}

// Satisfies reports whether an assembly of name n is new enough, and of the right kind, for a request.
func (n AssemblyName) Satisfies(request AssemblyName) bool {
	return n.Version.Satisfies(request.Version) && (n.Flags^request.Flags)&metadata.AssemblyContentTypeMask == 0
}

// key is what a context tells assemblies apart by.
func (n AssemblyName) key() string { return strings.ToLower(n.Name + "/" + n.Culture) }

// A Context is a load context: a set of assemblies with distinct names, and the answers to its requests for others.
type Context struct {
	u           *Universe
	id          ContextID
	name        string
	collectible bool
	// binder is the context that answers its requests for assemblies: itself, unless it is only a lifetime.
	binder   *Context
	hasEnded atomic.Bool

	mu      sync.Mutex
	own     map[string]*Assembly // by the key of the name
	answers map[AssemblyName]*Assembly
}

// NewContext returns an empty load context.
func (u *Universe) NewContext(name string, collectible bool) *Context {
	c := &Context{u: u, name: name, collectible: collectible,
		own: map[string]*Assembly{}, answers: map[AssemblyName]*Assembly{}}
	c.binder = c
	return u.addContext(c)
}

// NewLifetime returns a collectible context for emitted code. It has no assemblies by name, and leaves requests to c's binder.
func (c *Context) NewLifetime() *Context {
	return c.u.addContext(&Context{u: c.u, name: c.name, collectible: true, binder: c.binder})
}

func (u *Universe) addContext(c *Context) *Context {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.contexts.add(c, (*uint32)(&c.id))
	return c
}

// Binder returns the context that an AssemblyLoadContext stands for: c, or the one that c is a lifetime within.
func (c *Context) Binder() *Context { return c.binder }

// End marks a collectible context for [Universe.Unload].
func (c *Context) End() { c.hasEnded.Store(true) }

// HasEnded reports whether End has been called.
func (c *Context) HasEnded() bool { return c.hasEnded.Load() }

// ID returns c's number in its universe.
func (c *Context) ID() ContextID { return c.id }

// Name returns the name that c was made with.
func (c *Context) Name() string { return c.name }

// IsCollectible reports whether c may be unloaded.
func (c *Context) IsCollectible() bool { return c.collectible }

// Universe returns the universe that c is part of.
func (c *Context) Universe() *Universe { return c.u }

// Assemblies returns the assemblies that were added to c.
func (c *Context) Assemblies() []*Assembly {
	return slices.DeleteFunc(c.u.Assemblies(), func(a *Assembly) bool { return a.context.binder != c })
}

// shorterLived picks a collectible context over a permanent one, and otherwise the younger.
func (c *Context) shorterLived(other *Context) *Context {
	if other.collectible && !c.collectible || other.collectible == c.collectible && other.id > c.id {
		return other
	}
	return c
}

// Add makes f an assembly of c. If c already has that very build, it returns the first copy.
func (c *Context) Add(f *metadata.Module) (_ *Assembly, err error) {
	defer Catch(&err)
	a := c.newAssembly(f)
	first := c.claim(a)
	if first.module.ModuleDef().MVID != f.ModuleDef().MVID {
		return nil, NewLoadError(FileLoad, a.name, "Assembly with same name is already loaded", nil)
	}
	return first, nil
}

// claim gives a its name in c unless that is taken, and returns the name's holder.
func (c *Context) claim(a *Assembly) *Assembly {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first := c.own[a.name.key()]; first != nil {
		return first
	}
	c.own[a.name.key()] = c.u.register(a)
	return a
}

// AddDynamic makes a module that Reflection.Emit is building an assembly of c. No request by name finds it.
func (c *Context) AddDynamic(f *metadata.Module) *Assembly {
	return c.u.register(c.newAssembly(f))
}

func (u *Universe) register(a *Assembly) *Assembly {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.assemblies.add(a, (*uint32)(&a.id))
	u.newestAssembly.Store(uint32(a.id))
	return a
}

// NewestAssembly returns the ID of the assembly that was loaded last.
func (u *Universe) NewestAssembly() AssemblyID { return AssemblyID(u.newestAssembly.Load()) }

// Loaded returns c's own culture-neutral assembly of that name, or nil.
func (c *Context) Loaded(simpleName string) *Assembly {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.own[AssemblyName{Name: simpleName}.key()]
}

// Load returns the assembly that name means in c. The requester may be nil.
func (c *Context) Load(name AssemblyName, requester *Assembly) (*Assembly, error) {
	if c.binder != c {
		return c.binder.Load(name, requester)
	}
	if a := c.known(name); a != nil {
		return a, nil
	}
	a, err := c.Provided(name)
	switch {
	case err != nil:
		return nil, err
	case a != nil && a.name.Satisfies(name):
		return a, nil
	}
	unresolved := NotFound(name, nil)
	unresolved.Kind = Unresolved
	unresolved.Context = c
	unresolved.Requester = requester
	return nil, unresolved
}

// Provided returns the assembly that the resolver has for a name, whatever else c holds. It may return neither.
func (c *Context) Provided(name AssemblyName) (*Assembly, error) {
	if c.u.speculators.includeCaller() {
		return nil, nil
	}
	return c.u.resolver.Resolve(c, name)
}

func (c *Context) known(name AssemblyName) *Assembly {
	if core := c.u.CoreLib; strings.EqualFold(name.Name, core.name.Name) && name.Culture == "" {
		return core
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.answers[name]; a != nil {
		return a
	}
	if a := c.own[name.key()]; a != nil && a.name.Satisfies(name) {
		return a
	}
	return nil
}

// Record makes a the answer to c's requests for name, unless they already have one.
func (c *Context) Record(name AssemblyName, a *Assembly) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answers[name] == nil {
		c.answers[name] = a
	}
}
