package types

import (
	"fmt"
	"strconv"

	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
)

// A Body is a method's IL, with what its locals and tokens mean.
type Body struct {
	il.Body
	Variables []Variable
	Scope     Scope
}

// A Variable is a local of a method.
type Variable struct {
	Type   *Type
	Pinned bool
}

// A Scope gives the tokens in a body their meaning.
type Scope interface {
	Member(token metadata.Token) Member
	Signature(token metadata.Token) *Signature
	Literal(token metadata.Token) Literal
}

// A Literal is the text of a string literal, as little-endian UTF-16.
type Literal string

// String returns the text, quoted.
func (l Literal) String() string { return strconv.Quote(metadata.UTF16(l).String()) }

// HasBody reports whether m has IL.
func (m *Method) HasBody() bool { return m.def.rva != 0 || m.body.Load() != nil }

// HasGivenBody reports whether m's IL comes from SetBody, and not from its assembly.
func (m *Method) HasGivenBody() bool { return m.body.Load() != nil }

// SetBody gives a dynamic method its IL.
func (m *Method) SetBody(body *Body) { m.body.CompareAndSwap(nil, body) }

// IL returns m's code without resolving anything. The method must have a body.
func (m *Method) IL() il.Body {
	if body := m.body.Load(); body != nil {
		return body.Body
	}
	return must(il.ReadBody(m.def.assembly().module, m.def.rva))
}

// Body returns m's IL. The method must have a body.
func (m *Method) Body() *Body {
	if body := m.body.Load(); body != nil {
		return body
	}
	a := m.def.assembly()
	body := &Body{Body: m.IL(), Scope: (*methodScope)(m)}
	if !body.Locals.IsNil() {
		body.Variables = a.Variables(a.module.StandAloneSig(body.Locals), m.Generics())
	}
	return body
}

// Variables resolves a signature of locals.
func (a *Assembly) Variables(blob []byte, g Generics) []Variable {
	r := a.readSignature(blob, g)
	variables := make([]Variable, r.blob.LocalsHeader())
	for i := range variables {
		r.skipModifiers()
		variables[i].Pinned = r.peek() == metadata.ElementPinned
		variables[i].Type = r.nextType()
	}
	return variables
}

// A methodScope reads tokens in a method's own assembly.
type methodScope Method

func (s *methodScope) Member(token metadata.Token) Member {
	return s.def.assembly().Member(token, (*Method)(s).Generics())
}

func (s *methodScope) Signature(token metadata.Token) *Signature {
	a := s.def.assembly()
	return a.ParseSignature(a.module.StandAloneSig(token), (*Method)(s).Generics())
}

func (s *methodScope) Literal(token metadata.Token) Literal {
	return Literal(s.def.assembly().module.UserString(token))
}

// Tokens is the Scope of IL that is in no module.
type Tokens struct {
	Members    map[metadata.Token]Member
	Signatures map[metadata.Token]*Signature
	Literals   map[metadata.Token]Literal
}

// NewTokens returns an empty scope.
func NewTokens() *Tokens {
	return &Tokens{map[metadata.Token]Member{}, map[metadata.Token]*Signature{}, map[metadata.Token]Literal{}}
}

// Add gives a member a token.
func (t *Tokens) Add(member Member) metadata.Token {
	token := metadata.TableMemberRef.Token(uint32(len(t.Members) + 1))
	t.Members[token] = member
	return token
}

// AddSignature gives a signature a token.
func (t *Tokens) AddSignature(sig *Signature) metadata.Token {
	token := metadata.TableStandAloneSig.Token(uint32(len(t.Signatures) + 1))
	t.Signatures[token] = sig
	return token
}

// Member implements [Scope].
func (t *Tokens) Member(token metadata.Token) Member { return meaning(t.Members, token) }

// Signature implements [Scope].
func (t *Tokens) Signature(token metadata.Token) *Signature { return meaning(t.Signatures, token) }

// Literal implements [Scope].
func (t *Tokens) Literal(token metadata.Token) Literal { return meaning(t.Literals, token) }

func meaning[T any](tokens map[metadata.Token]T, token metadata.Token) T {
	v, ok := tokens[token]
	if !ok {
		message := fmt.Sprintf("Common Language Runtime detected an invalid program: token %v means nothing.", token)
		panic(&Error{Kind: InvalidProgram, Message: message})
	}
	return v
}
