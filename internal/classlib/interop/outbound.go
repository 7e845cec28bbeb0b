package interop

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// outbound returns the Go side of a stub. In its frame the pinned arguments are addresses already.
func (m *Marshaller) outbound(p *plan, call callee) vm.Native {
	resultSize := p.Return.Size()
	isConverted := func(each parameter) bool { return !each.isPinned && !each.isPlain() }
	if p.result.isPlain() && !p.returnsStatus && !slices.ContainsFunc(p.params, isConverted) {
		return func(t *vm.Thread, frame mem.Addr) {
			for i := range p.params {
				p.params[i].extend(frame.Add(p.params[i].nativeOffset))
			}
			if p.setsLastError {
				t.Context.SetErrno(0)
			}
			mem.Copy(frame, call(t, mem.Slice[mem.Word](frame, p.nativeSize.Words())), resultSize)
			if p.setsLastError {
				t.Context.LastPInvokeError = t.Context.Errno()
			}
		}
	}
	return func(t *vm.Thread, frame mem.Addr) {
		s := m.newSession(t)
		result := t.Stack.Scratch(resultSize)
		errno := int32(0)
		s.argument = func(index int) int { return integerAt(frame.Add(p.params[index].managedOffset), p.Params[index]) }
		s.run(func() { errno = p.callOut(s, call, frame, result) })
		// Only now, since a conversion may have called another import.
		mem.Copy(frame, result, resultSize)
		if p.setsLastError {
			t.Context.LastPInvokeError = errno
		}
	}
}

// extend fills the word of a small integer.
func (p *parameter) extend(native mem.Addr) {
	if kind := p.managed.Underlying().Kind(); p.form.IsBlittable && kind.IsPrimitive() && kind != types.Float32 {
		native.StoreAddr(mem.Addr(integerAt(native, p.managed)))
	}
}

func (p *plan) callOut(s *session, call callee, frame, result mem.Addr) (errno int32) {
	native := s.thread.Stack.Scratch(p.nativeSize + mem.WordSize)
	words := p.nativeSize.Words()
	for i := range p.params {
		each := &p.params[i]
		each.send(s, frame.Add(each.managedOffset), native.Add(each.nativeOffset))
	}
	if p.returnsStatus && p.result.form != nil {
		native.After(p.nativeSize).StoreAddr(s.thread.Stack.Scratch(p.result.form.Size))
		words++
	}
	if p.setsLastError {
		s.thread.Context.SetErrno(0)
	}
	returned := call(s.thread, mem.Slice[mem.Word](native, words))
	errno = s.thread.Context.Errno()
	if p.returnsStatus {
		s.thread.CallCore(contract.MarshalThrowExceptionForHR, returned.LoadWord())
		returned = native.After(p.nativeSize).LoadAddr()
	}
	if form := p.result.form; form != nil {
		s.freeLater(form, result, returned)
		form.toManaged(s, result, returned)
	}
	for i := range p.params {
		each := &p.params[i]
		each.receive(s, frame.Add(each.managedOffset), native.Add(each.nativeOffset))
	}
	return errno
}

// freeLater frees what a native variable holds once the call has ended, which may not be what was put there.
func (s *session) freeLater(form *Form, managed, native mem.Addr) {
	if form.free != nil {
		s.later(func() { form.free(s, managed, native) })
	}
}

func (p *parameter) send(s *session, managed, native mem.Addr) {
	if p.isPinned {
		native.StoreAddr(managed.LoadAddr())
		return
	}
	if p.isByRef() {
		managed = managed.LoadAddr()
		if managed == 0 {
			return
		}
		native.StoreAddr(s.thread.Stack.Scratch(p.form.Size))
		native = native.LoadAddr()
	}
	s.freeLater(p.form, managed, native)
	switch {
	case p.isIn, !p.isByRef() && p.form.contents == nil:
		p.form.toNative(s, managed, native)
		p.extend(native)
	case !p.isByRef() && managed.LoadAddr() != 0 && p.form.contents.size != nil:
		native.StoreAddr(s.allocate(p.form.contents.size(s, s.objects.Load(managed))))
	}
}

func (p *parameter) receive(s *session, managed, native mem.Addr) {
	switch {
	case p.isPinned || !p.isOut:
	case p.isByRef() && managed.LoadAddr() != 0:
		if !p.isIn {
			mem.Clear(managed.LoadAddr(), p.managed.Elem().Size())
		}
		p.form.toManaged(s, managed.LoadAddr(), native.LoadAddr())
	case p.form.contents != nil && native.LoadAddr() != 0:
		p.form.contents.read(s, s.objects.Load(managed), native.LoadAddr())
	}
}
