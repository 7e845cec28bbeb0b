package asm

import (
	"encoding/binary"

	"github.com/vitro/vitro/internal/compiler/code"
)

// The size of a jump depends on its distance, and that of padding on its address. So each is a gap of one byte until all code has been
// emitted. Finish starts with every jump short, and lengthens those that do not reach until all do.

// A Label is a place in the code. Zero is none.
type Label int32

// Operand returns the memory at a label.
func (l Label) Operand() Operand { return Operand{kind: atLabel, ref: int32(l)} }

// A spot is an offset before Finish, and how many gaps lie before it.
type spot struct{ at, gaps int32 }

type gapKind uint8

const (
	shortJump gapKind = iota
	longJump
	padding     // up to a boundary
	loopPadding // before a loop that ends at the target
)

type gap struct {
	at        int32
	kind      gapKind
	condition Condition
	boundary  uint8
	target    Label
	size      int32
	// growth is how many bytes this gap and the earlier ones add. jumpGrowth counts only the jumps.
	growth, jumpGrowth int32
}

// A fixup asks for four bytes to be a label's distance from another, or else from themselves, plus an addend.
type fixup struct {
	spot
	target, from Label
	addend       int32
}

func (a *Assembler) spotHere() spot { return spot{a.Here(), int32(len(a.gaps))} }

// NewLabel returns a label that is not yet bound.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, spot{})
	return Label(len(a.labels) - 1)
}

// Bind puts a label at the next byte.
func (a *Assembler) Bind(l Label) { a.labels[l] = a.spotHere() }

// LabelHere returns a label that is bound to the next byte.
func (a *Assembler) LabelHere() Label {
	a.labels = append(a.labels, a.spotHere())
	return Label(len(a.labels) - 1)
}

func (a *Assembler) emitGap(g gap) {
	g.at = a.Here()
	a.gaps = append(a.gaps, g)
	a.bytes = append(a.bytes, 0)
}

// Jump jumps to a label if a condition holds.
func (a *Assembler) Jump(c Condition, target Label) { a.emitGap(gap{condition: c, target: target}) }

// Skip jumps, if a condition holds, to where Land is called with its result.
func (a *Assembler) Skip(c Condition) Label {
	target := a.NewLabel()
	a.Jump(c, target)
	return target
}

// Land ends a Skip.
func (a *Assembler) Land(skip Label) { a.Bind(skip) }

// Align pads with no-ops up to a boundary.
func (a *Assembler) Align(boundary uint8) { a.emitGap(gap{kind: padding, boundary: boundary}) }

// AlignLoop pads with no-ops if the code from here to a label then lies in fewer of the lines that the processor fetches.
func (a *Assembler) AlignLoop(end Label) { a.emitGap(gap{kind: loopPadding, target: end}) }

func (a *Assembler) emitFixup(f fixup) {
	f.spot = a.spotHere()
	a.fixups = append(a.fixups, f)
	a.Emit32(0)
}

// EmitDistance emits four bytes that say how far one label lies beyond another.
func (a *Assembler) EmitDistance(from, to Label) { a.emitFixup(fixup{target: to, from: from}) }

// CallLabel calls a label.
func (a *Assembler) CallLabel(target Label) {
	a.Emit(0xE8)
	a.emitFixup(fixup{target: target, addend: -4})
}

// Finish returns the code, in memory of its own. All labels must be bound. It moves the relocations to their final offsets.
func (a *Assembler) Finish() []byte {
	// Each round can push a few more jumps out of reach. Code that needs many gets some room to spare.
	const exactRounds, slackPerRound = 6, 16
	for round := int32(0); ; round++ {
		a.measureGaps()
		if hasGrown := a.lengthenJumps(max(round-exactRounds, 0) * slackPerRound); !hasGrown {
			break
		}
	}
	final := make([]byte, 0, a.finalOffset(a.spotHere()))
	copied := int32(0)
	for i := range a.gaps {
		g := &a.gaps[i]
		final = a.fillGap(append(final, a.bytes[copied:g.at]...), g)
		copied = g.at + 1
	}
	final = append(final, a.bytes[copied:]...)
	for _, f := range a.fixups {
		at := a.finalOffset(f.spot)
		from := at
		if f.from != 0 {
			from = int32(a.OffsetOf(f.from))
		}
		binary.LittleEndian.PutUint32(final[at:], uint32(int32(a.OffsetOf(f.target))-from+f.addend))
	}
	mover := a.Mover()
	for i := 0; i < len(a.relocs) && !a.IsShareable; i++ {
		a.relocs[i].At = mover.Moved(a.relocs[i].At)
	}
	return final
}

func (a *Assembler) finalOffset(s spot) int32 {
	if s.gaps == 0 {
		return s.at
	}
	return s.at + a.gaps[s.gaps-1].growth
}

// OffsetOf returns where a label lies after Finish.
func (a *Assembler) OffsetOf(l Label) code.Offset { return code.Offset(a.finalOffset(a.labels[l])) }

// A Mover finds where results of Here lie after Finish. It must be asked in ascending order.
type Mover struct {
	gaps   []gap
	growth int32
}

// Mover returns one that starts at the first byte.
func (a *Assembler) Mover() Mover { return Mover{gaps: a.gaps} }

// Moved returns the final offset.
func (m *Mover) Moved(at code.Offset) code.Offset {
	for len(m.gaps) > 0 && m.gaps[0].at < int32(at) {
		m.growth, m.gaps = m.gaps[0].growth, m.gaps[1:]
	}
	return at + code.Offset(m.growth)
}

func (a *Assembler) measureGaps() {
	var growth int32
	for i := range a.gaps {
		g := &a.gaps[i]
		switch {
		case g.kind == shortJump:
			g.size = 2
		case g.kind > longJump:
			g.size = 0
		case g.condition == Always:
			g.size = 5
		default:
			g.size = 6
		}
		growth += g.size - 1
		g.jumpGrowth = growth
	}
	var padded int32
	for i := range a.gaps {
		g := &a.gaps[i]
		start := g.at + 1 + g.jumpGrowth + padded
		switch g.kind {
		case padding:
			g.size = -start & int32(g.boundary-1)
			padded += g.size
		case loopPadding:
			end := a.labels[g.target]
			g.size = paddingBeforeLoop(start, end.at+a.gaps[end.gaps-1].jumpGrowth-(g.at+1+g.jumpGrowth))
			padded += g.size
		}
		g.growth = g.jumpGrowth + padded
	}
}

// LineSize is how many bytes of code the processor fetches at once. Code that aligns its loops must start at a multiple of it.
const LineSize = 64

func paddingBeforeLoop(start, size int32) int32 {
	const longest = 4 * LineSize
	offset := start % LineSize
	if size > longest || (offset+size-1)/LineSize == (size-1)/LineSize {
		return 0
	}
	return LineSize - offset
}

// lengthenJumps reports whether any short jump did not reach. If one does not, so are those that only just do lengthened.
func (a *Assembler) lengthenJumps(slack int32) (hasGrown bool) {
	for _, margin := range [...]int32{0, slack} {
		for i := range a.gaps {
			g := &a.gaps[i]
			if g.kind != shortJump {
				continue
			}
			if distance := int32(a.OffsetOf(g.target)) - (g.at + 1 + g.growth); distance > 127-margin || distance < margin-128 {
				g.kind, hasGrown = longJump, true
			}
		}
		if !hasGrown || slack == 0 {
			break
		}
	}
	return hasGrown
}

var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
	"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00", "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x66\x0F\x1F\x84\x00\x00\x00\x00\x00", "\x66\x66\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func (a *Assembler) fillGap(final []byte, g *gap) []byte {
	if g.kind > longJump {
		for left := int(g.size); left > 0; left -= min(left, len(nops)-1) {
			final = append(final, nops[min(left, len(nops)-1)]...)
		}
		return final
	}
	distance := int32(a.OffsetOf(g.target)) - int32(len(final)) - g.size
	switch {
	case g.kind == shortJump && g.condition == Always:
		return append(final, 0xEB, byte(distance))
	case g.kind == shortJump:
		return append(final, 0x70|byte(g.condition), byte(distance))
	case g.condition == Always:
		final = append(final, 0xE9)
	default:
		final = append(final, 0x0F, 0x80|byte(g.condition))
	}
	return binary.LittleEndian.AppendUint32(final, uint32(distance))
}
