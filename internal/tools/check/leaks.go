package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/shadow"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The roots of a search for leaks are the live objects, statics, the live variables of the user's running methods, and the
// blocks that are declared reachable or are not the user's. A word reaches a block by its value or by its tag.

// addressBits drops what programs keep in the top of a pointer.
const addressBits = 1<<48 - 1

type leakSearch struct {
	*Checker
	// unreached holds the user's live blocks that nothing has been found to reach.
	unreached map[*block]bool
	pending   []mem.Region
	// low and high bound them all.
	low, high mem.Addr
}

func (w *thread) reportLeaks() {
	if w.Safety == Relaxed {
		return
	}
	s := &leakSearch{Checker: w.Checker, unreached: map[*block]bool{}, low: addressBits}
	s.gather()
	if len(s.unreached) == 0 {
		return
	}
	var leaks []leak
	w.t.Runtime.Collector.WalkHeap(w.t, s.scanLocked, func() { leaks = s.finish() })
	for _, l := range leaks {
		w.keep(Leak, l.String(), w.traces.at(l.allocated), nil)
	}
	if len(w.Result().Findings) > 0 {
		w.t.Exit(vm.Outcome{Status: StatusFound})
	}
}

func (s *leakSearch) gather() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.byRecord {
		if b != nil && !b.isFreed && b.class == nativeBlock && b.isUsers && s.reachable[b.Base] == 0 {
			s.unreached[b], s.low, s.high = true, min(s.low, b.Base), max(s.high, b.End())
		}
	}
}

func (s *leakSearch) scanLocked(r mem.Region) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Among a thread's statics lie the shadows of the last arguments and results, which are no roots.
	if i := slices.IndexFunc(s.running, func(w *thread) bool { return r.Contains(w.t.Context.Self.Add(s.threadArea)) }); i >= 0 {
		area := int(s.running[i].t.Context.Self.Add(s.threadArea) - r.Base)
		s.scan(r.Sub(0, area), nil)
		r = r.Sub(area+shadow.ThreadSize, r.Size-area-shadow.ThreadSize)
	}
	s.scan(r, nil)
}

// scan follows everything that a region reaches, except for one block. It returns what it has newly reached.
func (s *leakSearch) scan(first mem.Region, except *block) (reached []*block) {
	for s.pending = append(s.pending, first); len(s.pending) > 0; {
		r := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		for at := mem.AlignUp(r.Base, mem.WordSize); at < r.End(); at += mem.WordSize {
			for _, b := range s.targetsOf(at, r) {
				if s.unreached[b] && b != except && !b.isFreed && !s.holdsNoPointers(at) {
					delete(s.unreached, b)
					s.pending = append(s.pending, b.Region)
					reached = append(reached, b)
				}
			}
		}
	}
	return reached
}

func (s *leakSearch) targetsOf(at mem.Addr, within mem.Region) (targets [2]*block) {
	if tag := *s.memory.Tag(at); tag >= shadow.FirstFree && tag.Object() == 0 {
		targets[0] = s.withKey(tag)
	}
	if at+mem.WordSize > within.End() {
		return targets
	}
	// What a new block held before is no pointer.
	if value := at.Word() & addressBits; s.low <= value && value <= s.high && s.memory.Undefined(mem.Region{Base: at, Size: 1})[0] == 0 {
		targets[1] = s.at(value)
	}
	return targets
}

func (s *leakSearch) holdsNoPointers(at mem.Addr) bool {
	return slices.ContainsFunc(s.noPointers[:s.rangeIndex(at+1)], func(r mem.Region) bool { return r.Contains(at) })
}

// A leak is the blocks of one line that only leaked blocks reach, if any do, and what is lost with them.
type leak struct {
	allocated                  shadow.TraceID
	count, size                int
	followers, sizeOfFollowers int
}

func (l leak) String() string {
	text := fmt.Sprintf("A native block of %s was allocated here, never freed, and is unreachable at exit", bytesText(l.size))
	if l.count > 1 {
		text = fmt.Sprintf("%d native blocks, %s in all, were allocated here, never freed, and are unreachable at exit", l.count, bytesText(l.size))
	}
	if l.followers > 0 {
		text += fmt.Sprintf("; %d more of %s are lost with that", l.followers, bytesText(l.sizeOfFollowers))
	}
	return text + "."
}

func (s *leakSearch) finish() []leak {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.running {
		w.frameRecords(w.share, func(r *shadow.Record) {
			if !r.IsPin {
				s.scan(mem.Region{Base: r.Start, Size: r.Size}, nil)
			}
		})
	}
	var lost []*block
	for _, b := range s.byRecord {
		switch {
		case b == nil || b.isFreed:
		case b.class == nativeBlock && (!b.isUsers || s.reachable[b.Base] > 0):
			s.scan(b.Region, nil)
		case b.class == mapping:
			s.scanTagged(b.Region)
		}
	}
	for b := range s.unreached {
		if !b.isFreed {
			lost = append(lost, b)
		}
	}
	slices.SortFunc(lost, func(a, b *block) int { return a.key.Offset() - b.key.Offset() })
	return s.group(lost)
}

// scanTagged reads only the shadow, since a mapping may be unreadable or a huge file.
func (s *leakSearch) scanTagged(r mem.Region) {
	const mostScanned = 1 << 30
	for i, tag := range s.memory.Tags(r.Sub(0, min(r.Size, mostScanned))) {
		if tag != shadow.None {
			s.scan(r.Sub(i*mem.WordSize, min(mem.WordSize, r.Size-i*mem.WordSize)), nil)
		}
	}
}

func (s *leakSearch) group(lost []*block) []leak {
	// A block that is taken for a head may turn out to follow a later one.
	heads := map[*block]leak{}
	for _, b := range lost {
		if !s.unreached[b] {
			continue
		}
		l := leak{allocated: b.allocated, count: 1, size: b.Size}
		for _, follower := range s.scan(b.Region, b) {
			l.followers, l.sizeOfFollowers = l.followers+1+heads[follower].followers, l.sizeOfFollowers+follower.Size+heads[follower].sizeOfFollowers
			delete(heads, follower)
		}
		heads[b] = l
	}
	byLine := map[vm.Frame]leak{}
	for _, l := range heads {
		frames := s.traces.at(l.allocated).frames
		line := frames[slices.IndexFunc(frames, func(f vm.Frame) bool { return s.IsUserCode(f.Method) })]
		line.Top = 0
		if sum, isKnown := byLine[line]; isKnown {
			l = leak{min(l.allocated, sum.allocated), l.count + sum.count, l.size + sum.size, l.followers + sum.followers, l.sizeOfFollowers + sum.sizeOfFollowers}
		}
		byLine[line] = l
	}
	return slices.SortedFunc(maps.Values(byLine), func(a, b leak) int { return int(a.allocated) - int(b.allocated) })
}
