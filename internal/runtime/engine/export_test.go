package engine

// Audit recalls stored code now, as the engine does from time to time.
func (e *Engine) Audit() { e.tiers.trials.audit() }

// AwaitWorkAhead waits until all that can be linked or compiled ahead is.
func (e *Engine) AwaitWorkAhead() {
	e.builder.lookahead.workers.Wait()
	if p := e.tiers.preloader; p != nil {
		p.workers.Wait()
		p.wake()
		p.workers.Wait()
	}
}

// NeverWaitForLoops makes the code of every hot loop late.
func (e *Engine) NeverWaitForLoops() { e.tiers.loopWait = 0 }
