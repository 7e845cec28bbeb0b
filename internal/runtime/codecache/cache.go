// Package codecache keeps compiled code from one runtime, and one process, to the next.
//
// # Packs
//
// A method's parts come from some assemblies: its own, and those of its type arguments. All methods of the same
// assemblies share a file, a pack, whose name is a hash of their contents and of what compiled them. So all programs
// share the framework's packs.
//
// Code also depends on assemblies that it does not name, for a struct's size or an inlined body. Those were all reached
// through references from the pack's own. So a pack lists the references that had been bound when its code was
// compiled, each with the content that it led to, and is dropped if one now leads elsewhere.
//
// # Memory
//
// Code is read once, when it is linked. So [Cache.Trim] drops all that has been decoded from the packs, and each is opened again
// when it is next needed.
//
// # Damage
//
// A pack is made of chunks, each with a checksum that is tested when it is first used. What fails is compiled again.
package codecache

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Fingerprint is a hash of some content. The zero value stands for content that is not known.
type Fingerprint [16]byte

// FingerprintOf hashes bytes.
func FingerprintOf(content []byte) Fingerprint {
	sum := sha256.Sum256(content)
	return Fingerprint(sum[:])
}

func (f Fingerprint) String() string { return hex.EncodeToString(f[:]) }

// Storage holds packs. It reports no failure, since all that one costs is time.
type Storage interface {
	// Read returns a pack, or nil. The bytes must last as long as the cache is used.
	Read(name Fingerprint) []byte
	Write(name Fingerprint, parts ...[]byte)
	// Identify returns the fingerprint of an assembly's file. The module is nil unless the file is open.
	Identify(path string, module *metadata.Module) Fingerprint
}

// Config is what a cache is made from.
type Config struct {
	Storage Storage
	// Memory, if not nil, is the one in Storage. It is told when there is code to flush.
	Memory   *Memory
	Universe *types.Universe
	// Compiler names all that decides the code but the assemblies: vitro's build, and the processor's features.
	Compiler string
	// Locate returns the file that the default context would load for a name.
	Locate func(simpleName string) (path string, ok bool)
}

// Cache is one runtime's view of some storage. It is safe for concurrent use.
type Cache struct {
	Config

	mu           sync.Mutex
	packs        map[rootIDs]*pack
	fingerprints map[*types.Assembly]Fingerprint
	located      map[string]Fingerprint
	identities   map[Fingerprint]*identity
	// files has what the storage gave for each pack, so that one which is opened again is not mapped again.
	files map[Fingerprint][]byte
}

// maxRoots is how many assemblies a stored method's parts may come from, with CoreLib.
const maxRoots = 8

type rootIDs [maxRoots]types.AssemblyID

// New returns a cache.
func New(config Config) *Cache {
	return &Cache{
		identities:   map[Fingerprint]*identity{},
		files:        map[Fingerprint][]byte{},
		Config:       config,
		packs:        map[rootIDs]*pack{},
		fingerprints: map[*types.Assembly]Fingerprint{},
		located:      map[string]Fingerprint{},
	}
}

// Load fills an object with the stored code of a call target, if there is any.
func (c *Cache) Load(target ir.Entity, into *code.Object) (ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, key := c.packOf(target)
	if p == nil {
		return false
	}
	return p.load(key, target, into)
}

func (c *Cache) fileOf(name Fingerprint) []byte {
	if c.files[name] == nil {
		c.files[name] = c.Storage.Read(name)
	}
	return c.files[name]
}

// Trim frees the memory that only makes the next Load faster. If much code waits to be written to a folder, it writes that first.
func (c *Cache) Trim() {
	const mostUnwritten = 1 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	unwritten := 0
	for _, p := range c.packs {
		unwritten += p.added.size
	}
	if _, isFolder := c.Storage.(*Folder); isFolder && unwritten > mostUnwritten {
		c.flush()
	}
	maps.DeleteFunc(c.packs, func(_ rootIDs, p *pack) bool { return p.added.size == 0 })
}

// Save takes code that holds no fact about this run, and the time that it took to compile.
func (c *Cache) Save(target ir.Entity, object *code.Object, took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, key := c.packOf(target); p != nil {
		p.save(key, target, object, took)
	}
	if c.Memory != nil {
		c.Memory.setUnflushed(c, true)
	}
}

// Flush writes the packs that have grown.
func (c *Cache) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
}

// flush closes the packs that it writes, which frees what was added to them.
func (c *Cache) flush() {
	if c.Memory != nil {
		c.Memory.setUnflushed(c, false)
	}
	var all sync.WaitGroup
	failures := make(chan any, len(c.packs))
	for ids, p := range c.packs {
		if p.isWorthWriting() {
			delete(c.packs, ids)
			delete(c.files, p.name)
			all.Go(func() {
				defer func() { failures <- recover() }()
				p.write()
			})
		}
	}
	all.Wait()
	// A panic belongs to the caller, which reports it. On a goroutine of its own it would end the process.
	close(failures)
	for failure := range failures {
		if failure != nil {
			panic(failure)
		}
	}
}

// Close flushes the cache for the last time. It will not touch its storage again.
func (c *Cache) Close() {
	c.Flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.packs, c.files = nil, nil
}

// ExpectsOther reports whether code was loaded on the promise that a name would lead to other content than a module's.
func (c *Cache) ExpectsOther(simpleName string, module *metadata.Module) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	expected, ok := c.located[simpleName]
	return ok && c.Universe.Default.Loaded(simpleName) == nil && expected != c.Storage.Identify(module.Path(), module)
}

// fingerprint is zero for an assembly whose code is not stored: one that is being emitted, or can be unloaded.
func (c *Cache) fingerprint(a *types.Assembly) Fingerprint {
	f, ok := c.fingerprints[a]
	if module := a.Module(); !ok && !a.Context().IsCollectible() && module.RawMetadata() != nil {
		f = c.Storage.Identify(module.Path(), module)
		c.fingerprints[a] = f
	}
	return f
}

// expected returns the fingerprint of what the default context has or would load for a name, without loading it.
func (c *Cache) expected(simpleName string) Fingerprint {
	f, ok := c.located[simpleName]
	if ok {
		return f
	}
	if a := c.Universe.Default.Loaded(simpleName); a != nil {
		f = c.fingerprint(a)
	} else if path, ok := c.Locate(simpleName); ok {
		f = c.Storage.Identify(path, nil)
	} else {
		return f
	}
	c.located[simpleName] = f
	return f
}

// packOf returns nil for a target that cannot be stored.
func (c *Cache) packOf(target ir.Entity) (*pack, methodKey) {
	var room [maxRoots]*types.Assembly
	k := keyer{cache: c, roots: append(room[:0], c.Universe.CoreLib), fuel: maxParts}
	k.target(target)
	if k.fuel < 0 {
		return nil, 0
	}
	slices.SortFunc(k.roots[1:], func(a, b *types.Assembly) int {
		x := c.fingerprint(a)
		y := c.fingerprint(b)
		return cmp.Compare(string(x[:]), string(y[:]))
	})
	var ids rootIDs
	for i, root := range k.roots {
		ids[i] = root.ID()
	}
	if c.packs[ids] == nil {
		c.packs[ids] = c.openPack(k.roots)
	}
	return c.packs[ids], k.key
}
