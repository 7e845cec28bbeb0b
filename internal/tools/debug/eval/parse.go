package eval

import (
	"slices"
	"strings"
)

// An Expression is one that has been parsed. It may be evaluated any number of times, on any thread.
type Expression struct{ root *node }

// A node is a part of an expression.
type node struct {
	form form
	// token is a literal, a name or an operator.
	token    token
	operands []*node
	class    typeName
}

// A form is a kind of node.
type form uint8

const (
	literalForm form = iota
	nameForm
	memberForm // of the one operand
	callForm   // of the first operand, with the others
	indexForm  // likewise
	// ifNotNullForm is ?. or ?[. Its second operand is the rest of the chain, in which a testedForm stands for the first.
	ifNotNullForm
	testedForm
	unaryForm
	binaryForm
	choiceForm
	assignmentForm
	castForm
	isForm
	asForm
	typeofForm
	newForm
)

// A typeName is a type as it was written.
type typeName struct {
	name string
	args []typeName
	// suffixes has a '[' for each array and a '?' for a nullable.
	suffixes string
}

// precedence lists the binary operators, the loosest first.
var precedence = [][]token{
	{"??"}, {"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">=", "is", "as"},
	{"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
}

// Parse reads an expression of C#.
func Parse(text string) (_ Expression, err error) {
	const mostTokens = 2000 // which bounds the depth of the tree
	defer recoverFailure(&err)
	p := parser{rest: scan(strings.TrimSuffix(strings.TrimSpace(text), ";"))}
	if len(p.rest) > mostTokens {
		panic(failure("the expression is too long"))
	}
	root := p.expression()
	p.expect("")
	return Expression{root}, nil
}

type parser struct{ rest []token }

func (p *parser) peek(ahead int) token {
	if ahead >= len(p.rest) {
		return ""
	}
	return p.rest[ahead]
}

func (p *parser) next() token {
	t := p.peek(0)
	p.rest = p.rest[min(1, len(p.rest)):]
	return t
}

func (p *parser) accept(t token) bool {
	is := p.peek(0) == t
	if is {
		p.next()
	}
	return is
}

func (p *parser) expect(t token) {
	if !p.accept(t) {
		panic(p.unexpected())
	}
}

func (p *parser) unexpected() failure {
	if p.peek(0) == "" {
		return "the expression ends too soon"
	}
	return failf("%s was not expected", p.peek(0))
}

func (p *parser) word() token {
	if !p.peek(0).isWord() {
		panic(p.unexpected())
	}
	return p.next()
}

func (p *parser) expression() *node {
	left := p.binary(0)
	switch operator := p.peek(0); operator {
	case "?":
		p.next()
		ifTrue := p.expression()
		p.expect(":")
		return &node{form: choiceForm, operands: []*node{left, ifTrue, p.expression()}}
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		p.next()
		return &node{form: assignmentForm, token: operator[:len(operator)-1], operands: []*node{left, p.expression()}}
	}
	return left
}

// operator returns the binary operator that comes next, and how many tokens it has.
func (p *parser) operator() (_ token, length int) {
	if p.peek(0) == ">" && p.peek(1) == ">" {
		return ">>", 2
	}
	return p.peek(0), 1
}

func (p *parser) binary(level int) *node {
	if level == len(precedence) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		operator, length := p.operator()
		if !slices.Contains(precedence[level], operator) {
			return left
		}
		p.rest = p.rest[length:]
		switch operator {
		case "is":
			left = p.pattern(left)
		case "as":
			left = &node{form: asForm, operands: []*node{left}, class: p.typeName()}
		default:
			left = &node{form: binaryForm, token: operator, operands: []*node{left, p.binary(level + 1)}}
		}
	}
}

// pattern reads what follows "is": a type or null, with or without "not".
func (p *parser) pattern(tested *node) *node {
	switch {
	case p.accept("not"):
		return &node{form: unaryForm, token: "!", operands: []*node{p.pattern(tested)}}
	case p.peek(0) == "null":
		return &node{form: binaryForm, token: "==", operands: []*node{tested, p.primary()}}
	case !p.peek(0).isWord():
		panic(unsupported("patterns other than a type or null"))
	}
	return &node{form: isForm, operands: []*node{tested}, class: p.typeName()}
}

func (p *parser) unary() *node {
	if slices.Contains([]token{"!", "-", "+", "~", "*"}, p.peek(0)) {
		operator := p.next()
		return &node{form: unaryForm, token: operator, operands: []*node{p.unary()}}
	}
	if class, ok := p.cast(); ok {
		return &node{form: castForm, class: class, operands: []*node{p.unary()}}
	}
	return p.suffixes(p.primary())
}

// cast reads a type in parentheses, if what follows makes that a cast.
func (p *parser) cast() (class typeName, ok bool) {
	ahead := *p
	var err error
	func() {
		defer recoverFailure(&err)
		ahead.expect("(")
		class = ahead.typeName()
		ahead.expect(")")
	}()
	next := ahead.peek(0)
	isOperand := next.isWord() && next != "is" && next != "as" || next.isText() || next.isNumber() ||
		next == "(" || next == "~" || next == "!"
	_, isKeyword := keywords[class.name]
	ok = err == nil && (isOperand || isKeyword)
	if ok {
		*p = ahead
	}
	return class, ok
}

func (p *parser) typeName() (t typeName) {
	t.name = p.word().name()
	for p.accept(".") {
		t.name += "." + p.word().name()
	}
	if p.accept("<") {
		for hasMore := true; hasMore; hasMore = p.accept(",") {
			t.args = append(t.args, p.typeName())
		}
		p.expect(">")
	}
	if p.peek(0) == "?" && slices.Contains([]token{")", ">", ",", "[", ""}, p.peek(1)) {
		t.suffixes += string(p.next())
	}
	for p.peek(0) == "[" && p.peek(1) == "]" {
		t.suffixes += string(p.next())
		p.next()
	}
	return t
}

func (p *parser) primary() *node {
	t := p.peek(0)
	switch {
	case t.isText() || t.isNumber():
		return &node{form: literalForm, token: p.next()}
	case t == "await" || t == "stackalloc" || t == "throw":
		panic(unsupported(string(t)))
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case p.accept("typeof"):
		p.expect("(")
		class := p.typeName()
		p.expect(")")
		return &node{form: typeofForm, class: class}
	case p.accept("new"):
		class := p.typeName()
		p.expect("(")
		return &node{form: newForm, class: class, operands: p.list(")")}
	}
	return &node{form: nameForm, token: p.word()}
}

func (p *parser) suffixes(n *node) *node {
	for {
		switch {
		case p.accept("."):
			n = &node{form: memberForm, token: p.word(), operands: []*node{n}}
		case p.accept("("):
			n = &node{form: callForm, operands: append([]*node{n}, p.list(")")...)}
		case p.accept("["):
			n = &node{form: indexForm, operands: append([]*node{n}, p.list("]")...)}
		case p.peek(0) == "?" && (p.peek(1) == "." || p.peek(1) == "["):
			p.next()
			return &node{form: ifNotNullForm, operands: []*node{n, p.suffixes(&node{form: testedForm})}}
		default:
			return n
		}
	}
}

// list reads arguments, and what ends them.
func (p *parser) list(end token) (all []*node) {
	for !p.accept(end) {
		if len(all) > 0 {
			p.expect(",")
		}
		if p.peek(0) == "ref" || p.peek(0) == "out" {
			p.next()
		}
		all = append(all, p.expression())
	}
	return all
}
