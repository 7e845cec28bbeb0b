//go:build linux

package bridge

import (
	"reflect"
	"sync"

	"github.com/vitro/vitro/internal/runtime/gc"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// A goValueID finds a Go value from managed memory. Zero is none.
type goValueID int64

// goValues holds Go values for as long as the managed objects that stand for them live.
type goValues struct {
	mu      sync.Mutex
	all     map[goValueID]goValue
	last    goValueID
	sweepAt int
}

type goValue struct {
	value reflect.Value
	owner gc.Handle
}

// A dropper is a value that wants to know when its owner has been collected.
type dropper interface{ Drop() }

func (v *goValues) add(t *vm.Thread, owner vm.Object, value reflect.Value) goValueID {
	handle := t.Objects.NewHandle(gc.TrackingHandle, owner)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.all == nil {
		v.all = map[goValueID]goValue{}
	}
	if len(v.all) > v.sweepAt {
		v.sweep(t)
	}
	v.last++
	v.all[v.last] = goValue{value, handle}
	return v.last
}

func (v *goValues) get(id goValueID) reflect.Value {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.all[id].value
}

// sweep needs the lock. It reports whether it let any value go.
func (v *goValues) sweep(t *vm.Thread) (hasFreed bool) {
	before := len(v.all)
	for id, each := range v.all {
		if each.owner.Target() != 0 {
			continue
		}
		t.Runtime.Heap.Handles.Free(each.owner)
		delete(v.all, id)
		if d, ok := each.value.Interface().(dropper); ok {
			d.Drop()
		}
	}
	v.sweepAt = 2*len(v.all) + 64
	return len(v.all) < before
}

func (v *goValues) sweepNow(t *vm.Thread) (hasFreed bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.sweep(t)
}

func (v *goValues) isEmpty() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.all) == 0
}

// clear is for a runtime that has been freed.
func (v *goValues) clear() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.all = nil
}
