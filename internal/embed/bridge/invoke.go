//go:build linux

package bridge

import (
	"fmt"
	"math"
	"reflect"
	"runtime"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A pending is an argument that has more to it after the call. Holding it keeps Go's memory alive until then.
type pending struct {
	param *param
	way   *passing
	g     reflect.Value
	at    mem.Addr
}

// invoke calls a method. The result is converted into what a pointer points at or, if that is nil, returned.
func (s *session) invoke(m *method, args []Value, into any) Value {
	at := s.execute(m, args)
	if into == nil {
		return s.resultOf(&m.result, at)
	}
	s.convertResult(&m.result, targetOf(into), at)
	return Value{}
}

// execute returns where the result lies.
func (s *session) execute(m *method, args []Value) (result mem.Addr) {
	s.thread.Loan.CopiedOut = 0
	frame := s.thread.Stack.Scratch(m.frameSize)
	var later []pending
	for i := range args {
		p := &m.params[i]
		isPut := s.putPlain(p, &args[i], frame.Add(p.offset))
		switch {
		case isPut:
		case args[i].kind == KindOmitted:
			s.putDefault(p, frame.Add(p.offset))
		default:
			later = s.put(p, args[i].reflected(), frame.Add(p.offset), later)
		}
	}
	for i := len(args); i < len(m.params); i++ {
		s.putDefault(&m.params[i], frame.Add(m.params[i].offset))
	}
	result = frame
	if m.isPlain {
		s.thread.CallStub(s.entryStubOf(m, m.target), frame)
	} else {
		result = s.executeSpecial(m, frame)
	}
	if later != nil {
		s.takeBack(later)
	}
	return result
}

// putPlain reports whether an argument needed no conversion.
func (s *session) putPlain(p *param, v *Value, at mem.Addr) bool {
	if v.kind != p.kind {
		return false
	}
	switch bits := v.bits; v.kind {
	case KindInt:
		at.StoreWord(mem.Word(bits))
		return int64(bits) >= p.least && int64(bits) <= int64(p.most)
	case KindUint:
		at.StoreWord(mem.Word(bits))
		return bits <= p.most
	case KindFloat, KindBool:
		if p.isSingle {
			bits = uint64(math.Float32bits(float32(math.Float64frombits(bits))))
		}
		at.StoreWord(mem.Word(bits))
	case KindString:
		at.StoreAddr(s.thread.Objects.NewString(v.Text()).Addr())
	default:
		return false
	}
	return true
}

func (s *session) putDefault(p *param, at mem.Addr) {
	if err := p.checkOmitted(); err != nil {
		refuse(fmt.Errorf("%s: %w", p.title, err))
	}
	if p.isIndirect {
		at.StoreAddr(s.thread.Stack.Scratch(p.variable.Size()))
		at = at.LoadAddr()
	}
	p.omitted(s.thread, at)
}

func (s *session) put(p *param, g reflect.Value, at mem.Addr, later []pending) []pending {
	way := p.last.Load()
	if way == nil || way.goType != g.Type() {
		way = s.passingOf(p, g.Type())
	}
	s.converting = p
	switch {
	case way.isInPlace && g.Len() > abi.MaxArrayLength:
		panic(vm.Failf(contract.OverflowException, "a slice of %d does not fit a span", g.Len()))
	case way.isInPlace:
		mem.Store(at, convert.Span{Start: mem.Addr(g.Pointer()), Length: int32(g.Len())})
		later = append(later, pending{p, way, g, at})
		if p.variable.Is(contract.Span) {
			s.rt.noteWritten(g)
		}
	case way.isBox:
		box := s.rt.table.ObjectIn(s.thread, g)
		convert.Assign(s.thread, p.variable, s.thread.Stack.Scratch(p.variable.Size()), box)
		at.StoreAddr(box.Data())
	case way.isCopy:
		later = s.putCopy(p, way, g, at, later)
	default:
		way.in.Run(s.thread, g, at, 0)
	}
	s.converting = nil
	return later
}

func (s *session) passingOf(p *param, g reflect.Type) (way *passing) {
	var err error
	s.thread.Loading(func() { way, err = p.passingOf(s.rt.table.Find, g) })
	if err != nil {
		refuse(fmt.Errorf("%s: %w", p.title, err))
	}
	return way
}

// putCopy passes the address of a temporary. A nil pointer is zero on the way in, and gets nothing back.
func (s *session) putCopy(p *param, way *passing, g reflect.Value, at mem.Addr, later []pending) []pending {
	size := p.variable.Size()
	if !p.isIndirect {
		size = p.variable.Elem().Size()
		if g.IsNil() {
			return later
		}
	}
	at.StoreAddr(s.thread.Stack.Scratch(size))
	if way.back != nil {
		if way.in != nil {
			env{s.rt}.Fetch(s.thread, g)
		}
		g = g.Elem()
		if !g.IsValid() {
			return later
		}
		later = append(later, pending{p, way, g, at.LoadAddr()})
	}
	if way.in != nil {
		way.in.Run(s.thread, g, at.LoadAddr(), 0)
	}
	return later
}

func (s *session) takeBack(later []pending) {
	for _, each := range later {
		s.converting = each.param
		if each.way.back != nil {
			each.way.back.Run(s.thread, each.g, each.at, 0)
			s.rt.noteWritten(each.g)
		}
	}
	s.converting = nil
	runtime.KeepAlive(later)
}

func (s *session) entryStubOf(m *method, target *types.Method) vm.EntryStub {
	e := m.cachedStub.Load()
	if e == nil || e.target != target {
		e = &cachedStub{target, s.thread.Runtime.Engine.EntryStub(s.thread, target)}
		m.cachedStub.Store(e)
	}
	return e.code
}

// executeSpecial does what a method that is not plain does, and returns where the result lies.
func (s *session) executeSpecial(m *method, frame mem.Addr) mem.Addr {
	if m.hasThis && frame.LoadAddr() == 0 {
		panic(vm.Failf(contract.NullReferenceException, "%s was called on nil", m.title))
	}
	if m.action == converts {
		return frame
	}
	if m.field != nil {
		return s.access(m, frame)
	}
	if s.ctx.Done() != nil {
		for _, offset := range m.tokens {
			defer s.token(frame.Add(mem.Offset(offset)))()
		}
	}
	target := m.target
	if m.action == constructs {
		made := s.thread.Objects.New(m.owner)
		if target != nil {
			frame.StoreAddr(vm.ThisFor(target, made).Addr())
			s.thread.CallStub(s.entryStubOf(m, target), frame)
		}
		s.thread.Objects.Unbox(m.owner, frame, made)
		return frame
	}
	if this := vm.Object(frame.LoadAddr()); m.hasThis && !m.owner.IsValueType() && target.IsOverridable() {
		target, _ = vm.Dispatch(s.thread, this, target)
		frame.StoreAddr(vm.ThisFor(target, this).Addr())
	}
	s.thread.CallStub(s.entryStubOf(m, target), frame)
	switch returned := m.target.Signature().Return; {
	case returned.Kind() == types.ByRef:
		return frame.LoadAddr()
	case returned != m.result.variable:
		return s.await(returned, frame)
	}
	return frame
}

func (s *session) access(m *method, frame mem.Addr) mem.Addr {
	var at mem.Addr
	switch f := m.field; {
	case f.Flags().Has(metadata.FieldLiteral):
		constant, _ := m.owner.Assembly().Module().ConstantOf(f.Token())
		copy(frame.Bytes(f.Type().Size()), constant.Value)
		if constant.Type == metadata.ElementString {
			frame.StoreAddr(s.thread.Objects.NewString(metadata.UTF16(constant.Value).String()).Addr())
		}
		return frame
	case f.IsStatic():
		s.thread.Runtime.Initializers.Run(s.thread, m.owner.Assembly().Global())
		s.thread.Runtime.Initializers.Run(s.thread, m.owner)
		at = s.thread.Runtime.Statics.Address(s.thread, f)
	case m.owner.IsValueType():
		at = frame.LoadAddr().Add(f.Offset())
	default:
		at = s.thread.Objects.Load(frame).Data().Add(f.Offset())
	}
	if m.action == writesField {
		s.thread.Objects.CopyValue(m.field.Type(), at, frame.Add(m.params[len(m.params)-1].offset))
	}
	return at
}

// await waits for the task at an address, as its awaiter does, and returns where its result lies.
func (s *session) await(task *types.Type, at mem.Addr) mem.Addr {
	task = s.asTask(task, at)
	if err := s.awaitWithinContext(s.thread.Objects.Load(at)); err != nil {
		refuse(err)
	}
	return s.taskResult(task, at)
}

// asTask replaces a ValueTask at an address with its Task, and returns the type of what lies there then.
func (s *session) asTask(task *types.Type, at mem.Addr) *types.Type {
	if task.IsValueType() {
		asTask := taskMethod(task, contract.ValueTaskAsTask, contract.ValueTaskOfTAsTask)
		at.StoreWord(s.thread.Call(asTask, at.Word()))
		task = asTask.Signature().Return
	}
	if at.LoadAddr() == 0 {
		panic(vm.Failf(contract.NullReferenceException, "the method returned null in place of a task"))
	}
	return task
}

// taskResult blocks until the Task at an address is complete.
func (s *session) taskResult(task *types.Type, at mem.Addr) mem.Addr {
	// An awaiter is a struct that holds only its task.
	awaiter := taskMethod(task, contract.TaskGetAwaiter, contract.TaskOfTGetAwaiter).Signature().Return
	getResult := taskMethod(awaiter, contract.TaskAwaiterGetResult, contract.TaskAwaiterOfTGetResult)
	frame := s.thread.NewFrame(getResult)
	frame.StoreAddr(at)
	s.thread.CallFrame(getResult, frame)
	return frame
}

// taskMethod returns the first of two methods for a task or an awaiter that has no result, and the second for one that has.
func taskMethod(owner *types.Type, plain, generic contract.Method) *types.Method {
	if owner.IsGeneric() {
		return owner.CoreMethod(generic)
	}
	return owner.CoreMethod(plain)
}

func (s *session) resultOf(p *param, at mem.Addr) Value {
	switch p.kind {
	case KindInt, KindUint:
		return Number(p.kind, p.integer.Load(at))
	case KindBool:
		return Number(KindBool, uint64(min(mem.Load[byte](at), 1)))
	case KindFloat:
		if p.isSingle {
			return Number(KindFloat, math.Float64bits(float64(mem.Load[float32](at))))
		}
		return Number(KindFloat, uint64(at.LoadWord()))
	case KindString:
		return String(vm.Object(at.LoadAddr()).Text())
	}
	if p.variable.Kind() == types.Void {
		return Value{}
	}
	return s.anyOf(p, at)
}

func (s *session) anyOf(p *param, at mem.Addr) Value {
	var result any
	s.convertResult(p, reflect.ValueOf(&result).Elem(), at)
	return Any(result)
}

// targetOf returns what a pointer points at.
func targetOf(pointer any) reflect.Value {
	g := reflect.ValueOf(pointer)
	if g.Kind() != reflect.Pointer || g.IsNil() {
		refuse(fmt.Errorf("a result needs a pointer to go into, not Go's %T", pointer))
	}
	return g.Elem()
}

func (s *session) convertResult(p *param, target reflect.Value, at mem.Addr) {
	if p.variable.Kind() == types.Void {
		target.SetZero()
		return
	}
	s.converting = p
	s.rt.table.Convert(s.thread, convert.Pair{Go: target.Type(), Managed: p.variable, Direction: convert.ToGo}, target, at, 0)
	s.converting = nil
}
