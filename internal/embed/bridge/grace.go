//go:build linux

package bridge

import (
	"time"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// A grace measures, by looking at its thread now and then, how long a call has gone on since its context ended.
//
// Waiting for code is not the program's time. A first call alternates between compiling, loading and running too fast to tell them
// apart, so no interval in which something was compiled for it counts. But a program can make new code without end, so the intervals
// that do not end in the compiler count against a second, longer allowance.
type grace struct {
	thread *vm.Thread
	timer  *time.Timer
	// left and coldLeft are what remains of the two allowances.
	left, coldLeft time.Duration
	lookedAt       time.Time
	seen           vm.Compilations
}

func newGrace(t *vm.Thread, length time.Duration) *grace {
	const coldExtra = 2 * time.Second
	return &grace{thread: t, left: length, coldLeft: max(length+coldExtra, length), lookedAt: time.Now(), seen: t.Compilations()}
}

// interval is the time until the next look.
func (g *grace) interval() time.Duration {
	const shortest, longest = 100 * time.Microsecond, 5 * time.Millisecond
	return min(max(g.left, shortest), longest)
}

func (g *grace) extend(by time.Duration) {
	g.left = max(g.left, by)
	g.coldLeft = max(g.coldLeft, by)
}

// excuse lets the time since the last look not count.
func (g *grace) excuse() { g.lookedAt = time.Now() }

func (g *grace) isUsedUp() bool {
	now := time.Now()
	seen := g.thread.Compilations()
	elapsed := now.Sub(g.lookedAt)
	if g.thread.Runtime.IsHalted.Load() {
		elapsed = 0
	}
	// A thread that is blocked may be waiting for one that compiles.
	isCold := seen.Own.IsActiveSince(g.seen.Own) || g.thread.IsBlocked() && seen.All.IsActiveSince(g.seen.All)
	if !isCold {
		g.left -= elapsed
	}
	if seen.Own.UnderWay == 0 {
		g.coldLeft -= elapsed
	}
	g.lookedAt, g.seen = now, seen
	return g.left <= 0 || g.coldLeft <= 0
}
