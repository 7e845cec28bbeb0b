package compare

import (
	"context"
	"slices"
)

// The search has two stages. The first optimizes only some of the units that the suspect did, and leaves all else quick,
// until it has a few that must all be optimized for the run to differ. The second stops the pipeline of one of those
// after so many runs of passes, until it has the first after which the run differs. Cutting the pipeline short, rather
// than taking a pass out, blames the pass that went wrong and not an earlier one that only opened the way for it.

// mostUnits bounds the first stage. A difference that takes more is no one method's fault, such as one in stack depth.
const mostUnits = 8

func (s *session) search(ctx context.Context, suspect Run, isQuickWrong bool) (report Report, err error) {
	only := func(units ...[]Unit) Trial { return suspect.Trial.only(slices.Concat(units...)) }
	report.Units, err = s.findUnits(ctx, suspect)
	if err != nil {
		return report, err
	}
	switch {
	case len(report.Units) == 0:
		report.Verdict = CountingDiffers
		// So few runs lead here that chance could, were they confirmed only once.
		if err := s.confirm(ctx, suspect, Trial{Tier: Quick}, only()); err != nil {
			return report, err
		}
		return report, s.confirm(ctx, suspect, Trial{Tier: Quick}, only())
	case isQuickWrong:
		report.Verdict = QuickAtFault
		return report, s.confirm(ctx, suspect, only(report.Units[1:]), only(report.Units))
	}
	for i, unit := range report.Units[:min(len(report.Units), mostUnits)] {
		isWrong, err := s.differs(ctx, only(report.Units).cut(unit, 0))
		switch {
		case err != nil:
			return report, err
		case !isWrong:
			whole := only(report.Units)
			report.Units = slices.Concat([]Unit{unit}, report.Units[:i], report.Units[i+1:])
			report.Verdict = PassAtFault
			report.Culprit, err = s.findPass(ctx, suspect, whole, unit)
			return report, err
		}
	}
	report.Verdict = BackEndAtFault
	return report, s.confirm(ctx, suspect, only(report.Units[1:]), only(report.Units).cut(report.Units[0], 0))
}

// findUnits takes the last unit of the shortest prefix that makes the run differ, and goes on among those before it.
func (s *session) findUnits(ctx context.Context, suspect Run) (needed []Unit, err error) {
	rest := suspect.Optimized
	with := func(count int) Trial { return suspect.Trial.only(slices.Concat(needed, rest[:count])) }
	for len(rest) > 0 {
		if isEnough, err := s.differs(ctx, with(0)); isEnough || err != nil {
			return needed, err
		}
		count, err := s.bisect(ctx, len(rest), with)
		if err != nil {
			return nil, err
		}
		needed = append(needed, rest[count-1])
		rest = rest[:count-1]
		if len(needed) == mostUnits {
			return append(needed, rest...), nil
		}
	}
	return needed, nil
}

// bisect returns a count whose trial differs while that of one less does not, given that the most does and zero does not.
func (s *session) bisect(ctx context.Context, most int, trial func(count int) Trial) (int, error) {
	good, bad := 0, most
	for bad-good > 1 {
		middle := (good + bad) / 2
		isWrong, err := s.differs(ctx, trial(middle))
		switch {
		case err != nil:
			return 0, err
		case isWrong:
			bad = middle
		default:
			good = middle
		}
	}
	return bad, nil
}

func (s *session) findPass(ctx context.Context, suspect Run, whole Trial, unit Unit) (*Culprit, error) {
	after := func(count int) Trial { return whole.cut(unit, count) }
	if _, err := s.differs(ctx, after(allPasses)); err != nil {
		return nil, err
	}
	none := s.earlier[after(0).key()]
	all := s.earlier[after(allPasses).key()]
	switch {
	case all.Agrees:
		return nil, &mismatch{suspect, all}
	case all.Passes == 0:
		return nil, &mismatch{none, all}
	}
	count, err := s.bisect(ctx, all.Passes, after)
	if err == nil {
		err = s.confirm(ctx, suspect, after(count-1), after(count))
	}
	if err != nil {
		return nil, err
	}
	wrong := s.earlier[after(count).key()]
	if wrong.Change == nil {
		return nil, &mismatch{none, wrong}
	}
	culprit := &Culprit{Change: *wrong.Change}
	if culprit.Pass != inlining {
		isWrong, err := s.differs(ctx, whole.without(inlining))
		culprit.NeedsInlining = !isWrong
		if err != nil {
			return nil, err
		}
	}
	isWrong, err := s.differs(ctx, suspect.Trial.without(culprit.Pass))
	culprit.IsAvoidable = !isWrong
	return culprit, err
}

const inlining = "inline"
