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
	checker *Checker
	memory  *shadow.Memory
	// unreached holds the user's live blocks that nothing has been found to reach.
	unreached map[*block]bool
	pending   []mem.Region
	// low and high bound them all.
	low, high mem.Addr
}

func (w *thread) reportLeaks() {
	if w.checker.Safety == Relaxed {
		return
	}
	s := &leakSearch{checker: w.checker, memory: w.memory, unreached: map[*block]bool{}, low: addressBits}
	s.gather()
	if len(s.unreached) == 0 {
		return
	}
	var leaks []leak
	w.t.Runtime.Collector.WalkHeap(w.t, s.scanLocked, func() { leaks = s.finish() })
	for _, l := range leaks {
		w.checker.keep(Leak, l.String(), w.checker.traces.at(l.allocated), nil)
	}
	if len(w.checker.Result().Findings) > 0 {
		w.t.Exit(vm.Outcome{Status: StatusFound})
	}
}

func (s *leakSearch) gather() {
	s.checker.mu.Lock()
	defer s.checker.mu.Unlock()
	for _, b := range s.checker.blocks.byRecord {
		if b != nil && !b.isFreed && b.class == nativeBlock && b.isUsers && s.checker.declarations.reachable[b.Base] == 0 {
			s.unreached[b] = true
			s.low = min(s.low, b.Base)
			s.high = max(s.high, b.End())
		}
	}
}

func (s *leakSearch) scanLocked(r mem.Region) {
	s.checker.mu.Lock()
	defer s.checker.mu.Unlock()
	// Among a thread's statics lie the shadows of the last arguments and results, which are no roots.
	for _, w := range s.checker.threads.running {
		if area := w.t.Context.Self.Add(s.checker.threadArea); r.Contains(area) {
			before := mem.Size(area - r.Base)
			s.scan(r.Sub(0, before), nil)
			r = r.Sub(mem.Offset(int(before)+shadow.ThreadSize), r.Size-before-mem.Size(shadow.ThreadSize))
			break
		}
	}
	s.scan(r, nil)
}

// scan follows everything that a region reaches, except for one block. It returns what it has newly reached.
func (s *leakSearch) scan(first mem.Region, except *block) (reached []*block) {
	s.pending = append(s.pending, first)
	for len(s.pending) > 0 {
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
		targets[0] = s.checker.blocks.withKey(tag)
	}
	if at+mem.WordSize > within.End() {
		return targets
	}
	// What a new block held before is no pointer.
	value := at.LoadAddr() & addressBits
	if s.low <= value && value <= s.high && s.memory.Undefined(mem.Region{Base: at, Size: 1})[0] == 0 {
		targets[1] = s.checker.blocks.at(value)
	}
	return targets
}

func (s *leakSearch) holdsNoPointers(at mem.Addr) bool {
	declared := &s.checker.declarations
	return slices.ContainsFunc(declared.noPointers[:declared.rangeIndex(at+1)], func(r mem.Region) bool { return r.Contains(at) })
}

// A leak is the blocks of one line that only leaked blocks reach, if any do, and what is lost with them.
type leak struct {
	allocated       shadow.TraceID
	count           int
	size            mem.Size
	followers       int
	sizeOfFollowers mem.Size
}

func (l *leak) add(other leak) {
	l.allocated = min(l.allocated, other.allocated)
	l.count += other.count
	l.size += other.size
	l.followers += other.followers
	l.sizeOfFollowers += other.sizeOfFollowers
}

func (l *leak) String() string {
	text := fmt.Sprintf("A native block of %s was allocated here, never freed, and is unreachable at exit", bytesText(l.size))
	if l.count > 1 {
		const several = "%d native blocks, %s in all, were allocated here, never freed, and are unreachable at exit"
		text = fmt.Sprintf(several, l.count, bytesText(l.size))
	}
	if l.followers > 0 {
		text += fmt.Sprintf("; %d more of %s are lost with that", l.followers, bytesText(l.sizeOfFollowers))
	}
	return text + "."
}

func (s *leakSearch) finish() []leak {
	s.checker.mu.Lock()
	defer s.checker.mu.Unlock()
	for _, w := range s.checker.threads.running {
		w.frameRecords(w.share, func(r *shadow.Record) {
			if !r.IsPin {
				s.scan(mem.Region{Base: r.Start, Size: r.Size}, nil)
			}
		})
	}
	var lost []*block
	for _, b := range s.checker.blocks.byRecord {
		switch {
		case b == nil || b.isFreed:
		case b.class == nativeBlock && (!b.isUsers || s.checker.declarations.reachable[b.Base] > 0):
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
	const maxScanned = 1 << 30
	for i, tag := range s.memory.Tags(r.Sub(0, min(r.Size, maxScanned))) {
		if tag != shadow.None {
			s.scan(r.Sub(mem.WordOffset(i), min(mem.WordSize, r.Size-mem.Words(i))), nil)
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
			l.followers += 1 + heads[follower].followers
			l.sizeOfFollowers += follower.Size + heads[follower].sizeOfFollowers
			delete(heads, follower)
		}
		heads[b] = l
	}
	byLine := map[vm.Frame]leak{}
	for _, l := range heads {
		frames := s.checker.traces.at(l.allocated).frames
		line := frames[slices.IndexFunc(frames, func(f vm.Frame) bool { return s.checker.IsUserCode(f.Method) })]
		line.Top = 0
		if sum, isKnown := byLine[line]; isKnown {
			l.add(sum)
		}
		byLine[line] = l
	}
	return slices.SortedFunc(maps.Values(byLine), func(a, b leak) int { return int(a.allocated) - int(b.allocated) })
}
