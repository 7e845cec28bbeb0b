//go:build linux

package bridge

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/embed/convert"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Go function gets copies, so that nothing which it keeps can outlive the runtime. What it changes is copied back.

// A slot is a parameter in a frame.
type slot struct {
	lookup.Param
	managed *types.Type
	offset  mem.Offset
}

// A receiver makes one argument of a Go function. It may return what is left to do after the call.
type receiver func(t *vm.Thread, frame mem.Addr) (g reflect.Value, finish func())

// receiverFor takes the slots from its own on.
func receiverFor(find convert.Find, p convert.Pair, slots []slot) (receiver, error) {
	own := slots[0]
	kind := p.Go.Kind()
	pointee := convert.PointeeOf(p.Managed)
	switch {
	case p.Managed.Kind() == types.ByRef:
		return receiveReference(find, p, own)
	case p.Managed.Is(contract.StringBuilder) && p.IsNative && (kind == reflect.Slice || p.Go == reflect.TypeFor[*string]()):
		return receiveBuilder(p, own)
	case pointee != nil && p.IsNative && (kind == reflect.Pointer || kind == reflect.Slice):
		return receivePointer(find, p, slots)
	case kind == reflect.Slice && (p.Managed.Kind() == types.Vector || convert.IsSpan(p.Managed)):
		return receiveElements(find, p, own)
	}
	conversion, err := find(p)
	if err != nil {
		return nil, err
	}
	var back *convert.Conversion
	if kind == reflect.Pointer && p.IsNative && p.Managed.Kind() == types.Class && !conversion.IsHandle && !own.IsIn() {
		// Not all classes are records, and the others are not copied back.
		back, _ = find(convert.Pair{Go: p.Go, Managed: p.Managed, Direction: convert.IntoObject, IsNative: true})
	}
	isCounted := p.IsNative && convert.IsSafeHandle(p.Managed) && !conversion.IsHandle
	return func(t *vm.Thread, frame mem.Addr) (g reflect.Value, finish func()) {
		g = reflect.New(p.Go).Elem()
		at := frame.Add(own.offset)
		conversion.Run(t, g, at, 0)
		switch {
		case isCounted:
			finish = useHandle(t, t.Objects.Load(at))
		case back != nil && !g.IsNil():
			finish = func() { back.Run(t, g, at, 0) }
		}
		return g, finish
	}, nil
}

// useHandle keeps a SafeHandle open, and throws if it is closed.
func useHandle(t *vm.Thread, handle vm.Object) (release func()) {
	t.CallCore(contract.SafeHandleDangerousAddRef, handle.Word(), t.Stack.Scratch(1).Word())
	return func() { t.CallCore(contract.SafeHandleDangerousRelease, handle.Word()) }
}

func opposite(p convert.Pair) convert.Pair {
	p.Direction = convert.ToManaged
	return p
}

func receiveReference(find convert.Find, p convert.Pair, own slot) (_ receiver, err error) {
	isPointer := p.Go.Kind() == reflect.Pointer
	p.Managed = p.Managed.Elem()
	if isPointer {
		p.Go = p.Go.Elem()
	} else if !own.IsIn() {
		return nil, fmt.Errorf(".NET expects a %s back through it, so it needs a pointer, not Go's %v", lookup.Spell(p.Managed), p.Go)
	}
	var in, back *convert.Conversion
	if !own.IsOut() {
		in, err = find(p)
	}
	if !own.IsIn() && err == nil {
		back, err = find(opposite(p))
	}
	return func(t *vm.Thread, frame mem.Addr) (g reflect.Value, finish func()) {
		g = reflect.New(p.Go)
		at := frame.Add(own.offset).LoadAddr()
		if in != nil {
			in.Run(t, g.Elem(), at, 0)
		}
		if !isPointer {
			return g.Elem(), nil
		}
		if back != nil {
			finish = func() { back.Run(t, g.Elem(), at, 0) }
		}
		return g, finish
	}, err
}

// A buffer is elements that a Go function may change.
type buffer struct {
	in, back convert.Block
	size     mem.Size
	// isWritten is false for what cannot or must not be copied back.
	isWritten, isPlain bool
}

func findBuffer(find convert.Find, element convert.Pair, own slot) (b buffer, err error) {
	b.in, err = convert.FindBlock(find, element)
	if err != nil {
		return b, err
	}
	b.back, err = convert.FindBlock(find, opposite(element))
	b.size = element.Managed.Size()
	b.isPlain = !element.Managed.ContainsReferences()
	// As on .NET, what is more than bytes comes back only if the parameter says Out. Text in C's form never does.
	isText := convert.PointeeOf(element.Managed) != nil && element.Go.Kind() == reflect.String
	b.isWritten = err == nil && !own.IsIn() && (b.isPlain && !isText || own.Flags.Has(metadata.ParamOut))
	return b, nil
}

// fill fills a Go slice. Only bytes that have changed are written back, since the memory may be constant.
func (b buffer) fill(t *vm.Thread, g reflect.Value, start mem.Addr) (finish func()) {
	b.in.Run(t, g, start, convert.ToGo, 0)
	if !b.isWritten {
		return nil
	}
	if !b.isPlain {
		return func() { b.back.Run(t, g, start, convert.ToManaged, 0) }
	}
	return func() {
		own := start.Bytes(mem.Size(g.Len()) * b.size)
		changed := t.Memory.Malloc(mem.Len(own))
		defer t.Memory.Free(changed)
		mem.Put(changed, own)
		b.back.Run(t, g, changed, convert.ToManaged, 0)
		if !bytes.Equal(own, changed.Bytes(mem.Len(own))) {
			copy(own, changed.Bytes(mem.Len(own)))
		}
	}
}

func receiveElements(find convert.Find, p convert.Pair, own slot) (receiver, error) {
	b, err := findBuffer(find, p.With(p.Go.Elem(), convert.ElementOf(p.Managed)), own)
	b.isWritten = b.isWritten && !p.Managed.Is(contract.ReadOnlySpan)
	return func(t *vm.Thread, frame mem.Addr) (reflect.Value, func()) {
		var span convert.Span
		if at := frame.Add(own.offset); convert.IsSpan(p.Managed) {
			span = mem.Load[convert.Span](at)
		} else if at.LoadAddr() == 0 {
			return reflect.Zero(p.Go), nil
		} else {
			span = convert.SpanOf(t.Objects.Load(at))
		}
		g := reflect.MakeSlice(p.Go, int(span.Length), int(span.Length))
		return g, b.fill(t, g, span.Start)
	}, err
}

// receivePointer gives a Go pointer one element, and a slice as many as the next parameter says.
func receivePointer(find convert.Find, p convert.Pair, slots []slot) (receiver, error) {
	element := p.With(p.Go.Elem(), convert.PointeeOf(p.Managed))
	if element.Managed.Kind() == types.Void {
		element.Managed = convert.NumberFor(p.Managed.Universe(), element.Go)
		if element.Managed == nil {
			return nil, fmt.Errorf("it does not say what it points at, so Go's %v must be of numbers", p.Go)
		}
	}
	isSlice := p.Go.Kind() == reflect.Slice
	if isSlice && (len(slots) < 2 || convert.IntegerOf(slots[1].managed).Size == 0) {
		return nil, errors.New("a pointer has no length, so to become a slice it must be followed by an integer that gives it")
	}
	if !isSlice && element.Go.Kind() == reflect.String && convert.PointeeOf(element.Managed) != nil {
		return receiveText(find, p.Go, element, slots[0])
	}
	b, err := findBuffer(find, element, slots[0])
	return func(t *vm.Thread, frame mem.Addr) (reflect.Value, func()) {
		start := frame.Add(slots[0].offset).LoadAddr()
		length := uint64(1)
		if start == 0 {
			return reflect.Zero(p.Go), nil
		}
		if isSlice {
			length = convert.IntegerOf(slots[1].managed).Load(frame.Add(slots[1].offset))
		}
		// The runtime has no more memory than its limit, so a wrong length cannot exhaust Go's.
		if length > uint64(t.Runtime.Heap.Stats().Limit/max(b.size, 1)) {
			const message = "%s is %d, which cannot be the length of %s."
			panic(vm.Failf(contract.ArgumentOutOfRangeException, message, slots[1].Name, int64(length), slots[0].Name))
		}
		g := reflect.MakeSlice(reflect.SliceOf(element.Go), int(length), int(length))
		finish := b.fill(t, g, start)
		if isSlice {
			return g.Convert(p.Go), finish
		}
		return g.Index(0).Addr().Convert(p.Go), finish
	}, err
}

// receiveText gives the C string that a pointer leads to, which is how LibraryImport passes a ref or out string. The
// text that it replaces is not freed, since nothing says who owns that.
func receiveText(find convert.Find, pointer reflect.Type, text convert.Pair, own slot) (receiver, error) {
	in, err := find(text)
	if err != nil {
		return nil, err
	}
	back, err := find(opposite(text))
	return func(t *vm.Thread, frame mem.Addr) (reflect.Value, func()) {
		g := reflect.New(text.Go)
		at := frame.Add(own.offset).LoadAddr()
		if at == 0 {
			return reflect.Zero(pointer), nil
		}
		in.Run(t, g.Elem(), at, 0)
		before := g.Elem().String()
		return g.Convert(pointer), func() {
			if !own.IsIn() && (at.LoadAddr() == 0 || g.Elem().String() != before) {
				back.Run(t, g.Elem(), at, 0)
			}
		}
	}, err
}

// receiveBuilder gives a StringBuilder's text, or a C buffer of its capacity and a terminator.
func receiveBuilder(p convert.Pair, own slot) (receiver, error) {
	if unit := p.Go.Elem().Kind(); p.Go.Kind() == reflect.Slice && unit != reflect.Uint8 && unit != reflect.Uint16 {
		return nil, fmt.Errorf("a StringBuilder becomes *string, []byte or []uint16, not Go's %v", p.Go)
	}
	return func(t *vm.Thread, frame mem.Addr) (g reflect.Value, finish func()) {
		builder := t.Objects.Load(frame.Add(own.offset))
		if builder == 0 {
			return reflect.Zero(p.Go), nil
		}
		text := vm.Object(t.CallCore(contract.StringBuilderToString, builder.Word())).Text()
		room := int(int32(t.CallCore(contract.StringBuilderGetCapacity, builder.Word())))
		read := func() string { return text }
		switch p.Go.Elem().Kind() {
		case reflect.Uint8:
			units := terminated([]byte(text), room)
			g = reflect.ValueOf(units)
			read = func() string { return string(beforeZero(units)) }
		case reflect.Uint16:
			units := terminated(utf16.Encode([]rune(text)), room)
			g = reflect.ValueOf(units)
			read = func() string { return vm.TextOf(beforeZero(units)) }
		default:
			g = reflect.ValueOf(&text)
		}
		return g.Convert(p.Go), func() {
			t.CallCore(contract.StringBuilderClear, builder.Word())
			t.CallCore(contract.StringBuilderAppend, builder.Word(), t.Objects.NewString(read()).Word())
		}
	}, nil
}

func terminated[T byte | uint16](text []T, room int) []T {
	return append(text, make([]T, max(room-len(text), 0)+1)...)
}

func beforeZero[T byte | uint16](text []T) []T { return text[:slices.Index(append(text, 0), 0)] }
