// Package compare runs a program at every tier, and finds the method and the pass that make two of them differ.
//
// Each run is a [Trial] in a process of its own, since wrong code may crash or never end. Quick code is the reference: it
// passes through no optimizer, and is fast enough to run often. The interpreter, when kept from optimizing, says which side
// of a difference is right.
//
// A trial that is run again must do what it did before, and the trials that a verdict rests on are all run again.
//
// session.go runs trials and remembers them, and search.go bisects. process.go, input.go and output.go start a run and
// capture its streams. guide.go is the other end: inside a run, it tells the engine what to optimize.
package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Config says what to compare.
type Config struct {
	// Timeout bounds each run, unless it is zero.
	Timeout time.Duration
	// SkipsInterpreter leaves the slowest tier out.
	SkipsInterpreter bool
	// Ran is told of each tier's first run, and Searching that a search among so many pieces of optimized code begins.
	Ran       func(Run)
	Searching func(units int)
}

// A Runner runs a trial, and stops it at its limits.
type Runner interface {
	Run(ctx context.Context, t Trial, limits Limits) (*Result, error)
}

// A Run is a trial with what it did.
type Run struct {
	Trial Trial
	*Result
	// Agrees says that it did what quick code did.
	Agrees bool
	// IsUnfinished says that Config.Timeout stopped it too soon to call that a difference.
	IsUnfinished bool
}

// A Verdict is the outcome of a comparison.
type Verdict uint8

// The verdicts.
const (
	// Agreed: every tier did the same.
	Agreed Verdict = iota
	// Unfinished: Config.Timeout stopped a run that a verdict needs.
	Unfinished
	// NotRepeatable: one trial did two things.
	NotRepeatable
	// EnginesDiffer: all compiled code does one thing, and the interpreter another.
	EnginesDiffer
	// VectorsDiffer: so it is, but quick code does as the interpreter if it too has no vector instructions.
	VectorsDiffer
	// CountingDiffers: the tier auto differs from quick code even when it optimizes nothing.
	CountingDiffers
	// QuickAtFault: the interpreter sides with optimized code against the quick code of Report.Units.
	QuickAtFault
	// BackEndAtFault: optimized code for Report.Units is wrong even when no optional pass runs.
	BackEndAtFault
	// PassAtFault: Report.Culprit makes the first of Report.Units wrong.
	PassAtFault
)

// A Report is a verdict with its evidence.
type Report struct {
	Verdict Verdict
	// Expected and Got are two runs that differ. For Agreed, Expected is the reference; for Unfinished, Got was stopped.
	Expected, Got Run
	// Units must all be optimized for the difference to show.
	Units   []Unit
	Culprit *Culprit
	// Runs counts them all.
	Runs int
}

// A Culprit is the run of a pass after which a unit is wrong.
type Culprit struct {
	Change
	// NeedsInlining says that the unit is right if nothing is inlined in it.
	NeedsInlining bool
	// IsAvoidable says that the whole program is right with the pass switched off.
	IsAvoidable bool
}

// Compare runs a program at every tier and, if they differ, as often as it takes to say why.
func Compare(ctx context.Context, runner Runner, config Config) (Report, error) {
	s := &session{Config: config, runner: runner, earlier: map[string]Run{}}
	report, err := s.compare(ctx)
	if mismatch, ok := errors.AsType[*mismatch](err); ok {
		report = Report{Verdict: NotRepeatable, Expected: mismatch.first, Got: mismatch.second}
		err = nil
	}
	if cut, ok := errors.AsType[*cutShort](err); ok {
		report = Report{Verdict: Unfinished, Got: cut.Run}
		err = nil
	}
	report.Runs = s.runs
	return report, err
}

func (s *session) compare(ctx context.Context) (Report, error) {
	// The first trial that differs is searched. One that waits for hot code repeats itself better, so it comes earlier.
	trials := []Trial{
		{Tier: Quick},
		{Tier: Optimized},
		{Tier: Auto, WaitsForHot: true},
		{Tier: Auto},
		{Tier: Interpreter, WaitsForHot: true},
	}
	var runs []Run
	for _, t := range trials {
		if t.Tier == Interpreter && s.SkipsInterpreter {
			continue
		}
		run, err := s.run(ctx, t, patient)
		if err != nil {
			return Report{}, fmt.Errorf("running at the tier %s: %w", t.Tier, err)
		}
		s.Ran(run)
		runs = append(runs, run)
		if runs[0].IsUnfinished {
			break
		}
	}
	if i := slices.IndexFunc(runs, func(r Run) bool { return !r.Agrees && !r.IsUnfinished }); i >= 0 {
		return s.explain(ctx, runs[0], runs[i], runs[len(runs)-1])
	}
	if i := slices.IndexFunc(runs, func(r Run) bool { return r.IsUnfinished }); i >= 0 {
		return Report{Verdict: Unfinished, Got: runs[i]}, nil
	}
	return Report{Verdict: Agreed, Expected: runs[0]}, nil
}

// explain is given the last tier's run, which is the interpreter's unless that is skipped.
func (s *session) explain(ctx context.Context, quick, suspect, last Run) (report Report, err error) {
	// Most programs that differ from themselves show it at once, which saves the search.
	if err := s.repeat(ctx, quick.Trial, suspect.Trial); err != nil {
		return report, err
	}
	// The interpreter optimizes what is hot, and so may share a pass's fault.
	if last.Trial.Tier == Interpreter && !last.Agrees && !last.IsUnfinished && len(last.Optimized) > 0 {
		last, err = s.run(ctx, last.Trial.only(nil), patient)
		if err != nil {
			return report, err
		}
	}
	isQuickWrong := last.Trial.Tier == Interpreter && !last.IsUnfinished && last.IsLike(suspect.Result)
	if suspect.Trial.Tier == Interpreter && !last.Agrees {
		return s.explainEngines(ctx, quick, suspect)
	}
	s.Searching(len(suspect.Optimized))
	report, err = s.search(ctx, suspect, isQuickWrong)
	if mismatch, ok := errors.AsType[*mismatch](err); ok {
		forgot := s.forgetEarlyStops(mismatch)
		if forgot {
			report, err = s.search(ctx, suspect, isQuickWrong)
		}
	}
	report.Expected, report.Got = quick, suspect
	if isQuickWrong {
		report.Expected, report.Got = last, quick
	}
	return report, err
}

// explainEngines tells chance from a true difference mostly by quick code, which costs far less.
func (s *session) explainEngines(ctx context.Context, quick, interpreted Run) (Report, error) {
	report := Report{Verdict: EnginesDiffer, Expected: quick, Got: interpreted}
	const repeats = 10
	if err := s.repeat(ctx, append(slices.Repeat([]Trial{quick.Trial}, repeats), interpreted.Trial)...); err != nil {
		return report, err
	}
	scalar, err := s.run(ctx, Trial{Tier: Quick, HasNoVectors: true}, patient)
	if err == nil && scalar.IsLike(interpreted.Result) {
		err = s.repeat(ctx, scalar.Trial)
		report.Verdict = VectorsDiffer
	}
	return report, err
}
