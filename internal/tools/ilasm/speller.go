package ilasm

import (
	"slices"
	"strconv"

	"github.com/vitro/vitro/internal/format/metadata"
)

// TypeSpecs may refer to each other, in a circle or so that each doubles the text.
const (
	maxSpelledDepth = 2 * metadata.MaxSignatureDepth
	maxSpelledSize  = 1 << 18
)

// primitives has the types that signatures give by one byte, with their names in System.
var primitives = [...]struct{ keyword, name string }{
	metadata.ElementVoid: {"void", "Void"}, metadata.ElementBoolean: {"bool", "Boolean"}, metadata.ElementChar: {"char", "Char"},
	metadata.ElementI1: {"int8", "SByte"}, metadata.ElementU1: {"uint8", "Byte"},
	metadata.ElementI2: {"int16", "Int16"}, metadata.ElementU2: {"uint16", "UInt16"},
	metadata.ElementI4: {"int32", "Int32"}, metadata.ElementU4: {"uint32", "UInt32"},
	metadata.ElementI8: {"int64", "Int64"}, metadata.ElementU8: {"uint64", "UInt64"},
	metadata.ElementR4: {"float32", "Single"}, metadata.ElementR8: {"float64", "Double"},
	metadata.ElementI: {"native int", "IntPtr"}, metadata.ElementU: {"native uint", "UIntPtr"},
	metadata.ElementString: {"string", "String"}, metadata.ElementObject: {"object", "Object"},
	metadata.ElementTypedByRef: {"typedref", "TypedReference"},
}

// elementNamed marks a type of which only the name is known, not whether it is a class or a value type.
const elementNamed = metadata.ElementEnd

// A style says how to spell a type.
type style uint8

const (
	// inScope names the generic parameters of the type and method being listed.
	inScope style = iota
	// numbered is for the signature of another member, whose generic parameters are not those.
	numbered
	// brief is inScope without the assemblies that types come from.
	brief
)

type spelling struct {
	text string
	err  error
}

// A speller spells types and members.
type speller struct {
	module                   *metadata.Module
	typeParams, methodParams []string
	unnamed                  metadata.Token // a method whose name must not appear

	names map[metadata.Token]string
	// operands hold throughout the module, and scopedOperands, which mention generic parameters, within one method.
	operands, scopedOperands map[metadata.Token]spelling
	usedScope                bool
}

func newSpeller(module *metadata.Module) *speller {
	return &speller{
		module: module, names: map[metadata.Token]string{},
		operands: map[metadata.Token]spelling{}, scopedOperands: map[metadata.Token]spelling{},
	}
}

func (s *speller) enterType(typeDef metadata.Token) {
	s.enterMethod(0)
	s.typeParams = nil // in case the names are broken
	s.typeParams = s.genericNames(typeDef)
}

// enterMethod is given 0 to leave a method.
func (s *speller) enterMethod(method metadata.Token) {
	if len(s.scopedOperands) > 0 {
		s.scopedOperands = map[metadata.Token]spelling{}
	}
	s.methodParams = nil
	if !method.IsNil() {
		s.methodParams = s.genericNames(method)
	}
}

// genericNames gives none if two are the same, which leaves the parameters numbered.
func (s *speller) genericNames(owner metadata.Token) (names []string) {
	for param := range s.module.GenericParams(owner).All() {
		names = append(names, identifier(s.module.GenericParam(param).Name))
	}
	if len(names) > 1 && len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil
	}
	return names
}

// className spells a TypeDef or TypeRef.
func (s *speller) className(token metadata.Token) string {
	name, ok := s.names[token]
	if !ok {
		path, scope := s.classPath(token)
		name = s.scopeName(scope) + path
		s.names[token] = name
	}
	return name
}

// classPath returns a type's name within the assembly or module that holds it.
func (s *speller) classPath(token metadata.Token) (path string, scope metadata.Token) {
	for range maxNesting {
		if token.Table() == metadata.TableTypeDef {
			scope = s.module.EnclosingType(token)
		} else {
			scope = s.module.TypeRef(token).Scope
		}
		path = qualified(s.module.TypeName(token)) + path
		if scope.IsNil() || scope.Table() != token.Table() {
			return path, scope
		}
		token, path = scope, "/"+path
	}
	panic(malformed("a type is nested too deeply, or in itself"))
}

func (s *speller) scopeName(scope metadata.Token) string {
	switch scope.Table() {
	case metadata.TableAssemblyRef:
		return "[" + identifier(s.module.AssemblyRef(scope).Name) + "]"
	case metadata.TableModuleRef:
		return "[.module " + identifier(s.module.ModuleRef(scope)) + "]"
	}
	return ""
}

func (s *speller) typeName(token metadata.Token) string {
	return string(s.appendTypeToken(nil, token, inScope, 0))
}

func (s *speller) typeText(t *metadata.TypeSig, how style) string {
	return string(s.appendType(make([]byte, 0, 64), t, how, 0))
}

func (s *speller) appendTypeToken(out []byte, token metadata.Token, how style, depth int) []byte {
	switch {
	case token.Table() == metadata.TableTypeSpec:
		return s.appendType(out, new(must(metadata.ParseTypeSpec(s.module.TypeSpec(token)))), how, depth)
	case how == brief:
		path, _ := s.classPath(token)
		return append(out, path...)
	}
	return append(out, s.className(token)...)
}

func (s *speller) appendType(out []byte, t *metadata.TypeSig, how style, depth int) []byte {
	depth++
	if depth > maxSpelledDepth || len(out) > maxSpelledSize {
		panic(malformed("a type is too large, or contains itself"))
	}
	if t.Inner != nil {
		out = s.appendType(out, t.Inner, how, depth)
	}
	switch t.Element {
	case elementNamed:
		return s.appendTypeToken(out, t.Token, how, depth)
	case metadata.ElementClass:
		return s.appendTypeToken(append(out, "class "...), t.Token, how, depth)
	case metadata.ElementValueType:
		return s.appendTypeToken(append(out, "valuetype "...), t.Token, how, depth)
	case metadata.ElementModReq:
		return append(s.appendTypeToken(append(out, " modreq("...), t.Token, how, depth), ')')
	case metadata.ElementModOpt:
		return append(s.appendTypeToken(append(out, " modopt("...), t.Token, how, depth), ')')
	case metadata.ElementVar:
		return s.appendGenericParam(append(out, '!'), s.typeParams, t.Index, how)
	case metadata.ElementMVar:
		return s.appendGenericParam(append(out, "!!"...), s.methodParams, t.Index, how)
	case metadata.ElementPtr:
		return append(out, '*')
	case metadata.ElementByRef:
		return append(out, '&')
	case metadata.ElementPinned:
		return append(out, " pinned"...)
	case metadata.ElementSZArray:
		return append(out, "[]"...)
	case metadata.ElementArray:
		return appendShape(out, t.Shape)
	case metadata.ElementGenericInst:
		return s.appendTypeArgs(out, t.Args, how, depth)
	case metadata.ElementFnPtr:
		return s.appendSignature(append(out, "method "...), t.Method, " *", how, depth)
	case metadata.ElementInternal, metadata.ElementModInternal:
		panic(malformed("a signature holds a run-time handle"))
	}
	return append(out, primitives[t.Element].keyword...)
}

func (s *speller) appendGenericParam(out []byte, names []string, index int, how style) []byte {
	if how != numbered {
		s.usedScope = true
		if index < len(names) {
			return append(out, names[index]...)
		}
	}
	return strconv.AppendInt(out, int64(index), 10)
}

func (s *speller) appendTypeArgs(out []byte, args []metadata.TypeSig, how style, depth int) []byte {
	out = append(out, '<')
	for i := range args {
		out = s.appendType(append(out, onlyIf(i > 0, ", ")...), &args[i], how, depth)
	}
	return append(out, '>')
}

// appendSignature puts a name, which brings its own leading space, between the result and the parameters.
func (s *speller) appendSignature(out []byte, sig *metadata.MethodSig, name string, how style, depth int) []byte {
	out = append(out, keywords(uint16(sig.Convention), conventionKeywords)...)
	out = append(append(s.appendType(out, &sig.Result, how, depth), name...), '(')
	for i := range sig.Params {
		out = append(append(out, onlyIf(i > 0, ", ")...), onlyIf(i == sig.FixedParams, "..., ")...)
		out = s.appendType(out, &sig.Params[i], how, depth)
	}
	return append(out, ')')
}

func appendShape(out []byte, shape *metadata.ArrayShape) []byte {
	if shape.Rank > metadata.MaxArrayRank {
		panic(malformed("an array has too many dimensions"))
	}
	out = append(out, '[')
	for i := range shape.Rank {
		out = append(out, onlyIf(i > 0, ",")...)
		hasSize := i < len(shape.Sizes)
		switch {
		case i < len(shape.LowerBounds):
			lower := int64(shape.LowerBounds[i])
			out = append(strconv.AppendInt(out, lower, 10), "..."...)
			if hasSize && shape.Sizes[i] > 0 {
				out = strconv.AppendInt(out, lower+int64(shape.Sizes[i])-1, 10)
			}
		case hasSize:
			out = append(out, decimal(shape.Sizes[i])...)
		case shape.Rank == 1:
			out = append(out, "..."...) // "[]" is another type.
		}
	}
	return append(out, ']')
}
