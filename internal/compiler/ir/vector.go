package ir

import (
	"encoding/binary"
	"slices"
	"strings"
)

// vectorBits is the bytes of a vector constant that is not zero.
type vectorBits string

func (b vectorBits) String() string { return string(b) }

// VectorConst returns a constant that starts with some bytes, and goes on with zeros.
func (f *Func) VectorConst(t Type, bytes []byte) *Value {
	v := f.NewValue(OpConst, t)
	whole := make([]byte, t.Size())
	copy(whole, bytes)
	for _, b := range whole {
		if b != 0 {
			v.Int, v.Sym.Entity = 1, vectorBits(whole)
			break
		}
	}
	return v
}

// Bytes returns a constant as it lies in memory.
func (v *Value) Bytes() []byte {
	if !v.Type.IsVector() {
		return binary.LittleEndian.AppendUint64(nil, uint64(v.Int))[:v.Type.Size()]
	}
	if known, ok := v.Sym.Entity.(vectorBits); ok {
		return []byte(known)
	}
	return make([]byte, v.Type.Size())
}

// ConstAt returns the constant that a location of some type holds, if it starts with these bytes.
func (f *Func) ConstAt(mem Type, bytes []byte) *Value {
	if mem.Widened().IsVector() {
		return f.VectorConst(mem.Widened(), bytes[:mem.Size()])
	}
	var word [8]byte
	copy(word[:], bytes[:mem.Size()])
	return f.Const(mem.Widened(), Extended(int64(binary.LittleEndian.Uint64(word[:])), mem))
}

// LaneTypes lists what the lanes of a vector may be. An operation that minds their sign has the flag Unsigned.
var LaneTypes = [...]Type{I8, I16, I32, I64, F32, F64}

// IntegerLane returns the type of an integer lane of some size.
func IntegerLane(size int) Type { return [...]Type{1: I8, 2: I16, 4: I32, 8: I64}[size] }

// LaneConst returns a vector constant whose lanes, of some size, hold the low bits of what a function gives.
func (f *Func) LaneConst(t Type, size int, lane func(index int) int64) *Value {
	bytes := make([]byte, 0, t.Size()+8)
	for index := range t.Size() / size {
		bytes = binary.LittleEndian.AppendUint64(bytes, uint64(lane(index)))[:(index+1)*size]
	}
	return f.VectorConst(t, bytes)
}

// ConstLane returns one lane of a vector constant, as a signed integer.
func (v *Value) ConstLane(size, index int) int64 {
	known, ok := v.Sym.Entity.(vectorBits)
	if !ok {
		return 0
	}
	var word [8]byte
	copy(word[:], known[index*size:][:size])
	return Extended(int64(binary.LittleEndian.Uint64(word[:])), IntegerLane(size))
}

// NewOnLanes returns an operation on lanes that is in no block.
func (f *Func) NewOnLanes(op Op, t, lane Type, flags Flags, args ...*Value) *Value {
	v := f.NewValue(op, t, args...)
	v.Mem, v.Flags = lane, flags
	return v
}

// IsMask reports whether each byte of a vector is known to have all bits set or none.
func (v *Value) IsMask() bool { return v.isMask(4) }

func (v *Value) isMask(depth int) bool {
	switch v.Op {
	case OpVecCompare:
		return true
	case OpConst:
		return !slices.ContainsFunc(v.Bytes(), func(b byte) bool { return b != 0 && b != 0xFF })
	case OpVecWiden:
		return !v.Mem.IsFloat() && depth > 0 && v.Args[0].isMask(depth-1)
	case OpVecNarrow:
		return !v.Mem.IsFloat() && depth > 0 && v.Args[0].isMask(depth-1) && v.Args[1].isMask(depth-1)
	case OpLane:
		return v.Args[0].isMask(depth)
	case OpVecAnd, OpVecOr, OpVecXor, OpVecAndNot:
		return depth > 0 && v.Args[0].isMask(depth-1) && v.Args[1].isMask(depth-1)
	}
	return false
}

func (v *Value) isAllOnes() bool {
	known, ok := v.Sym.Entity.(vectorBits)
	return v.Op == OpConst && ok && strings.Count(string(known), "\xff") == len(known)
}

// NewLane returns an OpLane that is in no block.
func (f *Func) NewLane(vector *Value, mem Type, offset int) *Value {
	v := f.NewValue(OpLane, mem.Widened(), vector)
	v.Mem, v.Int = mem, int64(offset)
	return v
}

// NewWithLane returns an OpWithLane that is in no block.
func (f *Func) NewWithLane(vector *Value, mem Type, offset int, part *Value) *Value {
	v := f.NewValue(OpWithLane, vector.Type, vector, part)
	v.Mem, v.Int = mem, int64(offset)
	return v
}

func (f *Func) foldVector(v *Value) *Value {
	a := v.Args[0]
	size := v.Mem.Size()
	switch {
	case v.Op == OpLane:
		return f.foldLane(v)
	case a.Op != OpConst:
	case v.Op == OpSplat:
		var bytes []byte
		for len(bytes) < v.Type.Size() {
			bytes = append(bytes, a.Bytes()[:size]...)
		}
		return f.VectorConst(v.Type, bytes)
	case v.Args[1].Op == OpConst:
		bytes := a.Bytes()
		copy(bytes[v.Int:], v.Args[1].Bytes()[:size])
		return f.VectorConst(v.Type, bytes)
	}
	return nil
}

func (f *Func) foldLane(v *Value) *Value {
	a := v.Args[0]
	end := v.Int + int64(v.Mem.Size())
	switch {
	case a.Op == OpConst:
		return f.ConstAt(v.Mem, a.Bytes()[v.Int:])
	case v.Int == 0 && v.Type == a.Type:
		return a
	case a.Op != OpWithLane:
	case a.Int == v.Int && a.Mem == v.Mem && !v.Mem.IsSmall():
		return a.Args[1].Resolved()
	case end <= a.Int || a.Int+int64(a.Mem.Size()) <= v.Int:
		v.Args[0] = a.Args[0].Resolved()
		return f.foldLane(v)
	}
	return nil
}
