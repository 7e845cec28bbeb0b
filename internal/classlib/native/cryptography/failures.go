package cryptography

import (
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// failures stands for each thread's queue of errors. The class library asks for an error's code and then for its text
// straight after the call that failed, so it is enough to keep the last few of all threads.
type failures struct {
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

func (f *failures) add(t *vm.Thread, err error) {
	f.find(t, true)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent[f.next], f.next = failure{t, err.Error()}, (f.next+1)%len(f.recent)
}

func (f *failures) find(t *vm.Thread, clears bool) failureCode {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range f.recent {
		if f.recent[i].thread == t {
			if clears {
				f.recent[i].thread = nil
			}
			return firstFailure + failureCode(i)
		}
	}
	return 0
}

func (f *failures) text(code failureCode) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if index := code - firstFailure; index < failureCode(len(f.recent)) {
		return f.recent[index].text
	}
	return ""
}

// check keeps an error for the exception that the class library is about to make.
func (c call) check(err error) result {
	if err == nil {
		return success
	}
	c.failures.add(c.Thread, err)
	return 0
}

func failureFunctions() table {
	peek := binding.Func0(func(c call) failureCode { return c.failures.find(c.Thread, false) })
	return table{
		"ErrPeekError": peek, "ErrPeekLastError": peek,
		"ErrClearError": binding.Func0(func(c call) failureCode { return c.failures.find(c.Thread, true) }),
		"ErrGetExceptionError": binding.Func1(func(c call, isOutOfMemory mem.Ptr[result]) failureCode {
			isOutOfMemory.Set(0)
			return c.failures.find(c.Thread, true)
		}),
		"ErrErrorStringN": binding.Proc3(func(c call, code failureCode, to buffer, room int32) {
			writeText(to, room, c.failures.text(code))
		}),
		"ErrReasonErrorString": binding.Func1(func(c call, code failureCode) text { return c.lasting(c.failures.text(code)) }),
	}
}
