package importer

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/importer/irgen"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/typesys/sysv"
)

// C passes a small value a word at a time, where managed code passes a scalar at a time. Scalars that share a word are packed with
// shifts: going through memory would stall a processor that has to load one word from two stores.

const bitsInByte = 8

// wordsPlace returns a new place in the frame, of whole words.
func (c *caller) wordsPlace(size mem.Size) irgen.Place {
	return irgen.Place{Base: c.b.F.NewLocal(mem.AlignUp(size, mem.WordSize), mem.WordSize).Addr}
}

func isInScalars(s *irgen.Shape) bool {
	isVector := func(part irgen.Part) bool { return part.Mem.Widened().IsVector() }
	return !s.InMemory && !slices.ContainsFunc(s.Parts, isVector)
}

func wordOf(part irgen.Part) int { return int(part.Offset / mem.WordSize) }

// isAlone reports whether a scalar is at the start of a word that holds no other.
func isAlone(s *irgen.Shape, part irgen.Part) bool {
	sharesWord := func(other irgen.Part) bool { return other != part && wordOf(other) == wordOf(part) }
	return part.Offset%mem.WordSize == 0 && !slices.ContainsFunc(s.Parts, sharesWord)
}

// wordType returns the type that a register has, given which word of a value it holds. A short integer is taken as the whole word,
// since C does not clear the rest.
func wordType(s *irgen.Shape, index int, r sysv.Register) ir.Type {
	for _, part := range s.Parts {
		fillsRegister := r.IsFloat && part.Mem.IsFloat() || !r.IsFloat && part.Mem.IsWord()
		if wordOf(part) == index && fillsRegister && isAlone(s, part) {
			return part.Mem
		}
	}
	if r.IsFloat {
		return ir.F64
	}
	return ir.I64
}

// toRegisters returns what goes in each of a value's registers.
func (c *caller) toRegisters(s *irgen.Shape, value irgen.Item, registers []sysv.Register) (words []*ir.Value) {
	value = c.mem.Coerce(value, s, true)
	if isInScalars(s) {
		for i, r := range registers {
			words = append(words, c.pack(s, value, i, r))
		}
		return words
	}
	whole := c.wordsPlace(s.Size)
	c.mem.Store(s, whole, value)
	for i, r := range registers {
		words = append(words, c.b.LoadScalar(wordType(s, i, r), whole.Plus(mem.WordOffset(i))))
	}
	return words
}

// pack returns one word of a value that is held as scalars.
func (c *caller) pack(s *irgen.Shape, value irgen.Item, index int, r sysv.Register) *ir.Value {
	word := c.b.Word(0)
	for i, part := range s.Parts {
		if wordOf(part) != index {
			continue
		}
		scalar := value.Parts[i]
		if isAlone(s, part) && part.Mem.IsFloat() == r.IsFloat {
			return scalar
		}
		shift := c.b.Int32(int(part.Offset%mem.WordSize) * bitsInByte)
		word = c.b.Op(ir.OpOr, ir.I64, word, c.b.Op(ir.OpShl, ir.I64, c.bitsOf(scalar, part.Mem), shift))
	}
	if r.IsFloat {
		return c.b.Op(ir.OpBitcast, ir.F64, word)
	}
	return word
}

// bitsOf returns a scalar as the low bits of a word, whose others are zeros.
func (c *caller) bitsOf(scalar *ir.Value, t ir.Type) *ir.Value {
	switch t {
	case ir.F32:
		return c.b.Widen(c.b.Op(ir.OpBitcast, ir.I32, scalar), true)
	case ir.F64:
		return c.b.Op(ir.OpBitcast, ir.I64, scalar)
	case ir.I8, ir.U8:
		return c.b.Extend(ir.I64, ir.U8, scalar)
	case ir.I16, ir.U16:
		return c.b.Extend(ir.I64, ir.U16, scalar)
	}
	return c.b.Widen(scalar, true)
}

// fromRegisters puts a value together from words of the types that wordType gives.
func (c *caller) fromRegisters(s *irgen.Shape, words []*ir.Value) irgen.Item {
	whole := c.wordsPlace(s.Size)
	if !isInScalars(s) {
		for i, word := range words {
			c.b.StoreScalar(word.Type, whole.Plus(mem.WordOffset(i)), word)
		}
		return c.mem.View(s, whole)
	}
	for _, part := range s.Parts {
		c.b.StoreScalar(part.Mem, whole.Plus(part.Offset), c.unpack(s, words[wordOf(part)], part))
	}
	return c.mem.View(s, whole)
}

// unpack returns one scalar of a word, for a store to cut.
func (c *caller) unpack(s *irgen.Shape, word *ir.Value, part irgen.Part) *ir.Value {
	if word.Type == part.Mem && isAlone(s, part) {
		return word
	}
	if word.Type.IsFloat() {
		word = c.b.Op(ir.OpBitcast, ir.I64, word)
	}
	bits := c.b.Flagged(ir.OpShr, ir.I64, ir.Unsigned, word, c.b.Int32(int(part.Offset%mem.WordSize)*bitsInByte))
	switch part.Mem {
	case ir.F32:
		return c.b.Op(ir.OpBitcast, ir.F32, c.b.Narrow(bits))
	case ir.F64:
		return c.b.Op(ir.OpBitcast, ir.F64, bits)
	}
	return c.b.Convert(bits, part.Mem, false)
}
