//go:build linux

package bridge

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/calltarget"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// An action is what calling a method does.
type action uint8

const (
	calls action = iota
	constructs
	readsField
	writesField
	converts
)

// A method is something that Go can call, with the layout of its frame.
type method struct {
	action action
	// isPlain says that it is a static method with no token and no task.
	isPlain bool
	// params are those that Go passes, this first. tokens are the places of those that the context fills.
	params    []param
	tokens    []int
	frameSize mem.Size
	// result describes what Go gets, which for a task is that of the task.
	result param
	// cachedStub is that of the target that was called last.
	cachedStub atomic.Pointer[cachedStub]

	title             string
	owner             *types.Type
	target            *types.Method // nil for a field, a conversion, and a struct's zero value
	field             *types.Field
	hasThis, isPublic bool
	// unusable says why no call can work.
	unusable error
}

type cachedStub struct {
	target *types.Method
	code   vm.EntryStub
}

// A param is a place in a frame.
type param struct {
	// kind is that of the Values which need no conversion. least and most bound an integer.
	kind     Kind
	integer  convert.Integer
	isSingle bool
	offset   mem.Offset
	least    int64
	most     uint64

	name, title string
	// variable is the type of the value, which a reference or pointer only leads to.
	variable          *types.Type
	isIndirect        bool
	isThis            bool
	isRead, isWritten bool
	// omitted is nil unless it may be left out.
	omitted convert.Default
	// last is the way of the Go type that was passed last.
	last *atomic.Pointer[passing]
}

const paramPrefix = "parameter "

func newParam(t *types.Type, name string) param {
	p := param{name: name, variable: t, isRead: true, last: new(atomic.Pointer[passing])}
	p.integer = convert.IntegerOf(t)
	p.isSingle = t.Kind() == types.Float32
	switch {
	case t.Kind() == types.ByRef:
		p.variable = t.Elem()
		p.isIndirect = true
		p.isWritten = true
	case p.integer.Size > 0:
		p.kind = KindUint
		if p.integer.IsSigned || t.Kind() == types.Char {
			p.kind = KindInt
		}
		p.least, p.most = p.integer.Range()
	case t.Kind() == types.Float32, t.Kind() == types.Float64:
		p.kind = KindFloat
	case t.Kind() == types.Boolean:
		p.kind = KindBool
	case t == t.Universe().Core.String:
		p.kind = KindString
	}
	return p
}

func (m *method) add(p param, size mem.Size) {
	p.offset, p.title = mem.Offset(m.frameSize), m.title+": "+p.name
	m.params = append(m.params, p)
	m.frameSize += size
}

func (m *method) addThis() {
	this := newParam(m.owner, "the object")
	this.isThis, m.hasThis = true, true
	if m.owner.IsValueType() {
		this.kind = KindAny
		this.isIndirect = true
		this.isWritten = true
	}
	m.add(this, mem.WordSize)
}

func (m *method) setResult(t *types.Type) {
	m.frameSize = max(m.frameSize, calltarget.FrameSlot(t), mem.WordSize)
	if t.Kind() == types.ByRef {
		t = t.Elem()
	}
	m.result = newParam(t, "the result")
	m.result.title = m.title + ": the result"
}

// IsToken reports whether a parameter is filled from the context.
func IsToken(t *types.Type) bool { return t.Is(contract.CancellationToken) }

// Awaited returns the type of a task's result, which may be void, or nil for any other type.
func Awaited(t *types.Type) *types.Type {
	switch {
	case t.Is(contract.TaskOfT), t.Is(contract.ValueTaskOfT):
		return t.Args()[0]
	case t.Is(contract.Task), t.Is(contract.ValueTask):
		return t.Universe().Core.Void
	}
	return nil
}

func newMethod(target *types.Method) (m *method) {
	m = &method{owner: target.Owner(), target: target, isPublic: target.IsPublic(), title: target.String()}
	defer m.catchUnusable()
	sig := target.Signature()
	m.title = lookup.SpellMethod(target)
	switch {
	case target.IsOpen():
		m.unusable = errors.New("it is generic; give its type arguments, as in Type<int>::Name<string>")
	case target.IsConstructor() && !isConstructible(m.owner):
		m.unusable = errors.New("that type cannot be constructed from Go")
	case target.IsStatic() && target.IsAbstract(), target.Name() == ".cctor", m.owner.IsByRefLike() && !target.IsStatic():
		m.unusable = errors.New("it cannot be called from Go")
	}
	m.hasThis = !target.IsStatic() && !target.IsConstructor()
	if m.unusable != nil {
		return m
	}
	target.CheckConstraints()
	if target.IsConstructor() {
		m.action, m.frameSize = constructs, mem.WordSize
	} else if m.hasThis {
		m.addThis()
	}
	for i, described := range lookup.Params(target) {
		if IsToken(sig.Params[i]) {
			m.tokens = append(m.tokens, int(m.frameSize))
			m.frameSize += mem.WordSize
			continue
		}
		p := newParam(sig.Params[i], paramPrefix+described.Name)
		p.omitted = convert.DefaultOf(target, described, p.variable)
		p.isRead = !p.isIndirect || !described.IsOut()
		p.isWritten = p.isIndirect && !described.IsIn()
		m.add(p, calltarget.FrameSlot(sig.Params[i]))
	}
	m.setResult(sig.Return)
	if awaited := Awaited(sig.Return); awaited != nil {
		m.setResult(awaited)
	} else if m.action == constructs {
		m.setResult(m.owner)
	}
	m.isPlain = target.IsStatic() && m.tokens == nil && m.result.variable == sig.Return
	return m
}

func isConstructible(t *types.Type) bool {
	return !t.IsAbstract() && !t.IsDelegate() && !t.IsArray() && t != t.Universe().Core.String
}

// catchUnusable lets the other overloads work when one names a type that cannot be loaded.
func (m *method) catchUnusable() {
	failure := recover()
	if err := types.AsError(failure); err != nil && err.Kind.IsFinal() {
		m.unusable = errors.New(err.Message)
	} else if failure != nil {
		panic(failure)
	}
}

func newZeroValue(owner *types.Type) *method {
	m := &method{action: constructs, owner: owner, isPublic: true, title: lookup.Spell(owner) + "::.ctor()"}
	if owner.IsOpen() || owner.IsByRefLike() {
		m.unusable = errors.New("that type cannot be constructed from Go")
	} else {
		m.setResult(owner)
	}
	return m
}

// ConvertName is that of a member which every type has. It gives its argument back, and so converts one Go value to another by
// way of the type.
const ConvertName = ".convert"

func newConversion(owner *types.Type) *method {
	m := &method{action: converts, owner: owner, isPublic: true, title: lookup.Spell(owner)}
	if owner.IsOpen() || !convert.IsBoxable(owner) {
		m.unusable = errors.New("Go cannot hold that type") //nolint:staticcheck // Go is a name.
	} else {
		m.add(newParam(owner, "the value"), calltarget.FrameSlot(owner))
		m.setResult(owner)
	}
	return m
}

func newFieldAccess(f *types.Field, action action) (m *method) {
	m = &method{action: action, owner: f.Owner(), field: f, isPublic: f.Flags().Access() == metadata.AccessPublic}
	m.title = lookup.Spell(f.Owner()) + "::" + f.Name()
	defer m.catchUnusable()
	if m.owner.IsOpen() || m.owner.IsByRefLike() {
		m.unusable = errors.New("it cannot be reached from Go")
		return m
	}
	if !f.IsStatic() {
		m.addThis()
	}
	if action == readsField {
		m.setResult(f.Type())
	} else {
		m.add(newParam(f.Type(), "the value"), calltarget.FrameSlot(f.Type()))
		m.setResult(m.owner.Universe().Core.Void)
	}
	return m
}

func (m *method) hides(other *method) bool {
	return m.hasThis == other.hasThis && slices.EqualFunc(m.params, other.params, func(a, b param) bool {
		return a.isThis || a.variable == b.variable && a.isIndirect == b.isIndirect
	}) && len(m.tokens) == len(other.tokens)
}

// takes reports whether a number of arguments is enough, and not too many.
func (m *method) takes(count int) bool { return count <= len(m.params) && m.firstRequired(count) < 0 }

// firstRequired returns the index of the first parameter after some that has no default, or -1.
func (m *method) firstRequired(after int) int {
	for i := after; i < len(m.params); i++ {
		if m.params[i].omitted == nil {
			return i
		}
	}
	return -1
}

func (m *method) countError(given int) error {
	least := len(m.params)
	for least > 0 && m.takes(least-1) {
		least--
	}
	count := fmt.Sprint(len(m.params), " arguments")
	if least < len(m.params) {
		count = fmt.Sprint(least, " to ", count)
	}
	if m.hasThis {
		count += ", the object first"
	}
	if missing := m.firstRequired(given); missing >= 0 {
		return fmt.Errorf("%s is missing: it takes %s, not %d", m.params[missing].name, count, given)
	}
	return fmt.Errorf("it takes %s, not %d", count, given)
}

func (p *param) checkOmitted() error {
	if p.omitted == nil {
		return errors.New("it has no default, and so cannot be left out")
	}
	return nil
}
