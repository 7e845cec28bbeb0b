//go:build linux

package isolate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/embed/wire"
)

var (
	anyType     = reflect.TypeFor[any]()
	errorType   = reflect.TypeFor[error]()
	contextType = reflect.TypeFor[context.Context]()
)

// The guest is the same executable, so it has all of the host's types. The host names one by its distance from another. Those that
// package reflect has made lie elsewhere, and are spelled out.

// addressOf returns the second word of the interface.
func addressOf(t reflect.Type) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1] }

func (x *exchange) putHostType(t reflect.Type) {
	const largestExecutable = 1 << 31
	distance := int64(uintptr(addressOf(t)) - uintptr(addressOf(anyType)))
	if max(distance, -distance) < largestExecutable {
		x.PutUint(uint64(reflect.Invalid))
		x.PutInt(distance)
		return
	}
	x.PutUint(uint64(t.Kind()))
	switch t.Kind() {
	case reflect.Array:
		x.PutUint(uint64(t.Len()))
	case reflect.Map:
		x.putHostType(t.Key())
	case reflect.Pointer, reflect.Slice:
	default:
		failOn(fmt.Errorf("an isolated runtime cannot be given a %v, whose type is not part of the executable", t))
	}
	x.putHostType(t.Elem())
}

// takeHostType is for the guest, which trusts the host.
func (x *exchange) takeHostType() reflect.Type {
	switch reflect.Kind(x.Uint()) {
	case reflect.Array:
		return reflect.ArrayOf(int(x.Uint()), x.takeHostType())
	case reflect.Map:
		return reflect.MapOf(x.takeHostType(), x.takeHostType())
	case reflect.Pointer:
		return reflect.PointerTo(x.takeHostType())
	case reflect.Slice:
		return reflect.SliceOf(x.takeHostType())
	}
	t := anyType
	(*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1] = unsafe.Add(addressOf(anyType), x.Int())
	return t
}

// The guest can name only the types that a managed value has in an any: these, a handle, a decimal, and slices and maps of them.
var basicTypes = []reflect.Type{
	anyType, reflect.TypeFor[bool](), reflect.TypeFor[string](), timeType, reflect.TypeFor[time.Duration](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[uintptr](), reflect.TypeFor[float32](), reflect.TypeFor[float64](),
}

// A guestType is one of these, or basicGuestType and an index.
type guestType int

const (
	handleGuestType guestType = iota
	decimalGuestType
	sliceGuestType
	mapGuestType
	basicGuestType
)

func (x *exchange) putGuestType(t reflect.Type) {
	switch {
	case t == x.peer.faces.Handle:
		x.PutUint(uint64(handleGuestType))
	case t == x.peer.faces.Decimal:
		x.PutUint(uint64(decimalGuestType))
	case t.Kind() == reflect.Slice:
		x.PutUint(uint64(sliceGuestType))
		x.putGuestType(t.Elem())
	case t.Kind() == reflect.Map:
		x.PutUint(uint64(mapGuestType))
		x.putGuestType(t.Key())
		x.putGuestType(t.Elem())
	default:
		x.PutUint(uint64(int(basicGuestType) + slices.Index(basicTypes, t)))
	}
}

// takeGuestType is for the host. The depth of a type that has no parts is zero.
func (x *exchange) takeGuestType() (t reflect.Type, depth int) {
	x.deepen()
	defer func() { x.depth-- }()
	var made composite
	switch kind := guestType(x.UpTo(int(basicGuestType) + len(basicTypes) - 1)); kind {
	case handleGuestType:
		return x.peer.faces.Handle, 0
	case decimalGuestType:
		return x.peer.faces.Decimal, 0
	case mapGuestType:
		made.key, depth = x.takeGuestType()
		wire.Require(depth == 0, "the key of a map has parts")
	case sliceGuestType:
	default:
		return basicTypes[kind-basicGuestType], 0
	}
	made.element, depth = x.takeGuestType()
	if isAdmitted := depth < freeDepth || deepTypes.admit(made, depth); !isAdmitted {
		failOn(x.peer.side.unfit("System.InvalidCastException",
			"the value's type nests too deeply for an any; take it as a Go type of your own"))
	}
	if made.key == nil {
		return reflect.SliceOf(made.element), depth + 1
	}
	return reflect.MapOf(made.key, made.element), depth + 1
}

// A composite is a map, or with no key a slice.
type composite struct{ key, element reflect.Type }

// Go never frees a type. There are few up to freeDepth, and all guests of a process together may make only some that are deeper.
const freeDepth = 2

var deepTypes = typeRation{made: map[composite]bool{}}

type typeRation struct {
	mu   sync.Mutex
	made map[composite]bool
}

func (r *typeRation) admit(t composite, depth int) bool {
	const most, deepest = 4096, 32
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.made) < most && depth < deepest {
		r.made[t] = true
	}
	return r.made[t]
}

// A signature is a Go function type, in the parts that cross.
type signature struct {
	takesContext bool
	params       []reflect.Type
	// result is nil if it has none beside its error.
	result   reflect.Type
	hasError bool
}

func signatureOf(t reflect.Type) (s signature) {
	s.params = slices.Collect(t.Ins())
	s.takesContext = len(s.params) > 0 && s.params[0] == contextType
	if s.takesContext {
		s.params = s.params[1:]
	}
	s.hasError = t.NumOut() > 0 && t.Out(t.NumOut()-1) == errorType
	if t.NumOut() > 1 || t.NumOut() == 1 && !s.hasError {
		s.result = t.Out(0)
	}
	return s
}
