package importer

import (
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A summarized target has the optimizer's summary, which is nil if there can be none.
type summarized struct {
	summary ir.Summary
	// sources lists the methods whose IL the summary was made from.
	sources []*types.Method
}

// Summarize imports a call target by itself, with no fact of the run, and returns what a function makes of that IR. Whoever gets a
// remembered summary relies on the same IL, so the environment is asked for that again.
func (im *Importer) Summarize(target ir.Entity, summarize func(*ir.Func) ir.Summary) ir.Summary {
	if known, ok := im.summaries[target]; ok {
		for _, m := range known.sources {
			im.env.Body(m)
		}
		return known.summary
	}
	options, f := im.options, im.f
	defer func() {
		im.options, im.f = options, f
		im.studied = nil
		im.studyArena.Reset()
	}()
	im.studied = new(summarized)
	_, err := types.Try(func() bool {
		if im.isWorthSummarizing(target) {
			im.studied.summary = summarize(im.importFunction(&im.studyArena, target, Options{Optimize: true}))
		}
		return true
	})
	if err != nil {
		return nil
	}
	im.summaries[target] = *im.studied
	return im.studied.summary
}

func (im *Importer) isWorthSummarizing(target ir.Entity) bool {
	const largest = 1000
	if thunk, ok := target.(calltarget.Thunk); ok {
		return thunk.Kind == calltarget.Unboxing || thunk.Kind == calltarget.OpenDelegate
	}
	m := target.(*types.Method)
	return !m.IsDynamic() && m.HasBody() && len(m.IL().Code) <= largest
}

// Override returns the method that a virtual call runs on an object of a class, or nil.
func (im *Importer) Override(class, virtual ir.Entity) ir.Entity {
	if m := dispatchOn(class.(*types.Type), virtual.(*types.Method)); m != nil {
		return m
	}
	return nil
}

// MayLend is false for a class that answers casts itself, in methods that could keep the object.
func (im *Importer) MayLend(class ir.Entity) bool {
	return !class.(*types.Type).IsDynamicallyCastable()
}
