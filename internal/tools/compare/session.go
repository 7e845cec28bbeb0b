package compare

import (
	"context"
	"maps"
	"time"
)

// A session remembers what each trial did, and sets the limits of the next.
type session struct {
	Config
	runner    Runner
	reference *Result
	// earlier holds the first run of each trial.
	earlier map[string]Run
	runs    int
	// slowest is the longest time of compiled code that agreed with the reference.
	slowest time.Duration
	// hasHung says that a run outlasted all patience, and wasTooHasty that a slow one may have been taken for such.
	hasHung, wasTooHasty bool
}

// A wait says how soon a run is taken to hang.
type wait bool

// Runs are stopped sooner, or hastily, once one has hung: a search for the cause meets many more that do.
const patient, hasty wait = false, true

// A mismatch is two runs of one trial that differ.
type mismatch struct{ first, second Run }

func (*mismatch) Error() string { return "the program is not repeatable" }

// A cutShort is a run that Config.Timeout stopped, though its trial had ended before.
type cutShort struct{ Run }

func (*cutShort) Error() string { return "a run was stopped at the timeout" }

// forgetEarlyStops forgets the runs that were stopped early, if a mismatch may come of taking a slow run for a hung one. It
// reports whether there were any. From then on all runs get their full time.
func (s *session) forgetEarlyStops(f *mismatch) bool {
	if f.first.Trial.key() == f.second.Trial.key() && f.first.Ending != Stopped {
		return false
	}
	known := len(s.earlier)
	maps.DeleteFunc(s.earlier, func(_ string, r Run) bool { return r.Ending == Stopped && r.Trial.IsSelective })
	s.wasTooHasty = len(s.earlier) < known
	return s.wasTooHasty
}

// timeToHang allows for the optimizer, which makes a short program several times slower than quick code does.
func (s *session) timeToHang(tier Tier, w wait) time.Duration {
	switch {
	case tier == Interpreter:
		return 200*s.slowest + 30*time.Second
	case w == hasty:
		return 3*s.slowest + time.Second
	}
	return 10*s.slowest + 10*time.Second
}

func (s *session) limits(tier Tier, w wait) Limits {
	if s.reference == nil {
		return Limits{Time: s.Timeout}
	}
	const slack = 16 << 20
	limits := Limits{Time: s.timeToHang(tier, w), Output: 2*max(s.reference.Stdout.Size, s.reference.Stderr.Size) + slack}
	if s.Timeout > 0 {
		limits.Time = min(limits.Time, s.Timeout)
	}
	return limits
}

// run returns a *mismatch if the trial has done something else before.
func (s *session) run(ctx context.Context, t Trial, w wait) (Run, error) {
	key := t.key()
	first, isKnown := s.earlier[key]
	if !s.hasHung || s.wasTooHasty || isKnown && first.Ending != Stopped {
		w = patient
	}
	limits := s.limits(t.Tier, w)
	result, err := s.runner.Run(ctx, t, limits)
	if err != nil {
		return Run{}, err
	}
	hadTooLittleTime := s.reference == nil || limits.Time < s.timeToHang(t.Tier, hasty)
	run := Run{Trial: t, Result: result, IsUnfinished: result.Ending == Stopped && hadTooLittleTime}
	s.runs++
	if s.reference == nil {
		s.reference = result
	}
	run.Agrees = !run.IsUnfinished && result.IsLike(s.reference)
	if run.Agrees && t.Tier != Interpreter {
		s.slowest = max(s.slowest, result.Time)
	}
	s.hasHung = s.hasHung || result.Ending == Stopped && !run.IsUnfinished
	switch {
	case !isKnown:
		s.earlier[key] = run
	case first.IsLike(result):
	case run.IsUnfinished:
		return run, &cutShort{run}
	default:
		return run, &mismatch{first, run}
	}
	return run, nil
}

// differs runs a trial, unless it has been.
func (s *session) differs(ctx context.Context, t Trial) (bool, error) {
	if run, isKnown := s.earlier[t.key()]; isKnown {
		return !run.Agrees, nil
	}
	run, err := s.run(ctx, t, hasty)
	return !run.Agrees, err
}

func (s *session) repeat(ctx context.Context, trials ...Trial) error {
	for _, t := range trials {
		if _, err := s.run(ctx, t, hasty); err != nil {
			return err
		}
	}
	return nil
}

// confirm repeats the two trials between which a fault appears. Their order has no period, so a program that changes
// with each run cannot keep step with it.
func (s *session) confirm(ctx context.Context, suspect Run, good, bad Trial) error {
	wrong, err := s.run(ctx, bad, patient)
	if err != nil {
		return err
	}
	if wrong.Agrees {
		return &mismatch{suspect, wrong}
	}
	if err := s.repeat(ctx, good, good, bad, good, bad, bad, good); err != nil {
		return err
	}
	if right := s.earlier[good.key()]; !right.Agrees {
		return &mismatch{s.earlier[Trial{Tier: Quick}.key()], right}
	}
	return nil
}
