package namedmutex

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"unsafe"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/mem"
)

// An ownerThread is a thread of the system that only sleeps, and that the kernel takes for the owner of all that a runtime has locked,
// since managed threads move between the system's. When it dies with the process, the kernel walks its robust list and marks those
// mutexes as abandoned. An entry of that list is the first word of a file's pages.
type ownerThread struct {
	id      uint32
	page    mem.Region
	entries []mem.Addr
	// lacksRobustLists says that the system has no robust lists, as under qemu's emulation of a process. Waiters then look for themselves.
	lacksRobustLists bool
	stop             chan struct{}
	stopped          chan struct{}
}

func startOwnerThread() (*ownerThread, error) {
	page, err := mem.Reserve(mem.PageSize)
	if err != nil {
		return nil, err
	}
	toFutex := int(mem.PageSize + mem.Size(unsafe.Offsetof(sharedMutex{}.word)))
	mem.Store(page.Base, linux.RobustList{First: uintptr(page.Base), ToFutex: toFutex})
	o := &ownerThread{page: page, stop: make(chan struct{}), stopped: make(chan struct{})}
	started := make(chan error)
	go o.run(started)
	if err := <-started; err != nil {
		_ = page.Release() // The first error says more.
		return nil, fmt.Errorf("set_robust_list: %w", err)
	}
	return o, nil
}

// run ends locked, so Go ends the thread too.
func (o *ownerThread) run(started chan<- error) {
	defer close(o.stopped)
	linux.LockOtherThanFirstThread()
	o.id = uint32(linux.ThreadID())
	err := linux.SetRobustList(mem.At[linux.RobustList](o.page.Base))
	if errors.Is(err, syscall.ENOSYS) {
		o.lacksRobustLists, err = true, nil
	}
	started <- err
	if err == nil {
		<-o.stop
		_ = linux.SetRobustList(nil) // It fails only where there never was a list.
	}
}

func (o *ownerThread) close() error {
	close(o.stop)
	<-o.stopped
	return o.page.Release()
}

// link must come before the mutex is taken, and unlink after it is freed. Each changes the list with one store.
func (o *ownerThread) link(entry mem.Addr) {
	entry.StoreAddr(o.page.Base.LoadAddr())
	o.page.Base.Publish(entry)
	o.entries = append(o.entries, entry)
}

func (o *ownerThread) unlink(entry mem.Addr) {
	index := slices.Index(o.entries, entry)
	before := o.page.Base
	if index < len(o.entries)-1 {
		before = o.entries[index+1]
	}
	before.Publish(entry.LoadAddr())
	o.entries = slices.Delete(o.entries, index, index+1)
}
