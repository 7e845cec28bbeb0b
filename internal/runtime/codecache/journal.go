package codecache

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Journal lists the targets that a program called in its last run, in the order of their first calls, and notes those of this run.
// It goes by the program's name, so that it outlasts a change to the program. It only says what to link ahead, and cannot make a run wrong.
//
// Its file is one chunk, after its name: the identities of assemblies, the groups of those that are some pack's roots, a row with the key
// and the group of each target, and an index from a key to its position.
type Journal struct {
	cache *Cache
	name  Fingerprint
	// These are from the file.
	groups      []group
	rows, index index

	// calls counts the first calls of this run, and isCalled marks those that have a row.
	calls    atomic.Int32
	isCalled []atomic.Bool

	// mu guards the rest. Nothing is taken under it.
	mu sync.Mutex
	// order has the first calls of this run. A position past the last row stands for one of unlisted.
	order    []Position
	unlisted []indexRow
	// newGroups has the groups of those, which are numbered after the file's.
	newGroups    []group
	groupNumbers map[rootIDs]uint32
	// written is how long order was when the journal was last written, or 0.
	written int
}

// A Position numbers the rows of a journal.
type Position int32

// A group has the identity of each of some roots.
type group [maxRoots]*identity

// mostRows bounds a journal.
const mostRows = 200_000

// OpenJournal returns that of a program, which is empty if there is none.
func (c *Cache) OpenJournal(programName string) *Journal {
	name := FingerprintOf([]byte("journal " + programName + " " + c.Compiler))
	j := &Journal{cache: c, name: name, groupNumbers: map[rootIDs]uint32{}}
	if file := c.Storage.Read(name); file != nil {
		_, _ = types.Try(func() bool { return j.read(file) }) // A damaged journal stays empty.
	}
	j.isCalled = make([]atomic.Bool, j.rows.len())
	return j
}

func (j *Journal) read(file []byte) bool {
	at := uint32(len(j.name))
	r := readChunk(file, at, le.Uint32(j.name[:]), forJournal)
	ids := make([]*identity, r.number())
	for i := range ids {
		ids[i] = j.cache.identities.read(&r)
	}
	j.groups = make([]group, r.number())
	for i := range j.groups {
		for root := range r.number() {
			j.groups[i][root] = ids[r.number()]
		}
	}
	j.rows = r.bytes()
	j.index = r.bytes()
	return true
}

// Len returns how many targets the last run called.
func (j *Journal) Len() int { return j.rows.len() }

// Note is told of a target's first call.
func (j *Journal) Note(target ir.Entity) {
	name, ok := j.cache.nameOf(target)
	if !ok {
		return
	}
	if found := j.index.find(name.key); found != 0 {
		j.NoteListed(Position(found - 1))
		return
	}
	j.calls.Add(1)
	var roots group
	for i, root := range name.roots.all() {
		roots[i] = j.cache.identities.of(root)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cache.IsReadOnly || len(j.order) >= mostRows {
		return
	}
	number, isKnown := j.groupNumbers[name.roots.ids()]
	if !isKnown {
		number = uint32(len(j.groups) + len(j.newGroups))
		j.newGroups = append(j.newGroups, roots)
		j.groupNumbers[name.roots.ids()] = number
	}
	j.order = append(j.order, Position(j.Len()+len(j.unlisted)))
	j.unlisted = append(j.unlisted, indexRow{name.key, number})
}

// NoteListed is Note for a target whose position is known.
func (j *Journal) NoteListed(at Position) {
	if j.isCalled[at].Swap(true) {
		return
	}
	j.calls.Add(1)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.order = append(j.order, at)
}

// Flush writes the journal, if this run has differed enough from what is written.
func (j *Journal) Flush() {
	if content := j.encodeIfChanged(); content != nil {
		j.cache.Storage.Write(j.name, j.name[:], appendChunk(nil, le.Uint32(j.name[:]), forJournal, content))
	}
}

func (j *Journal) encodeIfChanged() writer {
	const leastShare = 25
	j.mu.Lock()
	defer j.mu.Unlock()
	changes := len(j.order) - j.written
	if j.written == 0 {
		uncalled := j.Len() - (len(j.order) - len(j.unlisted))
		changes = len(j.unlisted) + uncalled
	}
	if changes <= len(j.order)/leastShare || j.cache.IsReadOnly {
		return nil
	}
	j.written = len(j.order)
	var groups numbering[group]
	numberOf := make([]uint32, len(j.groups)+len(j.newGroups))
	rows := make([]indexRow, len(j.order))
	positions := make([]indexRow, len(j.order))
	for i, at := range j.order {
		row := j.rowAt(at)
		if numberOf[row.value] == 0 {
			numberOf[row.value] = uint32(groups.of(j.groupAt(row.value))) + 1
		}
		rows[i] = indexRow{row.key, numberOf[row.value] - 1}
		positions[i] = indexRow{row.key, uint32(i + 1)}
	}
	w := encodeGroups(groups.all)
	w.bytes(appendRows(nil, rows))
	w.bytes(appendIndex(nil, positions))
	return w
}

func (j *Journal) rowAt(at Position) indexRow {
	if int(at) < j.Len() {
		return j.rows.row(int(at))
	}
	return j.unlisted[int(at)-j.Len()]
}

func (j *Journal) groupAt(number uint32) group {
	if int(number) < len(j.groups) {
		return j.groups[number]
	}
	return j.newGroups[int(number)-len(j.groups)]
}

// encodeGroups writes the identities, and then the groups.
func encodeGroups(groups []group) (w writer) {
	var ids numbering[*identity]
	var members writer
	members.numbers(len(groups))
	for _, g := range groups {
		members.numbers(len(g.all()))
		for _, id := range g.all() {
			members.numbers(ids.of(id))
		}
	}
	w.numbers(len(ids.all))
	for _, id := range ids.all {
		id.write(&w)
	}
	return append(w, members...)
}

func (g *group) all() []*identity {
	count := 0
	for count < len(g) && g[count] != nil {
		count++
	}
	return g[:count]
}

// A numbering numbers things from zero, as it meets them.
type numbering[T comparable] struct {
	all     []T
	numbers map[T]int
}

func (n *numbering[T]) of(thing T) int {
	number, isKnown := n.numbers[thing]
	if !isKnown {
		if n.numbers == nil {
			n.numbers = map[T]int{}
		}
		number = len(n.all)
		n.numbers[thing] = number
		n.all = append(n.all, thing)
	}
	return number
}
