package codecache

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/vitro/vitro/internal/compiler/code"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A pack's file holds its name, the chunks of names and code, an index sorted by key, the chunk of bindings, and last
// where the index and that chunk start. Chunks never move, so a pack grows by what is added and a new ending.
//
// The index has no checksum. A wrong row finds no chunk, or the code of another target, which says so.

const (
	indexRowSize = 12
	trailerSize  = 8
	// largestPack is the size at which a pack starts afresh, so that what is no longer used does not stay for ever.
	largestPack = 64 << 20
)

type pack struct {
	cache *Cache
	name  Fingerprint
	bindings

	// chunks and index are those of the file, and added and addedIndex those of this run.
	chunks, index []byte
	added         blocks
	addedIndex    map[methodKey]chunkAt
	// unwritten is the time that it took to compile what the file lacks.
	unwritten time.Duration

	// entities has what has been read from chunks. places has the chunk of each, and is nil until code is added.
	entities map[chunkAt]entityID
	places   map[ir.Entity]chunkAt
}

func (c *Cache) openPack(roots []*types.Assembly) *pack {
	p := &pack{cache: c}
	name := []byte(c.Compiler)
	for _, root := range roots {
		f := c.fingerprint(root)
		name = append(name, f[:]...)
	}
	p.name = FingerprintOf(name)
	p.empty(roots)
	if file := c.fileOf(p.name); len(file) > len(p.name)+trailerSize && len(file) < largestPack {
		if isValid, _ := types.Try(func() bool { return p.read(file) }); !isValid {
			p.empty(roots)
		}
	}
	return p
}

func (p *pack) empty(roots []*types.Assembly) {
	*p = pack{cache: p.cache, name: p.name, bindings: newBindings(p.cache, roots), chunks: p.name[:],
		addedIndex: map[methodKey]chunkAt{}, entities: map[chunkAt]entityID{}}
}

func (p *pack) read(file []byte) bool {
	trailer := file[len(file)-trailerSize:]
	indexAt := le.Uint32(trailer)
	bindingsAt := le.Uint32(trailer[4:])
	r := readChunk(file, chunkAt(bindingsAt), forBindings)
	if Fingerprint(file) != p.name || Fingerprint(r.bytes()) != p.name || r.number() != int(indexAt) {
		return false
	}
	p.chunks, p.index = file[:indexAt], file[indexAt:bindingsAt]
	p.bindings.read(&r)
	return p.check()
}

func (p *pack) find(key methodKey) chunkAt {
	keyAt := func(row int) methodKey { return methodKey(le.Uint64(p.index[row*indexRowSize:])) }
	rows := len(p.index) / indexRowSize
	row, found := sort.Find(rows, func(row int) int { return cmp.Compare(key, keyAt(row)) })
	if !found {
		return 0
	}
	return chunkAt(le.Uint32(p.index[row*indexRowSize+8:]))
}

func (p *pack) load(key methodKey, target ir.Entity, into *code.Object) bool {
	at := p.find(key)
	if at == 0 {
		return false
	}
	isLoaded, _ := types.Try(func() bool {
		r := readChunk(p.chunks, at, forCode)
		needed := r.number()
		if needed > p.confirmed && !p.check() {
			p.empty(p.roots)
			return false
		}
		if needed > p.confirmed {
			p.addedIndex[key] = at // It may hold next time, so compiling it now adds nothing.
			return false
		}
		if p.readEntity(&r) != target {
			return false
		}
		p.readObject(&r, target, into)
		return true
	})
	return isLoaded
}

func (p *pack) save(key methodKey, target ir.Entity, object *code.Object, took time.Duration) {
	if p.addedIndex[key] != 0 || len(p.chunks)+p.added.size > largestPack || !p.update() {
		return
	}
	if p.places == nil {
		p.listPlaces()
	}
	at, err := types.Try(func() chunkAt {
		w := make(writer, 0, 2*len(object.Bytes))
		w.numbers(len(p.all), p.entity(target))
		p.writeObject(&w, target, object)
		return p.add(forCode, w)
	})
	if err == nil {
		p.addedIndex[key], p.unwritten = at, p.unwritten+took
	}
}

func (p *pack) add(r role, content []byte) chunkAt {
	at := chunkAt(len(p.chunks) + p.added.size)
	appendChunk(p.added.extend(chunkHeaderSize+len(content)), at, r, content)
	return at
}

// isWorthWriting keeps a large pack from being copied for the few methods in which runs differ.
func (p *pack) isWorthWriting() bool {
	const bytesPerNanosecond = 4
	return p.unwritten > time.Duration(len(p.index)+len(p.chunks))/bytesPerNanosecond
}

func (p *pack) write() {
	type row struct {
		key methodKey
		at  chunkAt
	}
	rows := make([]row, 0, len(p.index)/indexRowSize+len(p.addedIndex))
	for old := range slices.Chunk(p.index, indexRowSize) {
		if key := methodKey(le.Uint64(old)); p.addedIndex[key] == 0 {
			rows = append(rows, row{key, chunkAt(le.Uint32(old[8:]))})
		}
	}
	for key, at := range p.addedIndex {
		rows = append(rows, row{key, at})
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.key, b.key) })
	ending := make([]byte, 0, len(rows)*indexRowSize)
	for _, r := range rows {
		ending = le.AppendUint32(le.AppendUint64(ending, uint64(r.key)), uint32(r.at))
	}
	indexAt := len(p.chunks) + p.added.size
	bindingsAt := chunkAt(indexAt + len(ending))
	var w writer
	w.bytes(p.name[:])
	w.numbers(indexAt)
	p.bindings.write(&w)
	ending = le.AppendUint32(le.AppendUint32(appendChunk(ending, bindingsAt, forBindings, w), uint32(indexAt)), uint32(bindingsAt))
	p.cache.Storage.Write(p.name, slices.Concat([][]byte{p.chunks}, p.added.all, [][]byte{ending})...)
}
