// Package codecache keeps compiled code from one runtime, and one process, to the next.
//
// # Packs
//
// A method's parts come from some assemblies: its own, and those of its type arguments. The code that holds no fact about a run is kept
// with that of all other methods of the same assemblies, in a file called a pack. Its name is a hash of their contents and of what
// compiled them, so all programs share the framework's packs.
//
// Each program also has a pack of its own, for its optimized code (optimized.go) and its profiles (profiles.go), and a journal of the
// order in which it called its methods (journal.go).
//
// Code also depends on assemblies that it does not name, for a struct's size or an inlined body. Those were all reached through
// references from the ones that it names. So a pack lists the references that had been bound when its code was compiled, each with the
// content that it led to (graph.go), and is dropped if one now leads elsewhere.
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
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"sync"
	"sync/atomic"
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
	// IsReadOnly makes the cache take no code.
	IsReadOnly bool
	// Memory, if not nil, is the one in Storage. It is told when there is code to flush.
	Memory   *Memory
	Universe *types.Universe
	// Compiler names all that decides the code but the assemblies: vitro's build, its settings, and the processor's features.
	Compiler string
	// Locate returns the file that the default context would load for a name.
	Locate func(simpleName string) (path string, ok bool)
}

// Cache is one runtime's view of some storage. It is safe for concurrent use.
type Cache struct {
	Config
	identities identities
	// program is nil until it is known whose optimized code to look for.
	program atomic.Pointer[identity]

	// mu guards the rest, and all of a pack that can change. Reading code from one needs no lock.
	mu    sync.Mutex
	packs map[rootIDs]*pack
	// files has what the storage gave for each pack, so that one which is opened again is not mapped again.
	files map[Fingerprint][]byte
}

// New returns a cache.
func New(config Config) *Cache {
	c := &Cache{Config: config, files: map[Fingerprint][]byte{}, packs: map[rootIDs]*pack{}}
	c.identities = identities{config: &c.Config, all: map[identityKey]*identity{}, located: map[string]Fingerprint{}}
	return c
}

// SetProgram says whose optimized code and profiles are wanted. Only the first call counts.
func (c *Cache) SetProgram(main *types.Assembly) {
	c.program.CompareAndSwap(nil, c.identities.of(main))
}

// Code is the stored code of a call target that suits any run. Its assemblies are known to be those that it was compiled against.
type Code struct {
	Target ir.Entity
	pack   *pack
	object reader
}

// Find returns the code of a target, if there is any.
func (c *Cache) Find(target ir.Entity) (_ Code, ok bool) {
	name, ok := c.nameOf(target)
	if !ok {
		return Code{}, false
	}
	p := c.sharedPack(name.roots)
	found := p.code(name.key)
	if found.Target != target && c.catchUp(name.roots.ids(), p) {
		found = c.sharedPack(name.roots).code(name.key)
	}
	return found, found.Target == target
}

// code returns the zero value if there is none with a key that can be used.
func (p *pack) code(key methodKey) Code {
	at := p.index.find(key)
	if at == 0 {
		return Code{}
	}
	found, _ := types.Try(func() Code {
		r := p.readChunk(at, forCode)
		if !p.readPremise(&r) {
			return Code{}
		}
		target := p.readEntity(&r)
		return Code{target, p, r}
	})
	return found
}

// Load fills an object, and may reuse the memory of its relocations and names. It fails if the pack is damaged, or something that the
// code names cannot be loaded.
func (c Code) Load(into *code.Object) (err error) {
	defer types.Catch(&err)
	c.pack.readObject(&c.object, c.Target, into)
	return nil
}

// Save takes code that holds no fact about this run, and the time that it took to compile.
func (c *Cache) Save(target ir.Entity, object *code.Object, took time.Duration) {
	name, ok := c.nameOf(target)
	if !ok || c.IsReadOnly {
		return
	}
	p := c.sharedPack(name.roots)
	isChecked := areTypesChecked(object)
	c.add(p, record{key: name.key, role: forCode, took: took, write: func(w *writer) {
		p.writePremise(w, name.roots.all())
		w.numbers(p.entity(target))
		p.writeObject(w, target, object, isChecked)
	}})
}

func (c *Cache) add(p *pack, r record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.addRecord(r)
	if c.Memory != nil {
		c.Memory.noteUnflushed(c, p.isWorthSharing())
	}
}

// catchUp closes a pack if other runtimes have since made a larger one, and reports whether it did.
func (c *Cache) catchUp(ids rootIDs, p *pack) bool {
	if c.Memory == nil {
		return false
	}
	c.Memory.flushRipe(c)
	file := c.Memory.get(p.name)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.packs[ids] != p || len(file) <= len(c.files[p.name])+p.added.size {
		return false
	}
	delete(c.packs, ids)
	c.files[p.name] = file
	return true
}

// sharedPack returns the pack of the methods whose parts come from some assemblies.
func (c *Cache) sharedPack(roots roots) *pack {
	return c.packFor(roots.ids(), roots.all(), func() []byte {
		name := []byte(c.Compiler)
		for _, root := range roots.all() {
			name = c.identities.of(root).appendKey(name)
		}
		return name
	})
}

// programPack returns nil if there is no program.
func (c *Cache) programPack() *pack {
	program := c.program.Load()
	if program == nil {
		return nil
	}
	return c.packFor(rootIDs{}, nil, func() []byte { return program.appendKey([]byte("program " + c.Compiler)) })
}

// packFor opens a pack unless it is open, and replaces one that is stale with an empty one. The function gives what its name is a hash of.
func (c *Cache) packFor(ids rootIDs, roots []*types.Assembly, describe func() []byte) *pack {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.packs[ids]
	switch {
	case p == nil:
		name := FingerprintOf(describe())
		if c.files[name] == nil {
			c.files[name] = c.Storage.Read(name)
		}
		p = c.openPack(name, c.files[name])
	case p.graph.isStale:
		p = c.newPack(p.name)
	default:
		return p
	}
	for _, root := range roots {
		p.graph.nodeOf(root)
	}
	c.packs[ids] = p
	return p
}

// Trim frees the memory that only makes the next Find faster. If much code waits to be written to a folder, it writes that first.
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
	maps.DeleteFunc(c.packs, func(_ rootIDs, p *pack) bool { return len(p.addedIndex) == 0 })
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
		c.Memory.noteFlushed(c)
	}
	var all sync.WaitGroup
	failures := make(chan any, len(c.packs))
	for ids, p := range c.packs {
		if p.added.size > 0 && !p.graph.isStale {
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
	expected, ok := c.identities.promised(simpleName)
	return ok && c.Universe.Default.Loaded(simpleName) == nil && expected != c.Storage.Identify(module.Path(), module)
}
