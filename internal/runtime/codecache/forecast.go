package codecache

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/typesys/types"
)

// A Forecast goes through a journal ahead of the program. It leaves a target until its assemblies are loaded, and keeps within reach of
// the calls that have been made, since this run may go another way. One goroutine at a time may use it, but any may call HasNews.
type Forecast struct {
	journal *Journal
	// next is the first row that it has not come to, and last the one that it gave last.
	next, last Position
	// waiting has earlier rows by the lowercase name of an assembly that they need. They move to released, in order, once that is loaded.
	waiting  map[string][]Position
	released []Position
	// seen is the newest assembly that it knows of, and resumeAt the count of calls at which it may go on.
	seen     atomic.Uint32
	resumeAt atomic.Int32
}

// The forecast may be at twice the program's count of calls, and this much further.
const leastReach = 1500

// Forecast returns a new one.
func (j *Journal) Forecast() *Forecast {
	return &Forecast{journal: j, last: -1, waiting: map[string][]Position{}}
}

// HasNews reports whether Next may succeed again.
func (f *Forecast) HasNews() bool {
	j := f.journal
	return f.seen.Load() != uint32(j.cache.Universe.NewestAssembly()) || j.calls.Load() >= f.resumeAt.Load()
}

// Next returns the code of a target that is likely to be called soon. It fails if there is none for now.
func (f *Forecast) Next() (_ Code, _ Position, ok bool) {
	// If the program is at the forecast's heels, both would link the same code. So it is left the next few targets.
	const leap = 12
	f.noteNewAssemblies()
	skip := 0
	if f.last >= 0 && f.journal.isCalled[f.last].Load() {
		skip = leap
	}
	for {
		f.last = f.advance()
		switch {
		case f.last < 0:
			return Code{}, 0, false
		case f.journal.isCalled[f.last].Load():
		case skip > 0:
			skip--
		default:
			if found := f.codeAt(f.last); found.Target != nil {
				return found, f.last, true
			}
		}
	}
}

// Postpone has a row given again once an assembly is loaded.
func (f *Forecast) Postpone(at Position, simpleName string) {
	name := strings.ToLower(simpleName)
	f.waiting[name] = append(f.waiting[name], at)
}

func (f *Forecast) noteNewAssemblies() {
	u := f.journal.cache.Universe
	for f.seen.Load() < uint32(u.NewestAssembly()) {
		a := u.AssemblyByID(types.AssemblyID(f.seen.Add(1)))
		if a == nil {
			continue
		}
		name := strings.ToLower(a.Name().Name)
		if rows := f.waiting[name]; rows != nil {
			delete(f.waiting, name)
			f.released = append(f.released, rows...)
			slices.Sort(f.released)
		}
	}
}

// advance returns the next row to try, or -1.
func (f *Forecast) advance() Position {
	const callsBetweenBursts = 100
	j := f.journal
	calls := j.calls.Load()
	switch {
	case len(f.released) > 0:
		at := f.released[0]
		f.released = f.released[1:]
		return at
	case int(f.next) == j.Len():
		f.resumeAt.Store(math.MaxInt32)
		return -1
	case int32(f.next) > 2*calls+leastReach:
		f.resumeAt.Store(calls + callsBetweenBursts)
		return -1
	}
	f.next++
	return f.next - 1
}

// codeAt returns the zero value if a row has no code that can be used yet.
func (f *Forecast) codeAt(at Position) Code {
	c := f.journal.cache
	row := f.journal.rows.row(int(at))
	var roots roots
	for i, id := range f.journal.groups[row.value].all() {
		roots[i] = c.identities.find(id)
		if roots[i] == nil {
			f.Postpone(at, id.name)
			return Code{}
		}
	}
	return c.sharedPack(roots).code(row.key)
}
