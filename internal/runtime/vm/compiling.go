package vm

import "sync/atomic"

// Compilations says how threads have waited for code: one thread, and all of a runtime's.
type Compilations struct{ Own, All CompilationCount }

// A CompilationCount counts those waits.
type CompilationCount struct{ Finished, UnderWay int64 }

// IsActiveSince reports whether there has been one since an earlier count.
func (c CompilationCount) IsActiveSince(earlier CompilationCount) bool {
	return c.UnderWay > 0 || c.Finished != earlier.Finished
}

type compilationCounter struct{ begun, finished atomic.Int64 }

func (c *compilationCounter) read() CompilationCount {
	finished := c.finished.Load()
	return CompilationCount{Finished: finished, UnderWay: c.begun.Load() - finished}
}

// BeginCompiling says that the thread waits for code until EndCompiling, and runs none of the program's meanwhile.
func (t *Thread) BeginCompiling() {
	t.Loan.beginLongCall()
	t.compilations.begun.Add(1)
	t.Runtime.compilations.begun.Add(1)
}

// EndCompiling ends that.
func (t *Thread) EndCompiling() {
	t.compilations.finished.Add(1)
	t.Runtime.compilations.finished.Add(1)
}

// Compilations returns the counts so far. Any goroutine may call it.
func (t *Thread) Compilations() Compilations {
	return Compilations{t.compilations.read(), t.Runtime.compilations.read()}
}
