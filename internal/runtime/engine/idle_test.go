package engine

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestIdleTimerFiresOnceAfterEachBurst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		timer := &idleTimer{onIdle: func() { calls.Add(1) }}
		want := func(count int32, when string) {
			t.Helper()
			synctest.Wait()
			if calls.Load() != count {
				t.Errorf("%s it has fired %d times, want %d", when, calls.Load(), count)
			}
		}
		for burst := range int32(2) {
			for range 10 {
				timer.noteWork()
				time.Sleep(idlePeriod / 3)
			}
			want(burst, "during a burst")
			time.Sleep(10 * idlePeriod)
			want(burst+1, "after a burst")
		}
		timer.noteWork()
		timer.stop()
		time.Sleep(10 * idlePeriod)
		want(2, "once it is stopped")
	})
}
