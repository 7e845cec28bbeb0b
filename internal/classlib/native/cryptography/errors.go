package cryptography

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// An errorQueue stands for the one that OpenSSL has for each thread. The class library asks for an error's code and then for
// its text straight after the call that failed, so it is enough to keep the last few of all threads.
type errorQueue struct {
	mu     sync.Mutex
	recent [64]failure
	next   int
}

type failure struct {
	// thread is nil once the failure is cleared.
	thread *vm.Thread
	text   string
}

// A failureCode is firstFailure plus an index in recent, or zero. It becomes an exception's HResult.
type failureCode uint64

const firstFailure failureCode = 0x0A000000

// add replaces the thread's error.
func (q *errorQueue) add(t *vm.Thread, err error) {
	q.take(t)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.recent[q.next] = failure{t, err.Error()}
	q.next = (q.next + 1) % len(q.recent)
}

// peek returns the code of the thread's error, or zero.
func (q *errorQueue) peek(t *vm.Thread) failureCode { return q.find(t, false) }

// take is peek that also clears the error. Its text can still be asked for.
func (q *errorQueue) take(t *vm.Thread) failureCode { return q.find(t, true) }

func (q *errorQueue) find(t *vm.Thread, clears bool) failureCode {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.recent {
		if q.recent[i].thread == t {
			if clears {
				q.recent[i].thread = nil
			}
			return firstFailure + failureCode(i)
		}
	}
	return 0
}

func (q *errorQueue) text(code failureCode) string {
	q.mu.Lock()
	defer q.mu.Unlock()
	if index := code - firstFailure; index < failureCode(len(q.recent)) {
		return q.recent[index].text
	}
	return ""
}

// check keeps an error for the exception that the class library is about to make.
func (c call) check(err error) result {
	if err == nil {
		return success
	}
	c.errors.add(c.thread, err)
	return 0
}

func errorFunctions() table {
	peek := binding.Func0(func(c call) failureCode { return c.errors.peek(c.thread) })
	return table{
		"ErrPeekError":     peek,
		"ErrPeekLastError": peek,
		"ErrClearError":    binding.Func0(func(c call) failureCode { return c.errors.take(c.thread) }),
		"ErrGetExceptionError": binding.Func1(func(c call, isOutOfMemory mem.Ptr[result]) failureCode {
			isOutOfMemory.Set(0)
			return c.errors.take(c.thread)
		}),
		"ErrErrorStringN": binding.Proc3(func(c call, code failureCode, to buffer, room int32) {
			writeText(to, room, c.errors.text(code))
		}),
		"ErrReasonErrorString": binding.Func1(func(c call, code failureCode) text { return c.staticText(c.errors.text(code)) }),
	}
}
