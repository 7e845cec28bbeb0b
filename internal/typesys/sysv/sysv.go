// Package sysv says where C passes each argument and the result, by the System V convention for x86-64.
//
// It works on types whose managed form is the native one. Package interop converts all others to those.
package sysv

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// How many registers of each kind carry arguments, and how many one value may take.
const (
	IntegerParams = 6
	FloatParams   = 8
	MostWords     = 2
)

// StackAlignment is that of the stack pointer at a call.
const StackAlignment = 16

// A Register is known by its place among those of its kind that carry arguments, or results.
type Register struct {
	IsFloat bool
	Index   int
}

// A Place is where a value is passed.
type Place struct {
	// Registers has one for each word. If it is empty the value lies in memory, which for an argument is on the stack at Offset.
	Registers []Register
	Offset    mem.Offset
}

// A Call has the places for a signature.
type Call struct {
	Params []Place
	Result Place
	// ReturnsInMemory says that the first integer register carries the address for the result, which is also returned.
	ReturnsInMemory bool
	StackSize       mem.Size
}

// registers counts those that are taken.
type registers struct{ integers, floats int }

// take returns one for each word, or nil if they do not all fit.
func (r *registers) take(isFloat []bool) (taken []Register) {
	after := *r
	for _, is := range isFloat {
		count := &after.integers
		if is {
			count = &after.floats
		}
		taken = append(taken, Register{is, *count})
		*count++
	}
	if after.integers > IntegerParams || after.floats > FloatParams {
		return nil
	}
	*r = after
	return taken
}

// Of places the arguments and the result of a signature.
func Of(sig *types.Signature) Call {
	var call Call
	var params, results registers
	if sig.Return.Kind() != types.Void {
		call.Result.Registers = results.take(Classify(sig.Return))
		call.ReturnsInMemory = call.Result.Registers == nil
	}
	if call.ReturnsInMemory {
		params.integers++
	}
	for _, param := range sig.Params {
		place := Place{Registers: params.take(Classify(param))}
		if place.Registers == nil {
			place.Offset = mem.Offset(call.StackSize)
			call.StackSize += mem.AlignUp(param.Size(), mem.WordSize)
		}
		call.Params = append(call.Params, place)
	}
	return call
}

// Classify says of each word of a value whether it goes in a float register. It returns nil for one that is passed in memory.
func Classify(t *types.Type) (isFloat []bool) {
	if t.Size() > mem.Words(MostWords) {
		return nil
	}
	var w words
	w.add(t, 0)
	if w.needsMemory || w == (words{}) {
		return nil
	}
	for i := range mem.AlignUp(t.Size(), mem.WordSize).Words() {
		// A word of nothing but padding goes with the other.
		if !w.hasInteger[i] && !w.hasFloat[i] {
			i = MostWords - 1 - i
		}
		isFloat = append(isFloat, !w.hasInteger[i])
	}
	return isFloat
}

// words notes what the words of a small value hold.
type words struct {
	hasInteger, hasFloat [MostWords]bool
	needsMemory          bool
}

func (w *words) add(t *types.Type, offset mem.Offset) {
	switch kind := t.Underlying().Kind(); {
	case kind != types.ValueType:
		w.addScalar(kind, t.Size(), offset)
	case isVector(t):
		w.needsMemory = true // As on .NET.
	default:
		w.addFields(t, offset)
	}
}

func (w *words) addScalar(kind types.Kind, size mem.Size, offset mem.Offset) {
	switch word := offset / mem.WordSize; {
	case mem.Size(offset)%size != 0:
		w.needsMemory = true
	case kind == types.Float32 || kind == types.Float64:
		w.hasFloat[word] = true
	default:
		w.hasInteger[word] = true
	}
}

func (w *words) addFields(t *types.Type, start mem.Offset) {
	fields := instanceFields(t)
	// An inline array or a fixed buffer declares only its first element.
	if len(fields) == 1 && fields[0].Offset() == 0 && t.Size()%fields[0].Type().Size() == 0 {
		for offset := mem.Size(0); offset < t.Size(); offset += fields[0].Type().Size() {
			w.add(fields[0].Type(), start+mem.Offset(offset))
		}
		return
	}
	for _, f := range fields {
		w.add(f.Type(), start+f.Offset())
	}
}

func instanceFields(t *types.Type) []*types.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields()), (*types.Field).IsStatic)
}

func isVector(t *types.Type) bool {
	return t.Assembly().IsCoreLib() && (t.Namespace() == "System.Runtime.Intrinsics" || t.Is(contract.Vector))
}

// DisablesMarshalling reports whether an assembly passes a bool and a char as they are, and nothing that would need converting.
func DisablesMarshalling(a *types.Assembly) bool {
	const namespace, name = "System.Runtime.CompilerServices", "DisableRuntimeMarshallingAttribute"
	_, is := a.Module().FindAttribute(metadata.AssemblyToken, namespace, name)
	return is
}

// IsPlain reports whether the code of an assembly surely passes all that a signature has as it is. It is false in doubtful cases.
func IsPlain(home *types.Assembly, sig *types.Signature) bool {
	isConverted := func(t *types.Type) bool { return !isPlain(home, t) }
	return !sig.HasThis() && !isConverted(sig.Return) && !slices.ContainsFunc(sig.Params, isConverted)
}

func isPlain(home *types.Assembly, t *types.Type) bool {
	switch kind := t.Underlying().Kind(); kind {
	case types.Boolean, types.Char:
		return DisablesMarshalling(home)
	case types.ValueType:
		isSpecial := isVector(t) || t.IsNullable() || t.Is(contract.Int128) || t.Is(contract.UInt128) || t.Is(contract.Decimal)
		isConverted := func(f *types.Field) bool { return !isPlain(home, f.Type()) }
		return !isSpecial && !t.Layout().Auto && !t.ContainsReferences() && !slices.ContainsFunc(instanceFields(t), isConverted)
	default:
		return kind == types.Void || kind == types.Pointer || kind == types.FunctionPointer || kind.IsPrimitive()
	}
}
