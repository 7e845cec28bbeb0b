package dynamic

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/corelib/qcall"
	"github.com/vitro/vitro/internal/classlib/corelib/reflection"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A resolver asks a managed Resolver for all that a dynamic method's IL means, so that compiling it needs no managed code.
type resolver struct {
	thread   *vm.Thread
	object   vm.Object
	assembly *types.Assembly
	tokens   *types.Tokens
}

func (r resolver) ask(question contract.Method, args ...mem.Word) vm.Object {
	return vm.Object(r.thread.CallVirtual(r.thread.Types.CoreMethod(question), r.object, args...))
}

func (r resolver) body() *types.Body {
	numbers := r.thread.Stack.Scratch(3 * 4)
	code := r.ask(contract.ResolverGetCodeInfo, numbers.Word(), mem.Word(numbers+4), mem.Word(numbers+8))
	maxStack := mem.Load[int32](numbers)
	initLocals := mem.Load[qcall.Bool](numbers + 4)
	clauseCount := mem.Load[int32](numbers + 8)
	body := &types.Body{Scope: r.tokens}
	body.Body = il.Body{Code: slices.Clone(vm.Elements[byte](code)), MaxStack: int(maxStack), InitLocals: initLocals != 0}
	if locals := vm.Elements[byte](r.ask(contract.ResolverGetLocalsSignature)); len(locals) > 0 {
		body.Variables = r.assembly.Variables(locals, byHandle(r.thread.Handles))
	}
	body.Clauses = r.clauses(int(clauseCount))
	for _, clause := range body.Clauses {
		if clause.Kind == il.ClauseCatch {
			r.resolve(il.OperandType, clause.Class)
		}
	}
	// The importer reports whatever is wrong with the code.
	for in, err := il.Decode(body.Code, 0); err == nil; in, err = il.Decode(body.Code, in.Next) {
		if in.Op.Operand().IsToken() {
			r.resolve(in.Op.Operand(), in.Token())
		}
	}
	return body
}

func (r resolver) clauses(count int) (all []il.Clause) {
	if raw := vm.Elements[byte](r.ask(contract.ResolverGetRawEHInfo)); len(raw) > 0 {
		all, err := il.ParseClauses(raw)
		if err != nil {
			panic(vm.Fail(contract.InvalidProgramException))
		}
		return all
	}
	info := mem.Ptr[[6]uint32](r.thread.Stack.Scratch(6 * 4))
	for i := range count {
		r.ask(contract.ResolverGetEHInfo, mem.Word(i), mem.Word(info))
		n := info.Get()
		all = append(all, il.NewClause(il.ClauseKind(n[0]), n[1], n[2], n[3], n[4], n[5]))
	}
	return all
}

func (r resolver) resolve(kind il.OperandKind, t metadata.Token) {
	switch kind {
	case il.OperandString:
		if text := r.ask(contract.ResolverGetStringLiteral, mem.Word(t)); text != 0 {
			r.tokens.Literals[t] = types.Literal(text.At(abi.StringCharsOffset).Bytes(mem.Size(2 * text.Len())))
		}
	case il.OperandSignature:
		if blob := r.ask(contract.ResolverResolveSignature, mem.Word(t), 0); blob != 0 {
			r.tokens.Signatures[t] = r.assembly.ParseSignature(vm.Elements[byte](blob), byHandle(r.thread.Handles))
		}
	default:
		r.tokens.Members[t] = r.member(t)
	}
}

func (r resolver) member(t metadata.Token) types.Member {
	handles := r.thread.Stack.Scratch(3 * mem.WordSize)
	r.ask(contract.ResolverResolveToken, mem.Word(t), handles.Word(), mem.Word(handles+8), mem.Word(handles+16))
	class := r.thread.Handles.TypeFor(mem.Load[vm.TypeHandle](handles))
	method := mem.Load[vm.MethodHandle](handles + 8)
	field := mem.Load[vm.FieldHandle](handles + 16)
	switch {
	case method != 0:
		return reflection.AsMemberOf(r.thread.Handles.MethodFor(method), class)
	case field != 0:
		return r.thread.Handles.FieldFor(field)
	case class == nil:
		panic(vm.Fail(contract.InvalidProgramException))
	}
	return class
}
