package platform

import "runtime/debug"

// Coroutine is like iter.Pull, which ends the process when it is resumed from a goroutine that is locked to its thread.
// An embedder's may be. What the body panics with, resume does.
func Coroutine(body func(yield func() bool)) (resume, stop func()) {
	turn := make(chan struct{})
	back := make(chan struct{})
	var failure any
	go func() {
		defer close(back)
		defer func() { failure = recover() }()
		debug.SetPanicOnFault(true)
		if _, isResumed := <-turn; isResumed {
			body(func() bool {
				if isResumed {
					back <- struct{}{}
					_, isResumed = <-turn
				}
				return isResumed
			})
		}
	}()
	resume = func() {
		select {
		case turn <- struct{}{}:
			<-back
		case <-back:
		}
		if failure != nil {
			panic(failure)
		}
	}
	return resume, func() {
		close(turn)
		<-back
	}
}
