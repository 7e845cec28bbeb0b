package platform

import "runtime/debug"

// Coroutine runs a body on a goroutine of its own, from one yield to the next each time that it is resumed. If the body panics, so
// does resume. iter.Pull cannot serve: it ends the process if it is resumed from a goroutine that is locked to its thread.
func Coroutine(body func(yield func() bool)) (resume, stop func()) {
	turn := make(chan struct{})
	back := make(chan struct{})
	var failure any
	go func() {
		defer close(back)
		defer func() { failure = recover() }()
		debug.SetPanicOnFault(true)
		_, isResumed := <-turn
		if !isResumed {
			return
		}
		body(func() bool {
			if isResumed {
				back <- struct{}{}
				_, isResumed = <-turn
			}
			return isResumed
		})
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
