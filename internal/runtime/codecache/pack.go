package codecache

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A pack's file holds its name, the chunks of entities and records, the place of each entity's chunk, the index of the records, and the
// chunk of the graph. Its last four bytes say where that starts. Chunks never move, so a pack grows by what is added and a new ending.
//
// The places and the index have no checksum. A wrong row finds no chunk, or the code of another target, which says so.

const (
	placeSize = 4
	// largestPack is the size at which a pack starts afresh, so that what is no longer used does not stay for ever.
	largestPack = 64 << 20
)

type pack struct {
	cache *Cache
	name  Fingerprint
	graph graph

	// These are the parts of the file.
	chunks, places []byte
	index          index
	// known has the types and members that have been read from it.
	known types.NumberTable[entityNumber, entityID]

	// Cache.mu guards the rest, which is what this run adds.
	added       blocks
	addedPlaces []byte
	// addedIndex has zero for a record that waits, or could not be written.
	addedIndex map[methodKey]uint32
	// waiting has the records that are not encoded, since the pack is not yet worth writing. They cost unwritten.
	waiting   []record
	unwritten time.Duration
	// numbers has the number of each entity, once isGrowing is set.
	numbers   map[ir.Entity]entityNumber
	isGrowing atomic.Bool
	// replaced counts the records whose keys have been given to others.
	replaced int
}

// A record is some code or a profile that is to be added to a pack.
type record struct {
	key  methodKey
	role role
	took time.Duration
	// write panics if the record cannot be stored.
	write func(*writer)
}

// cost returns about how long the next run would wait for what a record saves it. Hot code is optimized beside the program.
func (r record) cost() time.Duration {
	const backgroundShare = 8
	if r.role == forOptimized {
		return r.took / backgroundShare
	}
	return r.took
}

func (c *Cache) newPack(name Fingerprint) *pack {
	p := &pack{cache: c, name: name, addedIndex: map[methodKey]uint32{}}
	p.graph = graph{cache: c, byIdentity: map[*identity]*node{}}
	p.chunks = p.name[:]
	return p
}

// openPack returns an empty pack for a file that is missing, damaged or overgrown.
func (c *Cache) openPack(name Fingerprint, file []byte) *pack {
	p := c.newPack(name)
	if len(file) <= len(name)+placeSize || len(file) >= largestPack {
		return p
	}
	if isValid, _ := types.Try(func() bool { return p.read(file) }); !isValid {
		return c.newPack(name)
	}
	return p
}

func (p *pack) read(file []byte) bool {
	const mostReplacedEach = 3
	graphAt := le.Uint32(file[len(file)-placeSize:])
	r := readChunk(file, graphAt, graphAt, forGraph)
	if Fingerprint(file) != p.name || Fingerprint(r.bytes()) != p.name {
		return false
	}
	placesAt := r.number()
	indexAt := r.number()
	p.chunks = file[:placesAt]
	p.places = file[placesAt:indexAt]
	p.index = file[indexAt:graphAt]
	p.replaced = r.number()
	p.graph.read(&r)
	return p.replaced <= mostReplacedEach*p.index.len()
}

func (p *pack) readChunk(at uint32, r role) reader { return readChunk(p.chunks, at, at, r) }

// writePremise writes what some code that names some assemblies depends on, as [graph] explains.
func (p *pack) writePremise(w *writer, named []*types.Assembly) {
	nodes, ok := p.graph.list(named)
	if !ok {
		panic(errUnusable)
	}
	w.numbers(p.graph.edgeCount, len(nodes))
	for _, n := range nodes {
		w.numbers(int(n.number))
	}
}

// readPremise reports whether a premise is known to hold.
func (p *pack) readPremise(r *reader) bool {
	edges := r.number()
	for range r.number() {
		if !p.graph.supports(r.number(), edges) {
			return false
		}
	}
	return true
}

// addRecord ignores all but the first record with a key.
func (p *pack) addRecord(r record) {
	if _, isAdded := p.addedIndex[r.key]; isAdded || len(p.chunks)+p.added.size > largestPack || p.awaitsBinding(r) {
		return
	}
	p.addedIndex[r.key] = 0
	p.waiting = append(p.waiting, r)
	p.unwritten += r.cost()
	if !p.isWorthWriting() {
		return
	}
	if !p.isGrowing.Load() {
		p.startGrowing()
	}
	for _, each := range p.waiting {
		p.addedIndex[each.key], _ = types.Try(func() uint32 { return p.encode(each) })
	}
	p.waiting = nil
}

// awaitsBinding reports whether the file has code for a record's key that was passed over, since some reference was not bound in time.
// The new code would fare no better.
func (p *pack) awaitsBinding(r record) bool {
	at := p.index.find(r.key)
	if at == 0 || r.role != forCode {
		return false
	}
	isIntact, _ := types.Try(func() bool { return p.readChunk(at, forCode) != nil })
	return isIntact && slices.ContainsFunc(p.graph.stored, (*node).isHeldUp)
}

// isWorthWriting keeps a large pack from being copied for the few methods in which runs differ.
func (p *pack) isWorthWriting() bool {
	const bytesPerNanosecond = 4
	return p.unwritten > time.Duration(len(p.index)+len(p.chunks))/bytesPerNanosecond
}

// isWorthSharing keeps runtimes that compile at the same time from copying a pack to each other for every method.
func (p *pack) isWorthSharing() bool {
	const least, nanosecondsPerByte = 2 * time.Millisecond, 2
	return p.unwritten > max(least, time.Duration(len(p.chunks))*nanosecondsPerByte)
}

func (p *pack) encode(r record) (at uint32) {
	w := make(writer, 0, 1<<10)
	r.write(&w)
	at = p.end()
	p.addChunk(at, r.role, w)
	return at
}

// end returns where the next chunk will start.
func (p *pack) end() uint32 { return uint32(len(p.chunks) + p.added.size) }

func (p *pack) addChunk(number uint32, r role, content []byte) {
	appendChunk(p.added.extend(chunkHeaderSize+len(content)), number, r, content)
}

func (p *pack) write() {
	rows := make([]indexRow, 0, p.index.len()+len(p.addedIndex))
	for n := range p.index.len() {
		if old := p.index.row(n); p.addedIndex[old.key] == 0 {
			rows = append(rows, old)
		}
	}
	replaced := p.replaced + p.index.len() - len(rows)
	for key, at := range p.addedIndex {
		if at != 0 {
			rows = append(rows, indexRow{key, at})
		}
	}
	placesAt := int(p.end())
	indexAt := placesAt + len(p.places) + len(p.addedPlaces)
	ending := appendIndex(nil, rows)
	graphAt := uint32(indexAt + len(ending))
	var w writer
	w.bytes(p.name[:])
	w.numbers(placesAt, indexAt, replaced)
	p.graph.write(&w)
	ending = le.AppendUint32(appendChunk(ending, graphAt, forGraph, w), graphAt)
	p.cache.Storage.Write(p.name, slices.Concat([][]byte{p.chunks}, p.added.all, [][]byte{p.places, p.addedPlaces, ending})...)
}
