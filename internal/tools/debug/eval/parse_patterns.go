package eval

import (
	"slices"
	"strings"
)

// pattern returns a condition, in which a testedForm stands for what is matched.
func (p *parser) pattern() *node {
	n := p.conjunction()
	for p.accept("or") {
		n = &node{form: binaryForm, token: "||", operands: []*node{n, p.conjunction()}}
	}
	return n
}

func both(first, second *node) *node {
	return &node{form: binaryForm, token: "&&", operands: []*node{first, second}}
}

func (p *parser) conjunction() *node {
	n := p.simplePattern()
	for p.accept("and") {
		n = both(n, p.simplePattern())
	}
	return n
}

func (p *parser) simplePattern() *node {
	switch next := p.peek(0); {
	case p.accept("not"):
		return &node{form: unaryForm, token: "!", operands: []*node{p.simplePattern()}}
	case p.accept("("):
		inner := p.pattern()
		p.expect(")")
		return inner
	case next == "[" || next == "var":
		panic(unsupported("list and var patterns"))
	case next == "{":
		return p.typePattern(typeName{name: "object"})
	case slices.Contains([]token{"<", "<=", ">", ">="}, next):
		return &node{form: constantPatternForm, token: p.next(), operands: []*node{p.unary()}}
	case !next.isWord() || next == "null" || next == "true" || next == "false":
		return &node{form: constantPatternForm, token: "==", operands: []*node{p.unary()}}
	}
	return p.typePattern(p.typeName())
}

// typePattern reads the properties and the name that may follow a type.
func (p *parser) typePattern(class typeName) *node {
	test := &node{form: typePatternForm, class: class}
	if len(class.args) == 0 && class.suffixes == "" {
		test.operands = []*node{pathFrom(nil, class.name)}
	}
	n := test
	if p.accept("{") {
		for _, property := range p.listOf(p.propertyPattern, "}") {
			n = both(n, property)
		}
	}
	if next := p.peek(0); next.isWord() && next != "and" && next != "or" {
		test.token = p.next()
	}
	return n
}

func (p *parser) propertyPattern() *node {
	member := pathFrom(&node{form: testedForm}, p.typeName().name)
	p.expect(":")
	return &node{form: matchForm, operands: []*node{member, p.pattern()}}
}

// pathFrom returns the members that a name with dots leads through. Without a start, its first part is a plain name.
func pathFrom(start *node, name string) *node {
	for part := range strings.SplitSeq(name, ".") {
		if start == nil {
			start = &node{form: nameForm, token: token(part)}
		} else {
			start = &node{form: memberForm, token: token(part), operands: []*node{start}}
		}
	}
	return start
}
