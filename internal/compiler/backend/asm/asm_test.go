package asm

import (
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/base/mem"

	"golang.org/x/arch/x86/x86asm"

	"github.com/vitro/vitro/internal/compiler/ir"
)

// decode returns the one instruction that write emits.
func decode(t *testing.T, write func(a *Assembler)) x86asm.Inst {
	t.Helper()
	var a Assembler
	a.Reset()
	write(&a)
	in, err := x86asm.Decode(a.Finish(), 64)
	if err != nil || in.Len != len(a.Bytes()) {
		t.Fatalf("% x is not one instruction: %v, %v", a.Bytes(), in, err)
	}
	return in
}

func TestInstructions(t *testing.T) {
	for want, write := range map[string]func(*Assembler){
		"mov r9d, ecx":                     func(a *Assembler) { a.Mov(Dword, R9, RCX.Operand()) },
		"mov eax, 0x1":                     func(a *Assembler) { a.MovImm(RAX, 1) },
		"mov r8, -0x1":                     func(a *Assembler) { a.MovImm(R8, -1) },
		"mov rdx, 0x100000000":             func(a *Assembler) { a.MovImm(RDX, 1<<32) },
		"mov byte ptr [rax], sil":          func(a *Assembler) { a.Save(ir.U8, At(RAX, 0), RSI) },
		"mov word ptr [rbx+0x2], 0x7":      func(a *Assembler) { a.StoreImm(ir.I16, At(RBX, 2), 7) },
		"movsx edi, word ptr [r12]":        func(a *Assembler) { a.Load(ir.I16, RDI, At(R12, 0)) },
		"movzx eax, dil":                   func(a *Assembler) { a.Load(ir.U8, RAX, RDI.Operand()) },
		"movsd xmm15, qword ptr [rbp-0x8]": func(a *Assembler) { a.Load(ir.F64, XMM15, At(RBP, -8)) },
		"sub rsp, 0x7f":                    func(a *Assembler) { a.ALUImm(Sub, Qword, RSP.Operand(), 127) },
		"sub rsp, 0x80":                    func(a *Assembler) { a.ALUImm(Sub, Qword, RSP.Operand(), 128) },
		"xor r10, r11":                     func(a *Assembler) { a.ALU(Xor, Qword, R10, R11.Operand()) },
		"sar r14d, 0x3":                    func(a *Assembler) { a.ShiftImm(Sar, Dword, R14, 3) },
		"idiv rsi":                         func(a *Assembler) { a.Unary(Idiv, Qword, RSI.Operand()) },
		"cmovl rax, r15":                   func(a *Assembler) { a.Cmov(Less, Qword, RAX, R15.Operand()) },
		"bswap r13":                        func(a *Assembler) { a.Bswap(Qword, R13) },
		"push r12":                         func(a *Assembler) { a.Push(R12) },
		"call qword ptr [r15+0x40]":        func(a *Assembler) { a.CallAt(At(R15, 64)) },
	} {
		if got := x86asm.IntelSyntax(decode(t, write), 0, nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// RSP, RBP, R12 and R13 each need a special form as a base.
func TestEveryAddress(t *testing.T) {
	for base := RAX; base <= R15; base++ {
		for index := RAX; index <= R15; index++ {
			for i, disp := range []int{0, 1, -128, 127, 128, -129, 1 << 30} {
				address := Indexed(base, index, uint8(i%4), disp)
				want := x86asm.Mem{Base: x86asm.RAX + x86asm.Reg(base), Index: x86asm.RAX + x86asm.Reg(index), Scale: 1 << (i % 4)}
				if index == RSP {
					address = At(base, mem.Offset(disp))
					want.Index, want.Scale = 0, 0
				}
				in := decode(t, func(a *Assembler) { a.Lea(index, address) })
				got := in.Args[1].(x86asm.Mem)
				isSame := got.Base == want.Base && got.Index == want.Index && (got.Index == 0 || got.Scale == want.Scale)
				if !isSame || int32(got.Disp) != int32(disp) || in.Args[0] != x86asm.RAX+x86asm.Reg(index) {
					t.Errorf("got %v, want %v with displacement %d", in, want, disp)
				}
			}
		}
	}
}

func TestJumpsReachTheirLabels(t *testing.T) {
	for _, gap := range []int{0, 123, 124, 125, 126, 127, 128, 1000} {
		for _, condition := range []Condition{Always, Equal} {
			var a Assembler
			a.Reset()
			ahead := a.NewLabel()
			a.Jump(condition, ahead)
			behind := a.LabelHere()
			a.Emit(make([]byte, gap)...)
			a.Bind(ahead)
			a.Jump(condition, behind)
			bytes := a.Finish()
			for start, target := range map[int]Label{0: ahead, int(a.OffsetOf(ahead)): behind} {
				in, err := x86asm.Decode(bytes[start:], 64)
				if err != nil || start+in.Len+int(in.Args[0].(x86asm.Rel)) != int(a.OffsetOf(target)) {
					t.Errorf("over %d bytes, the jump at %d is %v, %v", gap, start, in, err)
				}
				if isNear := target == ahead && gap <= 127 || gap <= 126; isNear != (in.Len == 2) {
					t.Errorf("over %d bytes, the jump at %d has %d", gap, start, in.Len)
				}
			}
		}
	}
}

// Each jump reaches only while the next is short, and the last does not reach at all.
func TestJumpsPushEachOtherOutOfReach(t *testing.T) {
	const count = 100
	var a Assembler
	a.Reset()
	var starts, targets []Label
	for i := range count {
		starts = append(starts, a.LabelHere())
		targets = append(targets, a.Skip(Equal))
		if i > 0 {
			a.Bind(targets[i-1])
		}
		a.Emit(make([]byte, 125)...)
	}
	a.Emit(make([]byte, 125)...)
	a.Bind(targets[count-1])
	bytes := a.Finish()
	for i, start := range starts {
		in, err := x86asm.Decode(bytes[a.OffsetOf(start):], 64)
		if err != nil || int(a.OffsetOf(start))+in.Len+int(in.Args[0].(x86asm.Rel)) != int(a.OffsetOf(targets[i])) {
			t.Fatalf("jump %d is %v, %v", i, in, err)
		}
	}
}

func TestLoopsAreAlignedOnlyToSaveALine(t *testing.T) {
	for before, want := range map[int]int{10: 10, 24: 24, 25: LineSize, 63: LineSize} {
		var a Assembler
		a.Reset()
		a.Emit(make([]byte, before)...)
		end := a.NewLabel()
		a.AlignLoop(end)
		start := a.LabelHere()
		a.Emit(make([]byte, 38)...)
		a.Jump(Less, start)
		a.Bind(end)
		a.Finish()
		if got := int(a.OffsetOf(start)); got != want {
			t.Errorf("after %d bytes, a loop of 40 starts at %d, want %d", before, got, want)
		}
	}
}

// The linker adds the addend to the distance from the field, and the processor counts from the end of the instruction.
func TestRelocationAllowsForTheImmediate(t *testing.T) {
	var a Assembler
	a.Reset()
	a.ALUImm(Cmp, Dword, a.Symbol(ir.Symbol{Kind: ir.SymCounter}).Plus(12), 1000)
	reloc := a.Relocs()[0]
	if got := int(reloc.Addend) + len(a.Bytes()) - int(reloc.At); got != 12 {
		t.Errorf("the operand lies %d bytes past its symbol, want 12", got)
	}
}

func TestTableAgreesWithTheDecoder(t *testing.T) {
	// The table has names of its own for some forms. The decoder has only one name for these pairs.
	ownNames := strings.NewReplacer("vmaskload", "vmaskmov", "vmaskstore", "vmaskmov")
	for name, e := range encodings() {
		if e.SetsFlags {
			continue
		}
		op := e.Op
		if strings.HasPrefix(name, "vperm") && !strings.HasPrefix(name, "vpermil") {
			op |= Length256
		}
		rm := XMM0.Operand()
		if strings.Contains(e.Roles, "a") {
			rm = At(RAX, 0)
		}
		in := decode(t, func(a *Assembler) {
			if e.HasImmediate || strings.HasSuffix(e.Roles, "x") {
				a.VEXImm(0, op, e.W, e.Extension, XMM0, rm)
			} else {
				a.VEX(op, e.W, e.Extension, XMM0, rm, 0)
			}
		})
		got := strings.ToLower(in.Op.String())
		if want := ownNames.Replace(name); got != want && got+"i" != want {
			t.Errorf("%s decodes as %s", name, got)
		}
	}
}
