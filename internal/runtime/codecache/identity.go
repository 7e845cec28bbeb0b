package codecache

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/typesys/types"
)

// An identity is what stored code knows an assembly by. There is one for each content, in the default context and outside it.
type identity struct {
	identityKey
	name string

	// loaded is the first assembly of this run that was found to have it. It was last looked for when soughtAt was the newest.
	loaded   atomic.Pointer[types.Assembly]
	soughtAt atomic.Uint32
	// isExpected says that the default context has it or would load it.
	isExpected atomic.Bool
}

type identityKey struct {
	content   Fingerprint
	isDefault bool
}

func (k identityKey) appendKey(to []byte) []byte {
	w := writer(append(to, k.content[:]...))
	w.flag(k.isDefault)
	return w
}

func (id *identity) write(w *writer) {
	w.bytes([]byte(id.name))
	w.bytes(id.content[:])
	w.flag(id.isDefault)
}

// identities finds those of a runtime's assemblies, and the reverse.
type identities struct {
	config     *Config
	byAssembly types.SideTable[types.AssemblyID, lazyIdentity]

	// mu guards the rest. Nothing is taken under it.
	mu  sync.Mutex
	all map[identityKey]*identity
	// located has what each name was found to lead to in the default context.
	located map[string]Fingerprint
}

type lazyIdentity struct {
	once     sync.Once
	identity *identity
}

func (s *identities) intern(name []byte, key identityKey) *identity {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.all[key]
	if known == nil {
		known = &identity{identityKey: key, name: string(name)}
		s.all[key] = known
	}
	return known
}

func (s *identities) read(r *reader) *identity {
	name := r.bytes()
	content := Fingerprint(r.bytes())
	return s.intern(name, identityKey{content, r.flag()})
}

// of returns nil for an assembly whose code is not stored: one that is being emitted, or can be unloaded.
func (s *identities) of(a *types.Assembly) *identity {
	if a.Context().IsCollectible() {
		return nil
	}
	lazy := s.byAssembly.At(a.ID())
	lazy.once.Do(func() { lazy.identity = s.identify(a) })
	return lazy.identity
}

func (s *identities) identify(a *types.Assembly) *identity {
	module := a.Module()
	if module.RawMetadata() == nil {
		return nil
	}
	content := s.config.Storage.Identify(module.Path(), module)
	if content == (Fingerprint{}) {
		return nil
	}
	id := s.intern([]byte(a.Name().Name), identityKey{content, a.Context() == s.config.Universe.Default})
	id.loaded.CompareAndSwap(nil, a)
	return id
}

// find returns an assembly that has an identity, or nil if none is loaded.
func (s *identities) find(id *identity) *types.Assembly {
	u := s.config.Universe
	newest := uint32(u.NewestAssembly())
	if id.loaded.Load() != nil || id.soughtAt.Load() == newest {
		return id.loaded.Load()
	}
	for next := id.soughtAt.Load() + 1; next <= newest; next++ {
		if a := u.AssemblyByID(types.AssemblyID(next)); a != nil && a.Name().Name == id.name {
			s.of(a)
		}
	}
	id.soughtAt.Store(newest)
	return id.loaded.Load()
}

// expected returns the content that the default context has or would load for an identity's name, without loading it.
func (s *identities) expected(id *identity) Fingerprint {
	if id.isExpected.Load() {
		return id.content
	}
	content, isKnown := s.promised(id.name)
	if !isKnown {
		content = s.locate(id.name)
	}
	id.isExpected.Store(content == id.content)
	return content
}

func (s *identities) promised(name string) (_ Fingerprint, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	content, ok := s.located[name]
	return content, ok
}

func (s *identities) locate(name string) (content Fingerprint) {
	if a := s.config.Universe.Default.Loaded(name); a != nil {
		if id := s.of(a); id != nil {
			content = id.content
		}
	} else if path, ok := s.config.Locate(name); ok {
		content = s.config.Storage.Identify(path, nil)
	} else {
		return content
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.located[name] = content
	return content
}
