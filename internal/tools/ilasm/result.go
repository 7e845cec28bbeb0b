package ilasm

import (
	"strings"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
)

// suffixTypes gives the result of the opcodes that end in a type, such as conv.u2 and ldelem.r8.
var suffixTypes = map[string]metadata.ElementType{
	"i1": metadata.ElementI4, "u1": metadata.ElementI4, "i2": metadata.ElementI4, "u2": metadata.ElementI4,
	"i4": metadata.ElementI4, "u4": metadata.ElementI4, "i8": metadata.ElementI8, "u8": metadata.ElementI8,
	"i": metadata.ElementI, "u": metadata.ElementI, "r4": metadata.ElementR4, "r8": metadata.ElementR8, "r": metadata.ElementR8,
}

var handleTypes = map[string]string{"": "Type", "field ": "Field", "method ": "Method"}

// result returns what an instruction other than a call pushes, given its first two operands.
func (t *tracer) result(in il.Instruction, first, second value) value {
	switch in.Op {
	case il.Ldarg, il.Ldarga:
		return t.variable(t.arguments, in, in.Op == il.Ldarga)
	case il.Ldloc, il.Ldloca:
		return t.variable(t.code.locals, in, in.Op == il.Ldloca)
	case il.Ldfld, il.Ldsfld:
		return t.types.valueOf(t.fieldType(in.Token()))
	case il.Ldflda, il.Ldsflda:
		return t.types.valueOf(addressOf(t.fieldType(in.Token())))
	case il.Ldobj, il.Ldelem, il.UnboxAny:
		return t.types.valueOf(t.types.typeOf(in.Token()))
	case il.Ldelema, il.Unbox, il.Refanyval:
		return t.types.valueOf(addressOf(t.types.typeOf(in.Token())))
	case il.Castclass, il.Isinst, il.Box:
		return t.referenceTo(in.Token())
	case il.Newarr:
		return t.types.valueOf(&metadata.TypeSig{Element: metadata.ElementSZArray, Inner: t.types.typeOf(in.Token())})
	case il.LdindRef, il.LdelemRef:
		if first.is(metadata.ElementByRef) || first.is(metadata.ElementPtr) || first.is(metadata.ElementSZArray) {
			return t.types.valueOf(first.sig.Inner)
		}
		return primitive(metadata.ElementObject)
	case il.Ldnull:
		return nullValue
	case il.Ldstr:
		return primitive(metadata.ElementString)
	case il.Mkrefany:
		return primitive(metadata.ElementTypedByRef)
	case il.Ceq, il.Cgt, il.CgtUn, il.Clt, il.CltUn, il.Sizeof:
		return primitive(metadata.ElementI4)
	case il.Ldlen, il.Ldftn, il.Ldvirtftn, il.Localloc:
		return primitive(metadata.ElementI)
	case il.Ldtoken:
		return handle(handleTypes[t.types.speller.memberKind(in.Token())])
	case il.Refanytype:
		return handle("Type")
	case il.Arglist:
		return handle("Argument")
	case il.Neg, il.Not, il.Ckfinite, il.Shl, il.Shr, il.ShrUn:
		return arithmetic(in.Op, first, first)
	}
	name := strings.TrimSuffix(in.Op.String(), ".un")
	if element, ok := suffixTypes[name[strings.LastIndexByte(name, '.')+1:]]; ok {
		return primitive(element)
	}
	return arithmetic(in.Op, first, second)
}

func handle(kind string) value { return value{text: "valuetype System.Runtime" + kind + "Handle"} }

var numbersWidestFirst = [...]metadata.ElementType{
	metadata.ElementR8, metadata.ElementR4, metadata.ElementI8, metadata.ElementI, metadata.ElementI4,
}

// arithmetic follows the tables of ECMA-335 III.1.5.
func arithmetic(op il.Opcode, a, b value) value {
	either := func(element metadata.ElementType) bool { return a.is(element) || b.is(element) }
	switch {
	case a.is(metadata.ElementByRef) && b.is(metadata.ElementByRef) && (op == il.Sub || op == il.SubOvfUn):
		return primitive(metadata.ElementI)
	case a.is(metadata.ElementByRef):
		return a
	case b.is(metadata.ElementByRef):
		return b
	case either(metadata.ElementPtr), either(metadata.ElementFnPtr):
		return primitive(metadata.ElementI)
	}
	for _, widest := range numbersWidestFirst {
		if either(widest) {
			return primitive(widest)
		}
	}
	return a // An enum, whose width may be known only to another assembly.
}

func (t *tracer) variable(types []metadata.TypeSig, in il.Instruction, wantsAddress bool) value {
	if int(in.Int()) >= len(types) {
		return unknownValue
	}
	if wantsAddress {
		return t.types.valueOf(addressOf(&types[in.Int()]))
	}
	return t.types.valueOf(&types[in.Int()])
}

func (t *tracer) fieldType(token metadata.Token) *metadata.TypeSig {
	field := t.types.speller.reference(token)
	return t.types.instantiate(new(must(metadata.ParseFieldSig(field.signature))), field)
}

// referenceTo returns the type of a reference to an instance, which for a value type is a box.
func (t *tracer) referenceTo(token metadata.Token) value {
	sig := t.types.typeOf(token)
	if isReference(sig) || sig.Element == elementNamed {
		return t.types.valueOf(sig)
	}
	return value{primitive(metadata.ElementObject).sig, "boxed " + t.types.slotText(sig)}
}
