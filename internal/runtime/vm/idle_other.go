//go:build race || !amd64

package vm

func (t *Thread) setIdle() { t.state.Store(idle) }
