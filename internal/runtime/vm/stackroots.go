package vm

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
)

// Asking the engine about a frame takes about as long as scanning fifty words, so there are limits to how many it is asked about.
const (
	// pauseFrames is shared by the threads in a pause that should be short. What a dead word keeps then is freed later.
	pauseFrames = 256
	// fullFrames is for each thread in a full collection.
	fullFrames = 2000
)

// liveWords yields the parts of a stopped thread's stack that may keep objects alive. It leaves out what is dead in some of the
// innermost frames.
func (s *Stack) liveWords(frames int, yield func([]mem.Addr)) {
	t := s.thread
	words := s.words()
	// A thread that is in C has left no record of where its frames start.
	if frames == 0 || !t.IsBlocked() {
		yield(words)
		return
	}
	inUse := s.inUse()
	var dead []int32
	t.Runtime.Engine.DeadWords(t, frames, func(word mem.Addr) {
		if inUse.Contains(word) {
			dead = append(dead, int32((word-inUse.Base)/mem.WordSize))
		}
	})
	slices.Sort(dead)
	next := int32(0)
	for _, index := range dead {
		if index > next {
			yield(words[next:index])
		}
		next = index + 1
	}
	yield(words[next:])
}
