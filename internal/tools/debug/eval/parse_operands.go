package eval

import (
	"slices"
	"strings"
)

func (p *parser) primary() *node {
	t := p.peek(0)
	switch {
	case strings.HasPrefix(string(t), `$"`):
		return interpolation(p.next())
	case t.isText() || t.isNumber():
		return literalNode(p.next())
	case t == "await" || t == "stackalloc" || t == "throw" || t == "base":
		panic(unsupported(string(t)))
	case t == "[":
		panic(unsupported("collection expressions"))
	case p.accept("("):
		first := p.expression()
		if p.accept(",") {
			return &node{form: tupleForm, operands: append([]*node{first}, p.listOf(p.expression, ")")...)}
		}
		p.expect(")")
		return first
	case p.accept("typeof"):
		return &node{form: typeofForm, class: p.typeInParentheses()}
	case p.accept("default"):
		return &node{form: defaultForm, class: p.typeInParentheses()}
	case p.accept("nameof"):
		name := p.typeInParentheses().name
		return literalNode(token(`"` + name[strings.LastIndexByte(name, '.')+1:] + `"`))
	case p.accept("new"):
		return p.creation()
	}
	return p.name(nameForm)
}

func interpolation(t token) *node {
	format, holes, _ := cutInterpolated(string(t))
	n := &node{form: interpolationForm, token: format}
	for _, hole := range holes {
		n.operands = append(n.operands, parse(hole))
	}
	return n
}

func (p *parser) typeInParentheses() typeName {
	p.expect("(")
	class := p.typeName()
	p.expect(")")
	return class
}

// name takes a < to start type arguments if a call or a member follows those.
func (p *parser) name(kind form, operands ...*node) *node {
	n := &node{form: kind, token: p.word(), operands: operands}
	var args []typeName
	hasArguments := p.tries(func() bool {
		args = p.typeArguments()
		return p.peek(0) == "(" || p.peek(0) == "."
	})
	if hasArguments {
		n.class.args = args
	}
	return n
}

// creation reads what follows "new".
func (p *parser) creation() *node {
	if p.peek(0) == "{" {
		panic(unsupported("anonymous types"))
	}
	if p.accept("[") {
		p.expect("]")
		p.expect("{")
		return &node{form: arrayForm, operands: p.listOf(p.expression, "}")}
	}
	n := &node{form: newForm, class: p.typeName()}
	switch {
	case strings.HasSuffix(n.class.suffixes, "[") && p.accept("{"):
		n.class.suffixes = strings.TrimSuffix(n.class.suffixes, "[")
		n.form = arrayForm
		n.operands = p.listOf(p.expression, "}")
	case p.accept("["):
		n.form = sizedArrayForm
		n.operands = p.listOf(p.expression, "]")
	case p.peek(0) != "{":
		p.expect("(")
		n.operands = p.listOf(p.argument, ")")
	}
	if p.peek(0) == "{" {
		panic(unsupported("initializers"))
	}
	return n
}

func (p *parser) suffixes(n *node) *node {
	for {
		switch next := p.peek(0); {
		case p.accept("."):
			n = p.name(memberForm, n)
		case p.accept("("):
			n = &node{form: callForm, operands: append([]*node{n}, p.listOf(p.argument, ")")...)}
		case p.accept("["):
			n = &node{form: indexForm, operands: append([]*node{n}, p.listOf(p.expression, "]")...)}
		case p.accept("++"), p.accept("--"):
			n = &node{form: postfixForm, token: next[:1], operands: []*node{n}}
		case p.accept("!"): // It only speaks to the compiler.
		case next == "with" || next == "switch":
			panic(unsupported(string(next)))
		case next == "?" && (p.peek(1) == "." || p.peek(1) == "["):
			p.next()
			return &node{form: ifNotNullForm, operands: []*node{n, p.suffixes(&node{form: testedForm})}}
		default:
			return n
		}
	}
}

// listOf reads items between commas, and what ends them.
func (p *parser) listOf(item func() *node, end token) (all []*node) {
	for !p.accept(end) {
		if len(all) > 0 {
			p.expect(",")
		}
		all = append(all, item())
	}
	return all
}

func (p *parser) argument() *node {
	if p.peek(0).isWord() && p.peek(1) == ":" {
		panic(unsupported("named arguments"))
	}
	isOut := p.peek(0) == "out"
	if slices.Contains([]token{"ref", "out", "in"}, p.peek(0)) {
		p.next()
	}
	// The parameter gives a new variable its type.
	skipsType := func() bool {
		p.typeName()
		return p.peek(0).isWord()
	}
	if isOut && (p.peek(0) == "_" || p.tries(skipsType)) {
		return &node{form: outForm, token: p.word()}
	}
	return p.expression()
}
