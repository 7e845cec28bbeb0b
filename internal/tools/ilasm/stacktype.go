package ilasm

import (
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/format/metadata"
)

// slotTypes finds the types of stack slots from a module's signatures.
type slotTypes struct {
	module  *metadata.Module
	speller *speller
	// typeKinds says of each TypeRef whether it is a class or a value type. It is filled when first needed.
	typeKinds map[metadata.Token]metadata.ElementType
}

var primitiveValues = sync.OnceValue(func() (values [len(primitives)]value) {
	for element, names := range primitives {
		values[element] = value{&metadata.TypeSig{Element: metadata.ElementType(element)}, names.keyword}
	}
	return values
})

func primitive(element metadata.ElementType) value { return primitiveValues()[element] }

// valueOf returns what a type becomes on the stack, where integers are widened and have no sign.
func (st *slotTypes) valueOf(sig *metadata.TypeSig) value {
	sig = bare(sig)
	switch sig.Element {
	case metadata.ElementBoolean, metadata.ElementChar, metadata.ElementI1, metadata.ElementU1,
		metadata.ElementI2, metadata.ElementU2, metadata.ElementI4, metadata.ElementU4:
		return primitive(metadata.ElementI4)
	case metadata.ElementU8:
		return primitive(metadata.ElementI8)
	case metadata.ElementU:
		return primitive(metadata.ElementI)
	}
	return value{sig, st.slotText(sig)}
}

// slotText cuts a huge type short, as every line repeats it for as long as it is on the stack.
func (st *slotTypes) slotText(sig *metadata.TypeSig) string {
	text := st.speller.typeText(sig, brief)
	if len(text) > maxSlotText {
		return strings.ToValidUTF8(text[:maxSlotText], "") + "..."
	}
	return text
}

func bare(sig *metadata.TypeSig) *metadata.TypeSig {
	for sig.IsModifier() || sig.Element == metadata.ElementPinned {
		sig = sig.Inner
	}
	return sig
}

func addressOf(sig *metadata.TypeSig) *metadata.TypeSig {
	return &metadata.TypeSig{Element: metadata.ElementByRef, Inner: bare(sig)}
}

func isReference(sig *metadata.TypeSig) bool {
	switch sig.Element {
	case metadata.ElementGenericInst:
		return sig.Inner.Element == metadata.ElementClass
	case metadata.ElementClass, metadata.ElementString, metadata.ElementObject, metadata.ElementSZArray, metadata.ElementArray:
		return true
	}
	return false
}

func (st *slotTypes) argumentTypes(method metadata.Token) []metadata.TypeSig {
	sig := must(metadata.ParseMethodSig(st.module.MethodDef(method).Signature))
	if !hasImplicitThis(&sig) {
		return sig.Params
	}
	owner := st.module.Owner(method)
	this := st.typeOf(owner)
	if count := st.module.GenericParams(owner).Len(); count > 0 {
		this = &metadata.TypeSig{Element: metadata.ElementGenericInst, Inner: this}
		for i := range count {
			this.Args = append(this.Args, metadata.TypeSig{Element: metadata.ElementVar, Index: i})
		}
	}
	if !isReference(this) {
		this = addressOf(this)
	}
	return append([]metadata.TypeSig{*this}, sig.Params...)
}

// typeOf returns a type token as a signature would give it.
func (st *slotTypes) typeOf(token metadata.Token) *metadata.TypeSig {
	if token.Table() == metadata.TableTypeSpec {
		return new(must(metadata.ParseTypeSpec(st.module.TypeSpec(token))))
	}
	namespace, name := st.module.TypeName(token)
	if namespace == "System" && name != "" {
		for element, names := range primitives {
			if names.name == name {
				return primitive(metadata.ElementType(element)).sig
			}
		}
	}
	if token.Table() != metadata.TableTypeDef {
		return &metadata.TypeSig{Element: st.referencedKind(token), Token: token}
	}
	if base := st.module.TypeDef(token).Extends; !base.IsNil() && (namespace != "System" || name != "Enum") {
		if namespace, name := st.module.TypeName(base); namespace == "System" && (name == "ValueType" || name == "Enum") {
			return &metadata.TypeSig{Element: metadata.ElementValueType, Token: token}
		}
	}
	return &metadata.TypeSig{Element: metadata.ElementClass, Token: token}
}

// referencedKind tells whether a TypeRef is a class or a value type. Only a signature that mentions it says so.
func (st *slotTypes) referencedKind(typeRef metadata.Token) metadata.ElementType {
	if st.typeKinds == nil {
		st.typeKinds = map[metadata.Token]metadata.ElementType{}
		tables := [...]metadata.Table{metadata.TableStandAloneSig, metadata.TableMemberRef, metadata.TableField, metadata.TableMethodDef}
		for _, table := range tables {
			for token := range st.module.Rows(table).All() {
				_ = try(func() { st.noteKinds(st.mentionedTypes(token)...) }) // A broken signature merely tells nothing.
			}
		}
	}
	return st.typeKinds[typeRef]
}

func (st *slotTypes) mentionedTypes(token metadata.Token) []metadata.TypeSig {
	if token.Table() == metadata.TableStandAloneSig {
		return must(metadata.ParseLocalsSig(st.module.StandAloneSig(token)))
	}
	blob := st.speller.reference(token).signature
	if metadata.IsFieldSig(blob) {
		return []metadata.TypeSig{must(metadata.ParseFieldSig(blob))}
	}
	sig := must(metadata.ParseMethodSig(blob))
	return append(sig.Params, sig.Result)
}

func (st *slotTypes) noteKinds(sigs ...metadata.TypeSig) {
	for _, sig := range sigs {
		if sig.Element == metadata.ElementClass || sig.Element == metadata.ElementValueType {
			st.typeKinds[sig.Token] = sig.Element
		} else if sig.Inner != nil {
			st.noteKinds(*sig.Inner)
			st.noteKinds(sig.Args...)
		}
	}
}

// instantiate gives a type in a member's signature the generic arguments with which the member is referred to.
func (st *slotTypes) instantiate(sig *metadata.TypeSig, member reference) *metadata.TypeSig {
	var typeArgs []metadata.TypeSig
	if member.parent.Table() == metadata.TableTypeSpec {
		typeArgs = st.typeOf(member.parent).Args
	}
	return new(substitution{typeArgs, member.methodArgs}.apply(*sig))
}

type substitution struct{ typeArgs, methodArgs []metadata.TypeSig }

// apply drops modifiers too, which say nothing about a value.
func (s substitution) apply(sig metadata.TypeSig) metadata.TypeSig {
	sig = *sig.Unmodified()
	switch {
	case sig.Element == metadata.ElementVar && sig.Index < len(s.typeArgs):
		return s.typeArgs[sig.Index]
	case sig.Element == metadata.ElementMVar && sig.Index < len(s.methodArgs):
		return s.methodArgs[sig.Index]
	case sig.Inner != nil:
		sig.Inner = new(s.apply(*sig.Inner))
		sig.Args = s.applyAll(sig.Args)
	case sig.Method != nil:
		method := *sig.Method
		method.Result = s.apply(method.Result)
		method.Params = s.applyAll(method.Params)
		sig.Method = &method
	}
	return sig
}

func (s substitution) applyAll(sigs []metadata.TypeSig) []metadata.TypeSig {
	applied := make([]metadata.TypeSig, len(sigs))
	for i, sig := range sigs {
		applied[i] = s.apply(sig)
	}
	return applied
}
