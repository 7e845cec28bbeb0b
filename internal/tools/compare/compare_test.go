package compare

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var pipelineOfModel = []string{"inline", "promote", "simplify", "inline", "simplify", "unroll", "simplify", "hoist", "dead"}

// The interpreter optimizes the methods from this one on.
const firstHot = 90

func unitNumbered(n int) Unit { return Unit{"app", fmt.Sprint("M", n), -1} }

// A model stands for a compiler and a program of 100 methods. Its behaviour gives a run's output and time.
type model struct {
	behaviour func(r modelRun) (output string, took time.Duration)
	runs      []Trial
	spent     time.Duration
}

type modelRun struct {
	Trial
	// number counts from 0.
	number int
}

// passesOn returns those that run on a method, and whether it is optimized at all.
func (r modelRun) passesOn(n int) ([]string, bool) {
	unit := unitNumbered(n)
	if r.Tier == Quick || r.Tier == Interpreter && n < firstHot || r.IsSelective && !slices.Contains(r.Only, unit) {
		return nil, false
	}
	passes := slices.DeleteFunc(slices.Clone(pipelineOfModel), func(pass string) bool { return pass == r.Without })
	if r.Cut == unit {
		passes = passes[:min(len(passes), r.Passes)]
	}
	return passes, true
}

func (r modelRun) optimizes(n int) bool {
	_, is := r.passesOn(n)
	return is
}

func (r modelRun) runs(n int, wanted ...string) bool {
	passes, _ := r.passesOn(n)
	return !slices.ContainsFunc(wanted, func(pass string) bool { return !slices.Contains(passes, pass) })
}

func (m *model) Run(_ context.Context, t Trial, limits Limits) (*Result, error) {
	r := modelRun{t, len(m.runs)}
	output, took := m.behaviour(r)
	result := &Result{Stdout: Output{Digest: sha256.Sum256([]byte(output))}, Time: took}
	if limits.Time > 0 && took > limits.Time {
		result.Ending, result.Time = Stopped, limits.Time
	}
	for n := range 100 {
		passes, isOptimized := r.passesOn(n)
		if !isOptimized {
			continue
		}
		result.Optimized = append(result.Optimized, unitNumbered(n))
		if t.Cut == unitNumbered(n) {
			result.Passes = len(passes)
			if t.Passes == len(passes) && t.Passes > 0 {
				result.Change = &Change{Pass: passes[t.Passes-1]}
			}
		}
	}
	m.runs = append(m.runs, t)
	m.spent += result.Time
	return result, nil
}

func (m *model) compare(t *testing.T, timeout time.Duration) Report {
	t.Helper()
	report, err := Compare(t.Context(), m, Config{Timeout: timeout, Ran: func(Run) {}, Searching: func(int) {}})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func wrongIf(isWrong func(modelRun) bool) *model {
	return &model{behaviour: func(r modelRun) (string, time.Duration) { return fmt.Sprint(isWrong(r)), time.Second }}
}

func summary(r Report) string {
	text := fmt.Sprint(r.Verdict, r.Units)
	if c := r.Culprit; c != nil {
		text += fmt.Sprintf(" %s inlining=%v avoidable=%v", c.Pass, c.NeedsInlining, c.IsAvoidable)
	}
	return text
}

func TestVerdicts(t *testing.T) {
	for name, test := range map[string]struct {
		isWrong func(modelRun) bool
		verdict Verdict
		details string
	}{
		"none":         {func(modelRun) bool { return false }, Agreed, "[]"},
		"first method": {func(r modelRun) bool { return r.runs(0, "hoist") }, PassAtFault, "[M0] hoist inlining=false avoidable=true"},
		"last of both": {func(r modelRun) bool { return r.runs(99, "dead") }, PassAtFault, "[M99] dead inlining=false avoidable=true"},
		"first pass":   {func(r modelRun) bool { return r.runs(7, "inline") }, PassAtFault, "[M7] inline inlining=false avoidable=true"},
		"after inlining": {func(r modelRun) bool { return r.runs(40, "inline", "unroll") },
			PassAtFault, "[M40] unroll inlining=true avoidable=true"},
		"two faults": {func(r modelRun) bool { return r.runs(20, "unroll") || r.runs(60, "hoist") },
			PassAtFault, "[M20] unroll inlining=false avoidable=false"},
		"two methods together": {func(r modelRun) bool { return r.runs(20, "unroll") && r.optimizes(60) },
			PassAtFault, "[M20 M60] unroll inlining=false avoidable=true"},
		"only in the background": {func(r modelRun) bool { return r.Tier == Auto && !r.WaitsForHot && r.runs(5, "hoist") },
			PassAtFault, "[M5] hoist inlining=false avoidable=true"},
		"back end":    {func(r modelRun) bool { return r.optimizes(33) }, BackEndAtFault, "[M33]"},
		"quick code":  {func(r modelRun) bool { return r.Tier != Interpreter && !r.optimizes(33) }, QuickAtFault, "[M33]"},
		"interpreter": {func(r modelRun) bool { return r.Tier == Interpreter }, EnginesDiffer, "[]"},
		"vectors":     {func(r modelRun) bool { return r.Tier == Interpreter || r.HasNoVectors }, VectorsDiffer, "[]"},
		"only in the interpreter's hot code": {func(r modelRun) bool { return r.Tier == Interpreter && r.runs(95, "hoist") },
			PassAtFault, "[M95] hoist inlining=false avoidable=true"},
		"counters":    {func(r modelRun) bool { return r.Tier == Auto }, CountingDiffers, "[]"},
		"alternating": {func(r modelRun) bool { return r.number%2 == 1 }, NotRepeatable, "[]"},
		"first run":   {func(r modelRun) bool { return r.number == 0 }, NotRepeatable, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			m := wrongIf(test.isWrong)
			want := fmt.Sprint(test.verdict, " ", test.details)
			if got := summary(m.compare(t, 0)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			interpreted := slices.DeleteFunc(m.runs, func(t Trial) bool { return t.Tier != Interpreter })
			if len(interpreted) > 2 && test.isWrong(modelRun{Trial: Trial{Tier: Optimized}}) {
				t.Errorf("the interpreter ran %d times", len(interpreted))
			}
		})
	}
}

// A program with a true fault may also change by itself, once or for good, at any run of the search.
func TestFlipsMisleadNoSearch(t *testing.T) {
	hasFault := func(r modelRun) bool { return r.runs(40, "unroll") }
	for at := range wrongIf(hasFault).compare(t, 0).Runs {
		for _, flips := range []func(int) bool{func(n int) bool { return n == at }, func(n int) bool { return n >= at }} {
			r := wrongIf(func(r modelRun) bool { return hasFault(r) != flips(r.number) }).compare(t, 0)
			isRight := r.Verdict == NotRepeatable || r.Verdict == QuickAtFault
			if r.Culprit != nil {
				isRight = r.Culprit.Pass == "unroll" && r.Units[0] == unitNumbered(40)
			}
			if !isRight {
				t.Errorf("with a flip at run %d: %s", at, summary(r))
			}
		}
	}
}

func TestChanceIsNotBlamedOnAPass(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		odds := float64(1+i%9) / 10
		r := wrongIf(func(modelRun) bool { return random.Float64() < odds }).compare(t, 0)
		if r.Verdict != Agreed && r.Verdict != NotRepeatable {
			t.Fatalf("at odds of %v: %s", odds, summary(r))
		}
	}
}

func TestTimeLimits(t *testing.T) {
	const never = 1000 * time.Hour
	timed := func(took func(modelRun) time.Duration) *model {
		return &model{behaviour: func(r modelRun) (string, time.Duration) { return "", took(r) }}
	}
	hanging := func(r modelRun) time.Duration {
		switch {
		case r.Tier == Interpreter:
			return 100 * time.Second
		case r.runs(40, "unroll"):
			return never
		}
		return time.Second
	}
	const want = "unroll inlining=false avoidable=true"
	blamed := fmt.Sprint(PassAtFault, " [M40] ", want)
	m := timed(hanging)
	if got := summary(m.compare(t, 0)); got != blamed || m.spent > 5*time.Minute {
		t.Errorf("a hang: %s, after %v", got, m.spent)
	}
	if got := summary(timed(hanging).compare(t, 10*time.Second)); got != blamed {
		t.Errorf("a hang, with a timeout that stops the interpreter: %s", got)
	}
	for at := 7; at < len(m.runs)-2; at++ {
		stalling := timed(func(r modelRun) time.Duration {
			if r.number == at {
				return max(hanging(r), 8*time.Second)
			}
			return hanging(r)
		})
		if r := stalling.compare(t, 0); r.Culprit == nil || r.Culprit.Pass != "unroll" || r.Units[0] != unitNumbered(40) {
			t.Errorf("a hang, on a machine that stalls in run %d: %s", at, summary(r))
		}
	}
	for slow, timeout := range map[Tier]time.Duration{Quick: 2 * time.Second, Optimized: 2 * time.Second, Interpreter: 5 * time.Second} {
		slowOne := func(r modelRun) time.Duration {
			if r.Tier == slow {
				return 9 * time.Second
			}
			return time.Second
		}
		if r := timed(slowOne).compare(t, 0); r.Verdict != Agreed {
			t.Errorf("%s is slow: %s", slow, summary(r))
		}
		if r := timed(slowOne).compare(t, timeout); r.Verdict != Unfinished || r.Got.Trial.Tier != slow {
			t.Errorf("%s is slower than the timeout: %s", slow, summary(r))
		}
	}
}
