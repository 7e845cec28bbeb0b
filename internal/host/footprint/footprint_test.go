package footprint

import (
	"testing"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

func TestWatcher(t *testing.T) {
	var w watcher
	for _, step := range []struct {
		what                string
		second, worked      time.Duration // in seconds
		resident, allocated mem.Size      // in megabytes
		want                action
	}{
		{"it starts", 0, 0, 20, 5, trimFiles},
		{"it grows", 1, 1, 30, 20, trimFiles},
		{"it is busy, and no larger", 2, 2, 28, 30, doNothing},
		{"it stays busy, and loads nothing", 12, 12, 28, 30, doNothing},
		{"it has been quiet for a moment", 16, 12, 30, 30, doNothing},
		{"it has been quiet for long", 17, 12, 30, 30, releaseAll},
		{"it stays quiet", 60, 12, 15, 30, doNothing},
		{"the managed heap grows", 61, 13, 40, 30, trimFiles},
		{"it is quiet, with no garbage in Go's heap", 66, 13, 40, 30, trimFiles},
		{"it makes some, with little work", 68, 13, 40, 35, doNothing},
		{"it is quiet again", 73, 13, 40, 35, releaseAll},
	} {
		now := sample{
			time:      time.Time{}.Add(step.second * time.Second),
			worked:    step.worked * time.Second,
			resident:  step.resident << 20,
			allocated: step.allocated << 20,
		}
		if got := w.observe(now); got != step.want {
			t.Errorf("%s: action %d, want %d", step.what, got, step.want)
		}
	}
}

func TestPacing(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		what string
		// All are in megabytes. The heap had 20 alive before the cycle, and holds 10 more than is alive after it.
		limit, allocated, live, resident, want mem.Size
	}{
		{"a small process", 0, 10, 2, 20, 3},
		{"a service that makes garbage", 0, 10, 20, 90, 10},
		{"a service that loads", 0, 10, 29, 90, 20},
		{"a large process", 0, 10, 20, 1000, 24},
		{"a large process under a limit", 48, 10, 20, 1000, 6},
	} {
		p := pacer{limit: c.limit * mb, last: goHeap{live: 20 * mb, allocated: 100 * mb}}
		heap := goHeap{live: c.live * mb, allocated: (100 + c.allocated) * mb, held: (c.live + 10) * mb}
		if got := p.growth(heap, c.resident*mb); got != c.want*mb {
			t.Errorf("%s: may grow by %d bytes, want %d MB", c.what, got, c.want)
		}
	}
}
