//go:build linux

package bridge

import (
	"sync"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

// Stream's own async methods take turns, so a read that waits for an answer would hold up the write of the question. Each also blocks a
// thread of the pool. So those of a Go stream run on goroutines. Like Stream's, they look at their token only as they start.

// A line lets operations run in the order in which they joined it.
type line struct {
	last atomic.Pointer[chan struct{}]
}

// join returns the function that waits for the operation's turn, and the one that ends that.
func (l *line) join() (await, leave func()) {
	done := make(chan struct{})
	before := l.last.Swap(&done)
	await = func() {
		if before != nil {
			<-*before
		}
	}
	return await, sync.OnceFunc(func() { close(done) })
}

func (s *goStream) readAsync(t *vm.Thread, frame mem.Addr) {
	s.need(s.reader != nil, "reading")
	s.begin(t, frame, &s.reads, s.read)
}

func (s *goStream) writeAsync(t *vm.Thread, frame mem.Addr) {
	s.need(s.writer != nil, "writing")
	s.begin(t, frame, &s.writes, func(t *vm.Thread, data []byte) int32 {
		s.write(t, data)
		return 0
	})
}

// begin replaces an array, an offset, a count and a token in a frame with the task of a transfer.
func (s *goStream) begin(t *vm.Thread, frame mem.Addr, in *line, transfer func(*vm.Thread, []byte) int32) {
	count := len(partOfArray(t, frame))
	offset := argument[int32](frame, 2)
	token := frame.Add(mem.WordOffset(4))
	isCancelled := byte(t.CallCore(contract.CancellationTokenGetIsRequested, token.Word())) != 0
	if isCancelled {
		cancelled := t.Types.CoreMethod(contract.TaskFromCanceled).Instantiate(t.Types.Core.Int32)
		frame.StoreWord(t.Call(cancelled, token.LoadWord()))
		return
	}
	promise, task := s.rt.newPromise(t, t.Types.Core.Int32, argument[vm.Object](frame, 1))
	await, leave := in.join()
	go func() {
		defer leave() // The runtime may have ended.
		await()
		promise.fulfil(func(t *vm.Thread, array vm.Object) mem.Word {
			defer leave()
			return mem.Word(transfer(t, vm.Elements[byte](array)[offset:][:count]))
		})
	}()
	frame.StoreAddr(task.Addr())
}
