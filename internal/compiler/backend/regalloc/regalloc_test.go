package regalloc_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/compiler/backend/regalloc"
	"github.com/vitro/vitro/internal/compiler/ir"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random function")
	count     = flag.Uint64("functions", 1500, "how many random functions to allocate")
)

type (
	reg       uint8
	allocator = regalloc.Allocator[reg]
	interval  = regalloc.Interval[reg]
)

// machine has so few registers that most functions run out of them.
var machine = regalloc.Machine[reg]{
	Integers: regalloc.Class[reg]{CallerSaved: []reg{0, 1, 2}, CalleeSaved: []reg{3, 4}},
	Floats:   regalloc.Class[reg]{CallerSaved: []reg{5, 6}},
	Count:    7,
}

func classOf(t ir.Type) regalloc.Class[reg] {
	if t.IsInteger() {
		return machine.Integers
	}
	return machine.Floats
}

// allocate asks hint for the register, if any, that each value would like.
func allocate(a *allocator, f *ir.Func, optimize bool, hint func(*ir.Value) (reg, bool)) {
	a.Begin(f, machine, optimize)
	for _, b := range f.Blocks {
		a.AddBlock(b)
		for _, v := range b.Values {
			a.Add(v, v.Args, isCall(v))
			if r, ok := hint(v); ok {
				a.Hint(v, r)
			}
		}
	}
	a.Allocate()
	frameSize := int32(0)
	a.AssignSlots(func(size int32) int32 {
		frameSize += size
		return -frameSize
	})
}

// A simulator runs allocated code as a back end would, and knows nothing of liveness. Each definition writes a new number,
// and each use must find the number that its value was last given.
type simulator struct {
	a      *allocator
	regs   [7]int
	frame  map[int32]int // by the offset of each word
	latest map[*ir.Value]int
	clock  int
}

func (s *simulator) store(iv *interval, content int) {
	for offset := int32(0); offset < int32(iv.Type().Size()); offset += 8 {
		s.frame[iv.Slot+offset] = content
	}
}

// load gives 0 if part of the slot has been overwritten.
func (s *simulator) load(iv *interval) int {
	for offset := int32(0); offset < int32(iv.Type().Size()); offset += 8 {
		if s.frame[iv.Slot+offset] != s.frame[iv.Slot] {
			return 0
		}
	}
	return s.frame[iv.Slot]
}

func (s *simulator) define(v *ir.Value) error {
	s.clock++
	s.latest[v] = s.clock
	iv := s.a.IntervalOf(v)
	class := classOf(v.Type)
	switch {
	case !iv.HasReg && (!iv.NeedsSlot || iv.Slot == 0):
		return fmt.Errorf("value %d has no place", v.ID)
	case iv.HasReg && !slices.Contains(slices.Concat(class.CallerSaved, class.CalleeSaved), iv.Reg):
		return fmt.Errorf("value %d is in register %d, of the wrong class", v.ID, iv.Reg)
	case iv.HasReg && !s.a.IsUsed(iv.Reg):
		return fmt.Errorf("register %d is used, but is not said to be", iv.Reg)
	case iv.HasReg:
		s.regs[iv.Reg] = s.clock
	}
	if !iv.HasReg || iv.IsStoredOnce {
		s.store(iv, s.clock)
	}
	return nil
}

func (s *simulator) use(v *ir.Value) error {
	if v.Block == nil {
		return nil
	}
	iv := s.a.IntervalOf(v)
	found := s.load(iv)
	if iv.HasReg {
		found = s.regs[iv.Reg]
	}
	if found != s.latest[v] {
		return fmt.Errorf("value %d was overwritten in %+v", v.ID, *iv)
	}
	return nil
}

// step reads some operands, makes a call if that is not nil, and writes some results.
func (s *simulator) step(operands []*ir.Value, call *ir.Value, results []*ir.Value) error {
	for _, operand := range operands {
		if err := s.use(operand); err != nil {
			return err
		}
	}
	var saved []*interval
	if call != nil {
		saved = s.a.SavedAround(call)
		for _, iv := range saved {
			if !iv.IsStoredOnce {
				s.store(iv, s.regs[iv.Reg])
			}
		}
		for _, r := range slices.Concat(machine.Integers.CallerSaved, machine.Floats.CallerSaved) {
			s.regs[r] = 0
		}
	}
	for _, result := range results {
		if err := s.define(result); err != nil {
			return err
		}
	}
	for _, iv := range saved {
		s.regs[iv.Reg] = s.load(iv)
	}
	return nil
}

func (s *simulator) runBlock(b, from *ir.Block) error {
	var incoming []*ir.Value
	for _, v := range b.Arrivals() {
		if v.Op == ir.OpPhi {
			incoming = append(incoming, v.Args[b.PredIndex(from)])
		}
	}
	err := s.step(incoming, nil, b.Arrivals())
	for rest := b.Values[len(b.Arrivals()):]; len(rest) > 0 && err == nil; {
		v := rest[0]
		end := 1
		for end < len(rest) && rest[end].Op == ir.OpResult {
			end++
		}
		results := rest[:end]
		if v.Type == ir.Void {
			results = results[1:]
		}
		var call *ir.Value
		if isCall(v) {
			call = v
		}
		err = s.step(v.Args, call, results)
		rest = rest[end:]
	}
	return err
}

// simulate follows one random path.
func simulate(a *allocator, f *ir.Func, random *rand.Rand) error {
	const mostBlocks = 60
	s := simulator{a: a, frame: map[int32]int{}, latest: map[*ir.Value]int{}}
	var from *ir.Block
	b := f.Entry()
	for range mostBlocks {
		if err := s.runBlock(b, from); err != nil || len(b.Succs) == 0 {
			return err
		}
		from = b
		b = b.Succs[random.IntN(len(b.Succs))]
	}
	return nil
}

func TestRandomFunctionsKeepTheirValues(t *testing.T) {
	const paths = 6
	var a allocator // One serves them all, as in the compiler.
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*count; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		f := generate(random)
		allocate(&a, f, seed%4 != 0, func(v *ir.Value) (reg, bool) {
			choices := classOf(v.Type).CallerSaved
			return choices[random.IntN(len(choices))], v.Type != ir.Void && random.IntN(4) == 0
		})
		for range paths {
			if err := simulate(&a, f, random); err != nil {
				t.Fatalf("with -seed=%d -functions=1: %v", seed, err)
			}
		}
		for iv := range a.Intervals {
			seen[fmt.Sprint("register:", iv.HasReg, " slot:", iv.NeedsSlot, " once:", iv.IsStoredOnce)]++
		}
	}
	if len(seen) != 4 && *count >= 100 {
		t.Errorf("values should be in registers, spilled, saved around calls and stored once, but were %v", seen)
	}
}

func TestLoopCounterSharesItsHintedRegister(t *testing.T) {
	f, err := ir.Parse(`func "f" (i32)i32
b0:
  v0 = param.i32
  jump b1
b1:
  v1 = phi.i32 b0=v0 b2=v2
  v2 = add.i32 v1 1
  if v2 b2 b3
b2:
  jump b1
b3:
  return v2
`)
	if err != nil {
		t.Fatal(err)
	}
	var a allocator
	allocate(&a, f, true, func(v *ir.Value) (reg, bool) { return 2, v.Op == ir.OpParam })
	for _, v := range f.Blocks[1].Values[:2] {
		if iv := a.IntervalOf(v); !iv.HasReg || iv.Reg != 2 || iv.NeedsSlot {
			t.Errorf("%v is in %+v, want register 2 alone", v.Op, *iv)
		}
	}
}
