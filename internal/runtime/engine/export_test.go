package engine

// Audit recalls stored code now, as the engine does from time to time.
func (e *Engine) Audit() { e.tiers.trials.audit() }
