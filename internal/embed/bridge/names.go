//go:build linux

package bridge

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/types"
)

var lastSlot atomic.Uint32

// A Name is a member that every runtime finds once, and then by its slot.
type Name struct {
	// slot is zero until it is first used, since a package of wrappers may have thousands.
	slot             atomic.Uint32
	assembly, member string
	// own is what a name that is for one runtime only means. Such a name gets no slot.
	own *target
	// scope is that of own, or nil.
	scope *Scope
}

// NewName returns a name for all runtimes.
func NewName(assembly, member string) *Name { return &Name{assembly: assembly, member: member} }

func (n *Name) String() string { return n.member }

// Assembly returns what NewName was given.
func (n *Name) Assembly() string { return n.assembly }

// A target is what a name means. If that is one plain method, it has all that a call needs close at hand.
type target struct {
	// code is zero for any other.
	code      vm.EntryStub
	frameSize mem.Size
	params    []param
	result    *param
	member    *member
}

func (s *session) targetFor(m *member) *target {
	only := m.methods[0]
	if len(m.methods) > 1 || !only.isPlain || only.frameSize > abi.StackReserve/4 {
		return &target{member: m}
	}
	return &target{s.entryStubOf(only, only.target), only.frameSize, only.params, &only.result, m}
}

// find fills a slot of the session's own table, which needs no lock.
func (s *session) find(n *Name) *target {
	if n.own != nil {
		s.enter(n.scope)
		return n.own
	}
	if slot := int(n.slot.Load()); slot < len(s.targets) && s.targets[slot] != nil {
		return s.targets[slot]
	}
	a, err := s.thread.Types.Default.Load(types.AssemblyName{Name: n.assembly}, nil)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		refuse(fmt.Errorf("%s needs the assembly %s, which must be loaded into the runtime first: %s", n.member, n.assembly, reason))
	}
	found := s.targetFor(s.member(memberKey{assembly: a, name: n.member}))
	if n.slot.Load() == 0 {
		n.slot.CompareAndSwap(0, lastSlot.Add(1))
	}
	slot := int(n.slot.Load())
	s.targets = append(s.targets, make([]*target, max(slot+1-len(s.targets), 0))...)
	s.targets[slot] = found
	return found
}

// CallInto calls a member. The result is converted into what a pointer points at or, if that is nil, returned.
func (rt *Runtime) CallInto(ctx context.Context, n *Name, args []Value, into any) (result Value, err error) {
	err = rt.do(ctx, func(s *session) { result = s.invoke(s.pick(s.find(n).member, args), args, into) })
	return result, err
}

// Call is CallInto with no pointer. It spells the usual case out, since the layers would cost as much as the call.
func (rt *Runtime) Call(ctx context.Context, n *Name, args []Value) (result Value, err error) {
	if rt.inCallbacks.Load() > 0 || ctx.Err() != nil {
		return rt.CallInto(ctx, n, args, nil)
	}
	t, err := rt.vm.Threads.Borrow()
	if err != nil {
		return result, rt.borrowError(err)
	}
	s := rt.sessionOf(t)
	s.ctx = ctx
	s.panicsOnFault = debug.SetPanicOnFault(true)
	defer s.finish(&err)
	t.Loan.Begin()
	var m *target
	if slot := int(n.slot.Load()); slot < len(s.targets) {
		m = s.targets[slot]
	}
	if m == nil {
		m = s.find(n)
	}
	if m.code == 0 || len(m.params) != len(args) {
		return s.invoke(s.pick(m.member, args), args, nil), nil
	}
	frame := t.Context.SP.Before(m.frameSize)
	t.Context.SP = frame
	for i := range args {
		p := &m.params[i]
		v := &args[i]
		if v.kind == KindInt && p.kind == KindInt && v.bits-uint64(p.least) <= p.most-uint64(p.least) {
			frame.Add(p.offset).StoreWord(mem.Word(v.bits))
		} else if !s.putPlain(p, v, frame.Add(p.offset)) {
			return s.invoke(m.member.methods[0], args, nil), nil
		}
	}
	t.Loan.Call(m.code, frame)
	if m.result.integer == (convert.Integer{Size: 4, IsSigned: true}) {
		return Number(KindInt, uint64(mem.Load[int32](frame))), nil
	}
	return s.resultOf(m.result, frame), nil
}
