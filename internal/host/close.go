package host

import (
	"errors"
	"time"
)

// Close waits for the threads of a runtime that has ended, and frees all that it has. A runtime that is not confined may
// have threads that never leave the system.
func (h *Host) Close() error {
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		h.libraries.system.Disconnect()
		select {
		case <-h.Runtime.Drain():
			return h.free()
		case <-time.After(pause):
		}
	}
}

// EndConnections delivers what a confined program that has ended wrote to its sockets, for a caller that will not wait for its threads.
func (h *Host) EndConnections() {
	_ = h.libraries.system.EndConnections() // The process is about to end.
}

// free closes the parts, each before those that it needs. It copes with a host that is only partly made.
func (h *Host) free() (err error) {
	h.code.cancelSave()
	if h.Engine != nil {
		err = h.Engine.Close()
	}
	err = errors.Join(err, h.code.close())
	if h.Runtime != nil {
		err = errors.Join(err, h.Core.NamedMutexes.Close(), h.libraries.close(), h.Runtime.Close())
	}
	if h.checker != nil {
		err = errors.Join(err, h.checker.Close())
	}
	return errors.Join(err, h.Assemblies.close())
}
