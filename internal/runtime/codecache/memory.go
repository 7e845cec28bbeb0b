package codecache

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/format/metadata"
)

// memoryLimit is the size past which a Memory drops the packs that have gone unused longest.
const memoryLimit = 128 << 20

// Memory holds packs for the runtimes of one process. Its zero value is ready.
type Memory struct {
	mu    sync.Mutex
	packs map[Fingerprint]*keptPack
	size  int
	clock int
	// unflushed lists the caches that have code which no other can find yet. Those that are ripe have much.
	unflushed, ripe map[*Cache]bool
}

type keptPack struct {
	content []byte
	lastUse int
}

func (m *Memory) get(name Fingerprint) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.packs[name]
	if p == nil {
		return nil
	}
	m.clock++
	p.lastUse = m.clock
	return p.content
}

func (m *Memory) put(name Fingerprint, content []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.packs == nil {
		m.packs = map[Fingerprint]*keptPack{}
	}
	if old := m.packs[name]; old != nil {
		m.size -= len(old.content)
	}
	m.clock++
	m.packs[name] = &keptPack{content, m.clock}
	m.size += len(content)
	if m.size <= memoryLimit {
		return
	}
	byLastUse := func(a, b Fingerprint) int { return cmp.Compare(m.packs[a].lastUse, m.packs[b].lastUse) }
	oldestFirst := slices.SortedFunc(maps.Keys(m.packs), byLastUse)
	for ; m.size > memoryLimit*3/4; oldestFirst = oldestFirst[1:] {
		m.size -= len(m.packs[oldestFirst[0]].content)
		delete(m.packs, oldestFirst[0])
	}
}

func (m *Memory) noteUnflushed(c *Cache, isRipe bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unflushed == nil {
		m.unflushed = map[*Cache]bool{}
		m.ripe = map[*Cache]bool{}
	}
	m.unflushed[c] = true
	if isRipe {
		m.ripe[c] = true
	}
}

func (m *Memory) noteFlushed(c *Cache) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.unflushed, c)
	delete(m.ripe, c)
}

// flushRipe flushes the others for a cache that is about to compile.
func (m *Memory) flushRipe(asker *Cache) {
	m.mu.Lock()
	all := slices.Collect(maps.Keys(m.ripe))
	m.mu.Unlock()
	for _, c := range all {
		if c != asker {
			c.Flush()
		}
	}
}

// FlushAll flushes the caches that have compiled something, so that a runtime that is about to load code finds it.
func (m *Memory) FlushAll() {
	m.mu.Lock()
	all := slices.Collect(maps.Keys(m.unflushed))
	m.mu.Unlock()
	for _, c := range all {
		c.Flush()
	}
}

// Layers is storage that is made of a Memory and what lies behind it.
type Layers struct {
	Memory *Memory
	// Folder may be nil. So may Bundled, which is only read, and only asked about the files that it knows.
	Folder  *Folder
	Bundled Storage
}

// Read implements [Storage].
func (s Layers) Read(name Fingerprint) []byte {
	pack := s.Memory.get(name)
	if pack == nil && s.Folder != nil {
		pack = s.Folder.ReadCopy(name)
		if pack != nil {
			s.Memory.put(name, pack)
		}
	}
	if pack == nil && s.Bundled != nil {
		pack = s.Bundled.Read(name)
	}
	return pack
}

// Write implements [Storage].
func (s Layers) Write(name Fingerprint, parts ...[]byte) {
	s.Memory.put(name, slices.Concat(parts...))
	if s.Folder != nil {
		s.Folder.Write(name, parts...)
	}
}

// Identify implements [Storage]. Within one process a file's stamp is as good as its content, once it has settled.
func (s Layers) Identify(path string, module *metadata.Module) (content Fingerprint) {
	if s.Bundled != nil {
		content = s.Bundled.Identify(path, module)
		if content != (Fingerprint{}) {
			return content
		}
	}
	if s.Folder != nil {
		return s.Folder.Identify(path, module)
	}
	if stamp, err := metadata.StampOf(path, module); err == nil && isSettled(stamp) {
		return FingerprintOf(fmt.Append(nil, stamp))
	}
	content, _ = contentOf(path, module)
	return content
}

// isSettled is false for a file that has only just changed, and so could again within one tick of the clock that stamps
// it, and for bytes that are no file.
func isSettled(stamp metadata.Stamp) bool {
	return stamp != metadata.Stamp{} && time.Since(time.Unix(0, stamp.Changed)) > 2*time.Second
}

// contentOf hashes a module or, for nil, the file at a path.
func contentOf(path string, module *metadata.Module) (Fingerprint, metadata.Stamp) {
	if module == nil {
		var err error
		module, err = metadata.Open(path)
		if err != nil {
			return Fingerprint{}, metadata.Stamp{}
		}
		defer module.Close() //nolint:errcheck // It only unmaps.
	}
	stamp, _ := metadata.StampOf(path, module)
	return FingerprintOf(module.Image()), stamp
}
