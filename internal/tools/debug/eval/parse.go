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
	// class has only arguments for a name or a member.
	class typeName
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
	// matchForm is "is". Its second operand is the pattern, as a condition in which a testedForm stands for the first.
	matchForm
	// typePatternForm may have a name to declare. If its type could be a constant, that is its operand.
	typePatternForm
	constantPatternForm
	// lambdaForm has its body, and then the names of its parameters.
	lambdaForm
	outForm // an argument that declares a variable
	// interpolationForm has a literal for string.Format.
	interpolationForm
	tupleForm
	rangeForm
	postfixForm
	unaryForm
	binaryForm
	choiceForm
	assignmentForm
	castForm
	asForm
	typeofForm
	defaultForm
	newForm
	arrayForm      // with its elements
	sizedArrayForm // with its lengths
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
	defer recoverFailure(&err)
	return Expression{parse(strings.TrimSuffix(strings.TrimSpace(text), ";"))}, nil
}

func parse(text string) *node {
	const mostTokens = 2000 // which bounds the depth of the tree
	p := parser{rest: scan(text)}
	if len(p.rest) > mostTokens {
		panic(failure("the expression is too long"))
	}
	root := p.expression()
	p.expect("")
	return root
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

// tries reads on with a function, unless that fails or returns false.
func (p *parser) tries(read func() bool) (ok bool) {
	before := *p
	if attempt(func() { ok = read() }) != nil || !ok {
		*p = before
	}
	return ok
}

func (p *parser) expression() *node {
	if params, ok := p.lambdaHead(); ok {
		if p.peek(0) == "{" {
			panic(unsupported("statements in lambdas"))
		}
		return &node{form: lambdaForm, operands: append([]*node{p.expression()}, params...)}
	}
	left := p.binary(0)
	switch operator := p.peek(0); operator {
	case "?":
		p.next()
		ifTrue := p.expression()
		p.expect(":")
		return &node{form: choiceForm, operands: []*node{left, ifTrue, p.expression()}}
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", "??=":
		p.next()
		return &node{form: assignmentForm, token: operator[:len(operator)-1], operands: []*node{left, p.expression()}}
	}
	return left
}

func (p *parser) lambdaHead() (params []*node, ok bool) {
	param := func() *node { return &node{form: nameForm, token: p.word()} }
	ok = p.tries(func() bool {
		if p.accept("(") {
			params = p.listOf(param, ")")
		} else {
			params = []*node{param()}
		}
		return p.accept("=>")
	})
	return params, ok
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
		return p.rangeOrUnary()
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
			left = &node{form: matchForm, operands: []*node{left, p.pattern()}}
		case "as":
			left = &node{form: asForm, operands: []*node{left}, class: p.typeName()}
		default:
			left = &node{form: binaryForm, token: operator, operands: []*node{left, p.binary(level + 1)}}
		}
	}
}

func literalNode(text token) *node { return &node{form: literalForm, token: text} }

func (p *parser) rangeOrUnary() *node {
	start := literalNode("0")
	if p.peek(0) != ".." {
		start = p.unary()
	}
	if !p.accept("..") {
		return start
	}
	end := &node{form: unaryForm, token: "^", operands: []*node{literalNode("0")}}
	if p.peek(0) != "]" {
		end = p.unary()
	}
	return &node{form: rangeForm, operands: []*node{start, end}}
}

func (p *parser) unary() *node {
	if p.peek(0) == "++" || p.peek(0) == "--" {
		operator := p.next()
		return &node{form: assignmentForm, token: operator[:1], operands: []*node{p.unary(), literalNode("1")}}
	}
	if slices.Contains([]token{"!", "-", "+", "~", "*", "^"}, p.peek(0)) {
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
	ok = p.tries(func() bool {
		p.expect("(")
		class = p.typeName()
		p.expect(")")
		next := p.peek(0)
		_, isKeyword := keywords[class.name]
		return isKeyword || next.isWord() && next != "is" && next != "as" || next.isText() || next.isNumber() ||
			next == "(" || next == "~" || next == "!" && p.peek(1) != "."
	})
	return class, ok
}

func (p *parser) typeName() (t typeName) {
	t.name = p.word().name()
	for p.accept(".") {
		t.name += "." + p.word().name()
	}
	if p.peek(0) == "<" {
		t.args = p.typeArguments()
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

func (p *parser) typeArguments() (all []typeName) {
	p.expect("<")
	for hasMore := true; hasMore; hasMore = p.accept(",") {
		all = append(all, p.typeName())
	}
	p.expect(">")
	return all
}
