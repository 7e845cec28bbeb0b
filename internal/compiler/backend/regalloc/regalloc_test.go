package regalloc_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/ir"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random function")
	count     = flag.Uint64("functions", 1500, "how many random functions to allocate")
)

func (c *compiler) allocateRandom(seed uint64) *mir.Func {
	random := rand.New(rand.NewPCG(seed, 0))
	return c.allocate(generate(random), seed%4 != 0, random)
}

func TestRandomFunctionsKeepTheirValues(t *testing.T) {
	var c compiler
	for seed := *firstSeed; seed < *firstSeed+*count; seed++ {
		f := c.allocateRandom(seed)
		if err := c.allocator.Verify(); err != nil {
			t.Fatalf("with -seed=%d -functions=1: %v, in\n%v", seed, err, f)
		}
	}
}

func isMove(in *mir.Instr) bool { return in.Op == mir.Move }

func TestVerifierMissesNoReload(t *testing.T) {
	var c compiler
	tried := 0
	for seed := range uint64(100) {
		for _, b := range c.allocateRandom(seed).Blocks {
			whole := b.Instrs
			for i, in := range whole[:len(whole)-1] {
				// What is loaded right before a call cannot be in its register from an earlier time.
				isReload := isMove(in) && in.Operands[1].Reg == mir.NoReg && whole[i+1].Traits.Has(mir.Calls)
				if !isReload || i == 0 || !whole[i-1].Traits.Has(mir.Calls) {
					continue
				}
				tried++
				b.Instrs = slices.Delete(slices.Clone(whole), i, i+1)
				if c.allocator.Verify() == nil {
					t.Fatalf("with seed %d, b%d passes without its instruction %d", seed, b.Index, i)
				}
			}
			b.Instrs = whole
		}
	}
	if tried == 0 {
		t.Error("no function had a reload to leave out")
	}
}

// movesPerCall allocates a function, and returns how often its moves run.
func movesPerCall(t *testing.T, text string) (total float32, _ *mir.Func) {
	t.Helper()
	source, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var c compiler
	f := c.allocate(source, true, nil)
	if err := c.allocator.Verify(); err != nil {
		t.Fatalf("%v, in\n%v", err, f)
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			if isMove(in) {
				total += b.Weight
			}
		}
	}
	return total, f
}

// Each loop turns a thousand times, so a single move in it shows.
func TestHotLoopsHaveNoMoves(t *testing.T) {
	for name, text := range map[string]string{
		"a counter that changes on one path": `func "f" (i32)i32
b0:
  v0 = param.i32
  jump b1
b1:
  v1 = phi.i32 b0=v0 b3=v3
  if v1 #500000 b2 b3
b2:
  v2 = add.i32 v1 1
  jump b3
b3:
  v3 = phi.i32 b1=v1 b2=v2
  if v3 #999000 b1 b4
b4:
  return v3
`,
		"a call on a rare path": `func "f" (f64,f64)f64
b0:
  v0 = param.f64
  v1 = param.f64 #1
  jump b1
b1:
  v2 = phi.f64 b0=v0 b3=v3
  if v2 #1000 b2 b3
b2:
  call sig=()
  jump b3
b3:
  v3 = add.f64 v2 v1
  if v3 #999000 b1 b4
b4:
  return v3
`,
		"more values around the loop than there are registers": `func "f" (f64,f64)f64
b0:
  v0 = param.f64
  v1 = param.f64 #1
  v2 = add.f64 v0 v1
  v3 = add.f64 v2 v1
  v4 = add.f64 v3 v1
  call sig=()
  jump b1
b1:
  v5 = phi.f64 b0=v0 b1=v8
  v6 = add.f64 v5 v1
  v7 = add.f64 v6 v5
  v8 = add.f64 v7 v6
  if v8 #999000 b1 b2
b2:
  v9 = add.f64 v2 v3
  v10 = add.f64 v9 v4
  return v10
`,
		"a counter that lives through a call": `func "f" (i32)i32
b0:
  v0 = param.i32
  jump b1
b1:
  v1 = phi.i32 b0=v0 b1=v2
  call sig=()
  v2 = add.i32 v1 1
  if v2 #999000 b1 b2
b2:
  return v2
`,
	} {
		if moves, f := movesPerCall(t, text); moves > 20 {
			t.Errorf("with %s, %v moves run in\n%v", name, moves, f)
		}
	}
}
