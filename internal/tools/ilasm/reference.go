package ilasm

import (
	"bytes"

	"github.com/vitro/vitro/internal/format/metadata"
)

// A reference is a field or method, whichever table names it.
type reference struct {
	parent     metadata.Token
	name       string
	signature  []byte
	methodArgs []metadata.TypeSig
}

func (s *speller) reference(token metadata.Token) (ref reference) {
	if token.Table() == metadata.TableMethodSpec {
		spec := s.module.MethodSpec(token)
		token = spec.Method
		ref.methodArgs = must(metadata.ParseMethodSpec(spec.Instantiation))
	}
	switch token.Table() {
	case metadata.TableField:
		field := s.module.Field(token)
		ref.parent = s.module.Owner(token)
		ref.name = field.Name
		ref.signature = field.Signature
	case metadata.TableMethodDef:
		method := s.module.MethodDef(token)
		ref.parent = s.module.Owner(token)
		ref.name = method.Name
		ref.signature = method.Signature
	default:
		member := s.module.MemberRef(token)
		ref.parent = member.Parent
		ref.name = member.Name
		ref.signature = member.Signature
		if ref.parent.Table() == metadata.TableMethodDef {
			ref.parent = s.module.Owner(ref.parent)
		}
	}
	return ref
}

// spell returns a token as an operand. It remembers failures too, as they can be slow to find.
func (s *speller) spell(token metadata.Token) (string, error) {
	known, ok := s.operands[token]
	if !ok {
		known, ok = s.scopedOperands[token]
	}
	if !ok {
		s.usedScope = false
		known.err = try(func() { known.text = s.spellAnew(token) })
		if s.usedScope && known.err == nil {
			s.scopedOperands[token] = known
		} else {
			s.operands[token] = known
		}
	}
	return known.text, known.err
}

func (s *speller) spellAnew(token metadata.Token) string {
	switch token.Table() {
	case metadata.TableTypeDef, metadata.TableTypeRef, metadata.TableTypeSpec:
		return s.typeName(token)
	case metadata.TableUserString:
		return stringLiteral(s.module.UserString(token))
	case metadata.TableStandAloneSig:
		sig := must(metadata.ParseMethodSig(s.module.StandAloneSig(token)))
		return string(s.appendSignature(nil, &sig, "", inScope, 0))
	}
	ref := s.reference(token)
	var owner string
	if ref.parent.Table() == metadata.TableModuleRef {
		owner = s.scopeName(ref.parent)
	} else {
		owner = s.typeName(ref.parent)
	}
	name := " " + owner + "::" + identifier(ref.name)
	if metadata.IsFieldSig(ref.signature) {
		return s.typeText(new(must(metadata.ParseFieldSig(ref.signature))), numbered) + name
	}
	if s.isUnnamed(ref) {
		name = " <this method>"
	}
	sig := must(metadata.ParseMethodSig(ref.signature))
	if ref.methodArgs != nil {
		name += string(s.appendTypeArgs(nil, ref.methodArgs, inScope, 0))
	} else if sig.GenericParams > 0 {
		name += "<[" + decimal(sig.GenericParams) + "]>"
	}
	return string(s.appendSignature(make([]byte, 0, 192), &sig, name, numbered, 0))
}

func (s *speller) isUnnamed(ref reference) bool {
	if s.unnamed.IsNil() {
		return false
	}
	self := s.reference(s.unnamed)
	if ref.name != self.name || !bytes.Equal(ref.signature, self.signature) {
		return false
	}
	if ref.parent.Table() != metadata.TableTypeSpec {
		return ref.parent == self.parent
	}
	// Another instantiation of the method's type is another method.
	owner := must(metadata.ParseTypeSpec(s.module.TypeSpec(ref.parent)))
	for i, arg := range owner.Args {
		if arg.Element != metadata.ElementVar || arg.Index != i {
			return false
		}
	}
	return owner.Element == metadata.ElementGenericInst && owner.Inner.Token == self.parent
}

// memberKind returns the word by which ldtoken tells a field or method from a type.
func (s *speller) memberKind(token metadata.Token) string {
	switch token.Table() {
	case metadata.TableTypeDef, metadata.TableTypeRef, metadata.TableTypeSpec:
		return ""
	}
	if metadata.IsFieldSig(s.reference(token).signature) {
		return "field "
	}
	return "method "
}
