//go:build linux

package isolate

import (
	"fmt"
	"math"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/embed/wire"
)

// A value is written without its type, which the reader knows. Of a struct, only the fields that package convert copies cross.

var timeType = reflect.TypeFor[time.Time]()

func (x *exchange) put(v reflect.Value) {
	x.deepen()
	switch kind := v.Kind(); {
	case v.Type() == timeType:
		x.putTime(v.Interface().(time.Time))
	case kind == reflect.Bool:
		x.PutBool(v.Bool())
	case v.CanInt():
		x.PutInt(v.Int())
	case v.CanUint():
		x.PutUint(v.Uint())
	case v.CanFloat():
		x.PutUint(math.Float64bits(v.Float()))
	case kind == reflect.String:
		x.checkRoom(v.Len())
		x.PutString(v.String())
	case kind == reflect.Array:
		x.PutBool(true) // Every value takes a byte at least.
		x.putElements(v)
	case kind == reflect.Struct:
		x.PutBool(true)
		for _, index := range fieldsOf(v.Type()) {
			x.put(v.FieldByIndex(index))
		}
	case !hasNil(kind) || v.IsNil():
		x.PutBool(false) // No other kind converts.
	default:
		x.PutBool(true)
		x.putReferred(v)
	}
	x.depth--
}

func hasNil(kind reflect.Kind) bool {
	switch kind {
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan:
		return true
	}
	return false
}

func (x *exchange) putReferred(v reflect.Value) {
	switch {
	case isOfNumbers(v.Type()):
		x.checkRoom(len(bytesOf(v)))
		x.PutBytes(bytesOf(v))
	case v.Kind() == reflect.Slice:
		x.PutCount(v.Len())
		x.putElements(v)
	case v.Kind() == reflect.Map:
		x.PutCount(v.Len())
		for key, value := range v.Seq2() {
			x.put(key)
			x.put(value)
		}
	default:
		if isLive := x.peer.side.putLive(x, v); !isLive {
			x.put(v.Elem())
		}
	}
}

func (x *exchange) putElements(v reflect.Value) {
	for i := range v.Len() {
		x.put(v.Index(i))
	}
}

func (x *exchange) putTime(t time.Time) {
	_, offset := t.Zone()
	x.PutInt(t.Unix())
	x.PutUint(uint64(t.Nanosecond()))
	x.PutInt(int64(offset))
}

// take sets a value. It leaves the fields that do not cross as they are.
func (x *exchange) take(v reflect.Value) {
	x.deepen()
	switch kind := v.Kind(); {
	case v.Type() == timeType:
		v.Set(reflect.ValueOf(x.takeTime()))
	case kind == reflect.Bool:
		v.SetBool(x.Bool())
	case v.CanInt():
		n := x.Int()
		wire.Require(!v.OverflowInt(n), "a number does not fit its type")
		v.SetInt(n)
	case v.CanUint():
		n := x.Uint()
		wire.Require(!v.OverflowUint(n), "a number does not fit its type")
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(x.Uint()))
	case kind == reflect.String:
		v.SetString(x.takeText())
	case kind == reflect.Array:
		x.Bool()
		x.takeElements(v)
	case kind == reflect.Struct:
		x.Bool()
		for _, index := range fieldsOf(v.Type()) {
			x.take(v.FieldByIndex(index))
		}
	case !x.Bool():
		v.SetZero()
	default:
		wire.Require(hasNil(kind), "a value is of a kind that cannot cross")
		x.takeReferred(v)
	}
	x.depth--
}

func (x *exchange) takeReferred(v reflect.Value) {
	t := v.Type()
	switch {
	case isOfNumbers(t):
		content := x.Bytes()
		length := len(content) / int(t.Elem().Size())
		x.chargeFor(length, t.Elem())
		v.Set(reflect.MakeSlice(t, length, length))
		copy(bytesOf(v), content)
	case t.Kind() == reflect.Slice:
		length := x.Count()
		x.chargeFor(length, t.Elem())
		v.Set(reflect.MakeSlice(t, length, length))
		x.takeElements(v)
	case t.Kind() == reflect.Map:
		x.takeMap(v)
	default:
		if isLive := x.peer.side.takeLive(x, v); !isLive {
			v.Set(x.newValue(t.Elem()).Addr())
			x.take(v.Elem())
		}
	}
}

func (x *exchange) takeElements(v reflect.Value) {
	for i := range v.Len() {
		x.take(v.Index(i))
	}
}

func (x *exchange) takeMap(v reflect.Value) {
	const leastSlots = 8
	t := v.Type()
	count := x.Count()
	x.chargeFor(max(2*count, leastSlots), t.Key())
	x.chargeFor(max(2*count, leastSlots), t.Elem())
	v.Set(reflect.MakeMapWithSize(t, count))
	key := reflect.New(t.Key()).Elem()
	value := reflect.New(t.Elem()).Elem()
	for range count {
		x.take(key)
		x.take(value)
		wire.Require(key.Comparable(), "a map has a key that cannot be compared")
		v.SetMapIndex(key, value)
	}
}

func (x *exchange) takeText() string {
	text := x.Bytes()
	x.charge(int64(len(text)))
	return string(text)
}

func (x *exchange) takeTime() time.Time {
	const zoneCost, day = 256, 24 * 60 * 60
	seconds := x.Int()
	t := time.Unix(seconds, int64(x.UpTo(int(time.Second-1)))).UTC()
	offset := x.Int()
	if offset == 0 || offset < -day || offset > day {
		return t
	}
	x.charge(zoneCost)
	return t.In(time.FixedZone("", int(offset)))
}

// newValue returns one that has an address of its own, even if it has no size.
func (x *exchange) newValue(t reflect.Type) reflect.Value {
	x.chargeFor(1, t)
	if t.Size() == 0 {
		return reflect.NewAt(t, unsafe.Pointer(new(*byte))).Elem()
	}
	return reflect.New(t).Elem()
}

// putData and takeData are for the protocol's own types.
func putData[T any](x *exchange, data T) { x.put(reflect.ValueOf(data)) }

func takeData[T any](x *exchange) (data T) {
	x.take(reflect.ValueOf(&data).Elem())
	return data
}

// putPlain writes an argument or a result of a wrapper. It reports false if that is of KindAny, and must follow.
func (x *exchange) putPlain(v bridge.Value) bool {
	x.PutUint(uint64(v.Kind()))
	switch v.Kind() {
	case bridge.KindAny:
		return false
	case bridge.KindString:
		x.checkRoom(len(v.Text()))
		x.PutString(v.Text())
	default:
		x.PutUint(v.Bits())
	}
	return true
}

func (x *exchange) takePlain() (v bridge.Value, isPlain bool) {
	kind := bridge.Kind(x.UpTo(int(bridge.KindOmitted)))
	switch kind {
	case bridge.KindAny:
		return v, false
	case bridge.KindString:
		return bridge.String(x.takeText()), true
	}
	return bridge.Number(kind, x.Uint()), true
}

func (x *exchange) deepen() {
	// A value that package convert accepts must pass, and that does not count the outermost levels.
	const margin = 8
	x.checkRoom(0)
	x.depth++
	if x.depth > convert.MaxDepth+margin {
		const message = "the value nests more than %d deep, or contains itself; pass it as a handle"
		failOn(x.peer.side.unfit("System.InvalidCastException", fmt.Sprintf(message, convert.MaxDepth)))
	}
}

func (x *exchange) checkRoom(more int) {
	if int64(len(x.Message)+more) > x.peer.mostBytes {
		failOn(x.peer.side.unfit(outOfMemory, "the value is larger than the runtime's memory limit"))
	}
}

const outOfMemory = "System.OutOfMemoryException"

// charge counts memory that is about to be taken for what the peer has sent.
func (x *exchange) charge(size int64) {
	if fits := x.line.Hold(size); !fits {
		failOn(x.peer.side.unfit(outOfMemory, "the copy for Go would be larger than the runtime's memory limit; take it as a handle"))
	}
}

func (x *exchange) chargeFor(count int, t reflect.Type) {
	size := int64(max(t.Size(), 1))
	x.charge(min(int64(count), math.MaxInt64/size) * size)
}

// isOfNumbers reports whether a type is a slice whose bytes are all there is to it.
func isOfNumbers(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && reflect.Int <= t.Elem().Kind() && t.Elem().Kind() <= reflect.Float64
}

func bytesOf(numbers reflect.Value) []byte {
	return unsafe.Slice((*byte)(numbers.UnsafePointer()), numbers.Len()*int(numbers.Type().Elem().Size()))
}

var knownFields sync.Map // reflect.Type to [][]int

func fieldsOf(t reflect.Type) (indices [][]int) {
	if known, ok := knownFields.Load(t); ok {
		return known.([][]int)
	}
	for _, field := range convert.ExportedFields(t) {
		indices = append(indices, field.Index)
	}
	knownFields.Store(t, indices)
	return indices
}

// isBoxed reports whether an argument, a result or the content of an interface is lent as if through a pointer. Its methods must run
// in the host, and its data may be none of the guest's business.
func (p *peer) isBoxed(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Func, reflect.Chan, reflect.Interface:
		return false
	}
	return t.NumMethod() > 0 && t != timeType && !p.faces.IsHandle(t)
}

// isFlat reports whether the data of such a value goes along unasked.
func isFlat(t reflect.Type) bool {
	return t.Kind() <= reflect.Float64 || t.Kind() == reflect.String || isOfNumbers(t)
}

// mayChange reports whether a call can write to an argument.
func (p *peer) mayChange(arg reflect.Value) bool {
	switch {
	case !arg.IsValid():
		return false
	case arg.Kind() == reflect.Pointer:
		return arg.Type() != p.faces.Handle && !arg.IsNil()
	}
	return isOfNumbers(arg.Type()) && arg.Len() > 0
}

// putChange and takeChange carry the new content of a pointer or a slice.
func (x *exchange) putChange(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Pointer:
		x.put(v.Elem())
	case isOfNumbers(v.Type()):
		x.PutBytes(bytesOf(v))
	default:
		x.putElements(v)
	}
}

func (x *exchange) takeChange(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Pointer:
		x.take(v.Elem())
	case isOfNumbers(v.Type()):
		copy(bytesOf(v), x.Bytes())
	default:
		x.takeElements(v)
	}
}
