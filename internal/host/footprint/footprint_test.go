package footprint

import (
	"testing"
	"time"

	"github.com/vitro/vitro/internal/base/mem"
)

func TestWatcher(t *testing.T) {
	var start time.Time
	w := watcher{lastBusy: start}
	for _, step := range []struct {
		what                string
		second              int
		resident, allocated mem.Size // in megabytes
		want                action
	}{
		{"it starts", 0, 20, 5, trimFiles},
		{"it grows", 1, 30, 20, trimFiles},
		{"it is busy, and no larger", 2, 28, 30, doNothing},
		{"it has been quiet for a moment", 6, 30, 30, doNothing},
		{"it has been quiet for long", 7, 30, 30, releaseAll},
		{"it stays quiet", 60, 15, 30, doNothing},
		{"the managed heap grows", 61, 40, 30, trimFiles},
		{"it is busy again", 62, 40, 35, doNothing},
		{"it is quiet again", 67, 40, 35, releaseAll},
	} {
		now := start.Add(time.Duration(step.second) * time.Second)
		if got := w.observe(now, step.resident<<20, step.allocated<<20); got != step.want {
			t.Errorf("%s: action %d, want %d", step.what, got, step.want)
		}
	}
}
