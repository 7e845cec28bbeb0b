package interp_test

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/compiler/backend/bytecode"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine/interp"
)

// run compiles a function of one word that names no symbol, and runs it.
func run(t *testing.T, text string, argument int64) int64 {
	t.Helper()
	f, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	object := new(bytecode.Compiler).Compile(f, nil)
	// The code lies at the start of this memory, and the stack at its end.
	memory, err := unix.Mmap(-1, 0, 1<<16, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(memory) //nolint:errcheck // It was mapped just above.
	copy(memory, object.Bytes)
	start := mem.Addr(uintptr(unsafe.Pointer(&memory[0])))
	context := abi.Context{SP: start.After(mem.Len(memory))}
	return int64(interp.Machine{}.Run(&context, start, mem.Word(argument), 0, nil))
}

func TestFunctions(t *testing.T) {
	const fibonacci = `func "phis that read each other" (i64)i64
b0:
  v0 = param.i64
  jump b1
b1:
  v1 = phi.i64 b0=1:i64 b1=v4
  v2 = phi.i64 b0=0:i64 b1=v1
  v3 = phi.i64 b0=v0 b1=v5
  v4 = add.i64 v1 v2
  v5 = add.i64 v3 -1:i64
  v6 = compare.i32 gt v5 0:i64
  if v6 b1 b2
b2:
  return v1
`
	const narrow = `func "32 bits wrap, and divide as unsigned" (i64)i64
b0:
  v0 = param.i64
  v1 = truncate.i32 v0
  v2 = add.i32 v1 1
  v3 = div.i32 v2 2 unsigned
  v4 = extend.i64 v3 mem=i32
  return v4
`
	const memory = `func "a byte of a local, by a switch" (i64)i64
  local l0 size=8
b0:
  v0 = param.i64
  store &l0 -2:i64 mem=i64
  v1 = truncate.i32 v0
  switch v1 b1 b2 cases=0,1
b1:
  v2 = load.i32 &l0 mem=u8
  v3 = extend.i64 v2 mem=i32
  return v3
b2:
  v4 = load.i32 &l0 mem=i8
  v5 = extend.i64 v4 mem=i32
  return v5
`
	for _, c := range []struct {
		text           string
		argument, want int64
	}{
		{fibonacci, 1, 1}, {fibonacci, 50, 12586269025},
		{narrow, 9, 5}, {narrow, 1<<31 - 1, 1 << 30}, {narrow, -1, 0},
		{memory, 0, 254}, {memory, 1, -2}, {memory, 2, 254}, {memory, -1, 254},
	} {
		if got := run(t, c.text, c.argument); got != c.want {
			t.Errorf("given %d, got %d, want %d, from\n%s", c.argument, got, c.want, c.text)
		}
	}
}
