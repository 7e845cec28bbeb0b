//go:build linux

package bridge

import (
	"reflect"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/classdef"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A goClass is a managed class whose objects each stand for a Go value, and whose methods are Go functions.
// It is defined when its first object is made.
type goClass struct {
	rt *Runtime
	// description's first field holds the number of the Go value.
	description classdef.Class
	// binders has one for each of description's overrides. It gives the body of that, or of an instantiation if it is generic.
	binders []func(*types.Method) goMethod
	defined atomic.Pointer[types.Type]
}

// A goMethod is the body of a method. Its frame begins with the object.
type goMethod func(t *vm.Thread, value reflect.Value, frame mem.Addr)

func (rt *Runtime) newGoClass(name string, parent *types.Type, moreFields ...*types.Type) *goClass {
	fields := append([]*types.Type{rt.vm.Types.Core.Int64}, moreFields...)
	return &goClass{rt: rt, description: classdef.Class{Name: name, Parent: parent, Fields: fields}}
}

func (c *goClass) override(m *types.Method, body goMethod) {
	c.overrideGeneric(m, func(*types.Method) goMethod { return body })
}

func (c *goClass) overrideGeneric(m *types.Method, bind func(*types.Method) goMethod) {
	c.description.Overrides = append(c.description.Overrides, m)
	c.binders = append(c.binders, bind)
}

// newObject returns a pinned one.
func (c *goClass) newObject(t *vm.Thread, value reflect.Value) vm.Object {
	if c.defined.Load() == nil {
		t.Loading(func() {
			class := c.rt.classes.Define(c.rt.vm, c.description)
			c.rt.goClasses.Store(class, c)
			class.Load()
			c.defined.CompareAndSwap(nil, class)
		})
	}
	o := t.Objects.New(c.defined.Load())
	mem.Store(fieldOf(t, o, 0), c.rt.goValues.add(t, o, value))
	return o
}

func fieldOf(t *vm.Thread, o vm.Object, index int) mem.Addr {
	return o.Data().Add(t.Handles.TypeOf(o).Fields()[index].Offset())
}

// bodyOf returns the function behind a method of a goClass, or nil for any other method.
func (rt *Runtime) bodyOf(m *types.Method) vm.Native {
	found, ok := rt.goClasses.Load(m.Owner())
	if !ok {
		return nil
	}
	c := found.(*goClass)
	declared := c.description.Overrides[m.Index()]
	if m.IsGeneric() {
		declared = declared.Instantiate(m.Args()...)
	}
	body := c.binders[m.Index()](declared)
	offset := m.Owner().Fields()[0].Offset()
	return func(t *vm.Thread, frame mem.Addr) {
		id := mem.Load[goValueID](t.Objects.Load(frame).Data().Add(offset))
		body(t, rt.goValues.get(id), frame)
	}
}

// goValueIn returns what an object stands for, which is not valid unless that is of a goClass.
func (rt *Runtime) goValueIn(t *vm.Thread, o vm.Object) reflect.Value {
	if o == 0 {
		return reflect.Value{}
	}
	if _, ok := rt.goClasses.Load(t.Handles.TypeOf(o)); !ok {
		return reflect.Value{}
	}
	return rt.goValues.get(mem.Load[goValueID](fieldOf(t, o, 0)))
}
