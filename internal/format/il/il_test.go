package il_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
)

func TestBuiltCodeDecodes(t *testing.T) {
	var b il.Builder
	top := b.NewLabel()
	end := b.NewLabel()
	token := metadata.TableMethodDef.Token(7)
	b.Mark(top)
	b.Emit(il.Ldarg2, il.LdcI4M1)
	b.EmitInt(il.LdcI4S, -100)
	b.EmitInt(il.Ldloc, 300)
	b.EmitInt(il.LdcI8, 1<<40)
	b.EmitBranch(il.Brtrue, end)
	b.EmitBranch(il.BltUnS, top)
	b.EmitToken(il.Ldftn, token)
	b.Mark(end)
	b.Emit(il.Ret)
	body, err := b.Body()
	if err != nil {
		t.Fatal(err)
	}
	offset := 0
	for _, want := range []struct {
		op      il.Opcode
		operand int64
	}{
		{il.Ldarg, 2}, {il.LdcI4, -1}, {il.LdcI4, -100}, {il.Ldloc, 300}, {il.LdcI8, 1 << 40},
		{il.Brtrue, int64(len(body.Code) - 1)}, {il.BltUn, 0}, {il.Ldftn, int64(token)}, {il.Ret, 0},
	} {
		in, err := il.Decode(body.Code, offset)
		in = in.Expand()
		operand := in.Int()
		if in.Op.Operand().IsBranch() {
			operand = int64(in.Target())
		}
		if err != nil || in.Op != want.op || operand != want.operand {
			t.Fatalf("at %d: got %v %d, %v; want %v %d", offset, in.Op, operand, err, want.op, want.operand)
		}
		offset = in.Next
	}
}

func TestBrokenCodeIsRefused(t *testing.T) {
	for code, want := range map[string]string{
		"":                                     "runs past the end",
		"\x24":                                 "does not exist",
		"\x20\x01\x02":                         "cut off",
		"\x2B\x05\x2A":                         "jumps out of the method",
		"\x45\x02\x00\x00\x00\x00":             "targets of switch are cut off",
		"\x45\x01\x00\x00\x00\x09\x00\x00\x00": "switch jumps out",
	} {
		if _, err := il.Decode([]byte(code), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%x: got %v, want %q", code, err, want)
		}
	}
}

func TestBuilderReportsMistakes(t *testing.T) {
	for want, write := range map[string]func(*il.Builder){
		"does not take this operand": func(b *il.Builder) { b.EmitInt(il.LdcI4S, 128) },
		"never marked":               func(b *il.Builder) { b.EmitBranch(il.Br, b.NewLabel()) },
		"a short branch cannot go": func(b *il.Builder) {
			far := b.NewLabel()
			b.EmitBranch(il.BrS, far)
			b.Emit(make([]il.Opcode, 128)...)
			b.Mark(far)
		},
	} {
		var b il.Builder
		write(&b)
		if _, err := b.Body(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBodySurvivesEncoding(t *testing.T) {
	want := il.Body{Code: make([]byte, 9), MaxStack: 3, InitLocals: true, Locals: metadata.TableStandAloneSig.Token(2)}
	want.Clauses = []il.Clause{
		il.NewClause(il.ClauseCatch, 0, 2, 2, 1, uint32(metadata.TableTypeRef.Token(5))),
		il.NewClause(il.ClauseFilter, 0, 3, 5, 2, 3),
		il.NewClause(il.ClauseFinally, 0, 7, 7, 2, 0),
	}
	got, err := il.ParseBody(want.Encode())
	if err != nil || !reflect.DeepEqual(got, want) || got.CheckClauses() != nil {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
	got.Clauses[2].Handler.End++
	if got.CheckClauses() == nil {
		t.Error("a handler that ends past the code was accepted")
	}
}
