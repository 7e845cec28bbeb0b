package collation

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A parser reads rules in the syntax of UTS #35, without comments or white space between tokens, and applies them.
type parser struct {
	builder *builder
	rest    string
}

func (b *builder) apply(rules string) error {
	p := parser{builder: b, rest: rules}
	for p.rest != "" {
		at := p.rest
		if err := p.rule(); err != nil {
			return fmt.Errorf("at %.20q: %w", at, err)
		}
	}
	return nil
}

func (p *parser) skip(token string) bool {
	rest, ok := strings.CutPrefix(p.rest, token)
	p.rest = rest
	return ok
}

func (p *parser) rule() error {
	switch {
	case p.skip("["):
		return p.setting(p.bracketed())
	case p.skip("&"):
		return p.reset()
	// No strength tells quaternary differences apart.
	case p.skip("<<<<"), p.skip("="):
		return p.relation(equal)
	case p.skip("<<<"):
		return p.relation(Tertiary)
	case p.skip("<<"):
		return p.relation(Secondary)
	case p.skip("<"):
		return p.relation(Primary)
	}
	return errors.New("expected a setting, a reset or a relation")
}

// bracketed returns what precedes the bracket that closes the one just read.
func (p *parser) bracketed() string {
	content, rest, _ := strings.Cut(p.rest, "]")
	if strings.Contains(content, "[") {
		rest = strings.TrimPrefix(rest, "]")
	}
	p.rest = rest
	return content
}

func (p *parser) setting(content string) error {
	name, value, _ := strings.Cut(content, " ")
	switch name {
	case "import":
		return p.builder.apply(rulesNamed(value))
	case "suppressContractions":
		set := parser{rest: strings.TrimPrefix(value, "[")}
		for _, r := range set.characters() {
			p.builder.suppressContractions(r)
		}
		return nil
	}
	return p.builder.tailoring.Defaults.Set(name, value)
}

func (p *parser) reset() error {
	before := equal
	for level := range equal {
		if p.skip(fmt.Sprintf("[before %d]", level+1)) {
			before = level
		}
	}
	if p.skip("[") {
		if err := p.builder.resetToNamed(p.bracketed()); err != nil {
			return err
		}
	} else {
		p.builder.resetTo(p.text())
	}
	if before == equal {
		return nil
	}
	return p.builder.moveBefore(before)
}

func (p *parser) relation(level Level) error {
	if p.skip("*") {
		all := p.characters()
		for i := range all {
			if err := p.builder.relate(level, nil, all[i:i+1], nil); err != nil {
				return err
			}
		}
		return nil
	}
	var prefix, extension []rune
	text := p.text()
	if p.skip("|") {
		prefix = text
		text = p.text()
	}
	if p.skip("/") {
		extension = p.text()
	}
	return p.builder.relate(level, prefix, text, extension)
}

// characters reads a list in which a hyphen stands for those between its neighbours.
func (p *parser) characters() []rune {
	all := p.text()
	for len(all) > 0 && p.skip("-") {
		more := p.text()
		for r := all[len(all)-1] + 1; len(more) > 0 && r < more[0]; r++ {
			all = append(all, r)
		}
		all = append(all, more...)
	}
	return all
}

// IsSyntax reports whether rules must quote a character: ASCII other than letters and digits.
func IsSyntax(r rune) bool {
	const lowerBit = 0x20
	isLetter := 'a' <= r|lowerBit && r|lowerBit <= 'z'
	return ' ' <= r && r <= '~' && !isLetter && (r < '0' || r > '9')
}

func (p *parser) text() (text []rune) {
	isQuoted := false
	for p.rest != "" {
		if p.skip("''") {
			text = append(text, '\'')
			continue
		}
		if p.skip("'") {
			isQuoted = !isQuoted
			continue
		}
		isLiteral := isQuoted || p.skip(`\`)
		r, size := utf8.DecodeRuneInString(p.rest)
		if !isLiteral && IsSyntax(r) {
			break
		}
		text = append(text, r)
		p.rest = p.rest[size:]
	}
	return text
}
