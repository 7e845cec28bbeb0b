package engine

import (
	"math"
	"runtime/debug"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/engine/link"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Stored optimized code runs from a method's first call, if its facts hold then. Otherwise the method starts in quick code, with its
// counter set low, so that the facts are tested again after a few calls. That is a trial.
//
// Optimized code counts nothing, and so cannot tell that this run's work is another. So an audit now and then recalls all stored code,
// and each method that is still called has a trial of some length. If what its quick code sees agrees with the code's predictions, that
// code goes on. Otherwise the method is left to become hot, and is optimized again.

const (
	// auditCalls is the length of a trial after an audit. auditTurns is how long a hot loop waits for the trials of what it calls.
	auditCalls = 100
	auditTurns = 1000
	// mostCallsBetweenTests bounds how long facts can hold unnoticed.
	mostCallsBetweenTests = 32

	// An audit waits until the process has worked for this long since the last, for each method that it would recall. It also waits
	// for a pause that grows.
	workPerMethod = time.Millisecond
	firstPause    = 20 * time.Millisecond
	pauseGrowth   = 4
	// fewMethods is how many may be recalled at any time.
	fewMethods = 200
)

// trials holds the methods whose stored code is on trial, or runs and may be recalled.
type trials struct {
	rt      *vm.Runtime
	builder *builder
	entries *link.Entries
	audits  sync.WaitGroup

	// mu guards the rest.
	mu      sync.Mutex
	byEntry map[link.Entry]*trial
	// running counts those whose stored code runs.
	running int
	// timer is nil unless an audit is planned. The last was when the process had worked for lastAudit.
	timer            *time.Timer
	lastAudit, pause time.Duration
	isStopped        bool
}

type trial struct {
	// Whoever has set isBusy has the candidate to itself.
	candidate         *candidate
	isBusy, isRunning bool
	// calls is how many the quick code will have had when its counter next runs out.
	calls int32
}

// run installs a usable candidate. Code that made no prediction is as good as any that this run could make.
func (tr *trials) run(j job, entry link.Entry, c *candidate) mem.Addr {
	linked := tr.builder.use(j, c)
	if !c.stored.HasPredictions() {
		tr.forget(entry)
		return tr.entries.Install(entry, linked, link.Final)
	}
	start := tr.entries.Install(entry, linked, link.Provisional)
	tr.set(entry, &trial{candidate: c, isRunning: true})
	return start
}

// begin starts the trial of a candidate that is not usable yet.
func (tr *trials) begin(entry link.Entry, c *candidate) {
	tr.set(entry, &trial{candidate: c, calls: 1})
	entry.Counters().Calls = 1
}

// set replaces an entry's trial, or removes it for nil.
func (tr *trials) set(entry link.Entry, t *trial) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if old := tr.byEntry[entry]; old != nil && old.isRunning {
		tr.running--
	}
	if t == nil {
		delete(tr.byEntry, entry)
		return
	}
	tr.byEntry[entry] = t
	if !t.isRunning {
		return
	}
	tr.running++
	if tr.timer == nil && !tr.isStopped {
		tr.pause = max(tr.pause, firstPause)
		tr.timer = time.AfterFunc(tr.pause, tr.auditIfDue)
	}
}

func (tr *trials) forget(entry link.Entry) { tr.set(entry, nil) }

// resume starts the trial of an entry that was recalled, and reports whether it was.
func (tr *trials) resume(entry link.Entry) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	t := tr.byEntry[entry]
	if t == nil {
		return false
	}
	if t.isRunning {
		t.isRunning = false
		tr.running--
	}
	t.calls = auditCalls
	*entry.Counters() = link.Counters{Calls: auditCalls, Turns: link.HotTurns}
	return true
}

// judge is told that an entry's counter of calls has run out. It reports whether that was for a trial, so that the method is not hot.
func (tr *trials) judge(entry link.Entry) bool {
	t, isOurs := tr.claim(entry)
	if !isOurs {
		return t != nil
	}
	c := t.candidate
	isUsable := tr.builder.isUsableEarly(c)
	switch {
	case isUsable && (t.calls < auditCalls || !tr.builder.isContradicted(c)):
		entry.Counters().Calls = math.MaxInt32
		tr.run(job{}, entry, c)
	case isUsable, t.calls >= link.HotCalls:
		tr.forget(entry)
		entry.Counters().Calls = max(link.HotCalls-t.calls, 0)
	default:
		more := min(t.calls, mostCallsBetweenTests)
		tr.set(entry, &trial{candidate: c, calls: t.calls + more})
		entry.Counters().Calls = more - 1
	}
	return true
}

// claim returns a copy of an entry's trial, or nil. It is not the caller's to judge if it is over, or another thread is at it.
func (tr *trials) claim(entry link.Entry) (_ *trial, isOurs bool) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	t := tr.byEntry[entry]
	if t == nil {
		return nil, false
	}
	seen := *t
	t.isBusy = t.isBusy || !t.isRunning
	return &seen, !seen.isBusy && !seen.isRunning
}

func (tr *trials) auditIfDue() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.isStopped {
		return
	}
	worked := linux.ProcessorTime() - tr.lastAudit
	wanted := max(tr.pause, time.Duration(tr.running)*workPerMethod)
	if worked < wanted {
		tr.timer.Reset(max(wanted-worked, tr.pause))
		return
	}
	tr.timer = nil
	tr.pause = wanted * pauseGrowth
	tr.audits.Go(func() {
		debug.SetPanicOnFault(true)
		defer tr.rt.EndOnPanic()
		tr.audit()
	})
}

// auditIfCheap is for a loop that is about to get code which it can never leave.
func (tr *trials) auditIfCheap() {
	tr.mu.Lock()
	isCheap := tr.running <= fewMethods
	tr.mu.Unlock()
	if isCheap {
		tr.audit()
	}
}

func (tr *trials) audit() {
	var recalled []link.Entry
	tr.mu.Lock()
	for entry, t := range tr.byEntry {
		if t.isRunning {
			t.isRunning = false
			recalled = append(recalled, entry)
		}
	}
	tr.running = 0
	tr.lastAudit = linux.ProcessorTime()
	tr.mu.Unlock()
	for _, entry := range recalled {
		tr.entries.Recall(entry)
	}
}

// stop prevents further audits, and waits for one that is under way.
func (tr *trials) stop() {
	tr.mu.Lock()
	tr.isStopped = true
	if tr.timer != nil {
		tr.timer.Stop()
	}
	tr.mu.Unlock()
	tr.audits.Wait()
}
