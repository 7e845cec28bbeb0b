package vitro

import "time"

// Stats says what a runtime uses, and what it has done so far.
type Stats struct {
	// Memory is the bytes that count against [Config.MaxMemory]. Heap is the size of the objects that have not been found dead.
	Memory, Heap int64
	// Threads counts those that managed code has started, and Calls those from Go that are under way.
	Threads, Calls int
	// Collections counts all of them, and FullCollections those that included the oldest objects.
	Collections, FullCollections int
	// Paused is how long collections have stopped all threads, and LongestPause the most at one time.
	Paused, LongestPause time.Duration
	// ProcessorTime is how long its threads have been running and not waiting, added up. It counts a thread that the system has
	// set aside for another, and leaves out calls so short that they never tell Go's scheduler.
	ProcessorTime time.Duration
	// Compiled counts the times that it compiled a method, and Reused those that it found the code of another runtime or process.
	Compiled, Reused int
}

// Stats returns the counts so far. Once the runtime has ended, they are zero.
func (rt *Runtime) Stats() Stats { return Stats(rt.api.Stats()) }
