package collation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vitro/vitro/internal/classlib/native/globalization/table"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// A Tailoring is an order: the root order as some rules change it.
type Tailoring struct {
	mappings mappings
	root     *Root
	// Defaults are the settings that the rules ask for.
	Defaults Settings
	// err is why the rules could not be applied.
	err error
}

type tailoringKey struct{ rules, more string }

// Tailor returns the order that some rules give, and then some more.
func (root *Root) Tailor(rules, more string) (*Tailoring, error) {
	t := root.tailorings.get(tailoringKey{rules, more}, func() *Tailoring {
		t := &Tailoring{root: root, mappings: root.mappings, Defaults: Settings{Strength: Tertiary, MaxVariable: Punctuation}}
		if rules+more != "" {
			t.err = build(t, rules+more)
		}
		return t
	})
	return t, t.err
}

// A builder applies rules. Until it has seen them all, the elements of what they place are placeholders.
type builder struct {
	root      *Root
	order     order
	tailoring *Tailoring
	// position is the elements of the last text that a rule named.
	position []Element
	// hasMappings is set unless the rules are only settings.
	hasMappings bool

	// tailored and untailored read text as the rules so far have it, and as the root order does.
	tailored, untailored scanner
}

func build(t *Tailoring, rules string) error {
	root := t.root
	t.mappings = mappings{entries: table.NewTrie[entry](), unsafe: root.mappings.unsafe, base: &root.mappings}
	b := &builder{
		root:       root,
		order:      order{root: root, anchors: map[uint32]*node{}},
		tailoring:  t,
		tailored:   scanner{mappings: &t.mappings, database: root.characters},
		untailored: scanner{mappings: &root.mappings, database: root.characters},
	}
	if err := b.apply(rules); err != nil {
		return err
	}
	if !b.hasMappings {
		t.mappings = root.mappings
		return nil
	}
	b.mapComposites()
	if err := b.order.assignWeights(); err != nil {
		return err
	}
	b.order.resolve(t.mappings.elements)
	for _, all := range t.mappings.contexts {
		for _, s := range all {
			b.order.resolve(s.elements)
		}
	}
	return nil
}

// elementsOf returns the elements of some text after a prefix, which are valid until the next call.
func (s *scanner) elementsOf(prefix, text []rune) []Element {
	s.text = ucd.AppendUTF16(s.text[:0], prefix...)
	start := len(s.text)
	s.text = ucd.AppendUTF16(s.text, text...)
	s.clear()
	s.scan(start, len(s.text))
	return s.elements
}

func (b *builder) decomposed(text []rune) []rune {
	return b.root.characters.Normalize(nil, ucd.NFD, text...)
}

func (b *builder) resetTo(text []rune) {
	b.position = append(b.position[:0], b.tailored.elementsOf(nil, b.decomposed(text))...)
}

// resetToNamed goes to one of the logical positions that CLDR's rules use.
func (b *builder) resetToNamed(name string) error {
	// The variants start with the elements that have no primary weight, and those with the ones that have no secondary.
	variants := b.root.tables.Variants
	firstAccent, _ := slices.BinarySearch(variants, NewElement(0, 1, 0))
	firstLetter, _ := slices.BinarySearch(variants, NewElement(1, 0, 0))
	var e Element
	switch name {
	case "last tertiary ignorable":
	case "first secondary ignorable":
		e = b.firstOf(variants[1])
	case "last secondary ignorable":
		e = b.lastOf(variants[firstAccent-1])
	case "first primary ignorable":
		e = b.firstOf(variants[firstAccent])
	case "last primary ignorable":
		e = b.lastOf(variants[firstLetter-1])
	case "last regular":
		// That is the start of the Han script, so that what follows it is reordered with the ideographs.
		e = b.lastOf(b.untailored.elementsOf(nil, []rune("\uFDD1字"))[0])
	default:
		return fmt.Errorf("the position [%s] is not supported", name)
	}
	b.position = append(b.position[:0], e)
	return nil
}

// firstOf returns the first element of some strength, given the root order's.
func (b *builder) firstOf(e Element) Element {
	if n := b.order.locate(0, e.strength()).next; n != nil && !n.isAnchor {
		return n.placeholder()
	}
	return e
}

// lastOf returns the last element that rules have put after one of the root order, or else that one.
func (b *builder) lastOf(e Element) Element {
	n := b.order.locate(e, e.strength()).lastOfRun()
	for n.firstChild != nil {
		n = n.firstChild
		for n.next != nil {
			n = n.next
		}
	}
	if n.isAnchor && n.level == e.strength() {
		return e
	}
	return n.placeholder()
}

// lastAt drops the elements at the end of the position that are weaker than a level, and returns the node of the last one.
func (b *builder) lastAt(level Level) *node {
	for len(b.position) > 0 && b.order.strength(b.position[len(b.position)-1]) > level {
		b.position = b.position[:len(b.position)-1]
	}
	if len(b.position) == 0 {
		b.position = append(b.position, 0)
	}
	return b.order.locate(b.position[len(b.position)-1], level)
}

func (b *builder) moveBefore(level Level) error {
	n, err := b.order.before(b.lastAt(level))
	if err != nil {
		return err
	}
	b.position[len(b.position)-1] = n.placeholder()
	return nil
}

// relate places some text, after a prefix, next to the position. It sorts as if the extension followed it.
func (b *builder) relate(level Level, prefix, text, extension []rune) error {
	if len(text) == 0 || len(b.position) == 0 {
		return errors.New("a relation needs a reset before it, and some text")
	}
	if level != equal {
		n := b.order.insertAfter(b.lastAt(level))
		b.position[len(b.position)-1] = n.placeholder()
	}
	plainPrefix := b.decomposed(prefix)
	plain := b.decomposed(text)
	b.setCases(plain)
	elements := b.position
	if len(extension) > 0 {
		elements = slices.Concat(elements, b.tailored.elementsOf(nil, b.decomposed(extension)))
	}
	b.hasMappings = true
	b.mapSpellings(plainPrefix, plain, elements)
	b.mapWithComposedEnd(plainPrefix, plain)
	return nil
}

// setCases gives the position's letters the cases that the root order finds in some text. If the text has more letters, the
// last stands for the rest, and is of mixed case if they differ.
func (b *builder) setCases(text []rune) {
	var buffer [8]letterCase
	cases := buffer[:0]
	for _, e := range b.untailored.elementsOf(nil, text) {
		if e.primary() != 0 {
			cases = append(cases, e.letterCase())
		}
	}
	last := -1
	for i, e := range b.position {
		c := lowerCase
		switch b.order.strength(e) {
		case Primary:
			last = i
			if len(cases) > 0 {
				c, cases = cases[0], cases[1:]
			}
		case Tertiary:
			c = upperCase
		}
		b.position[i] = e.withCase(c)
	}
	if last >= 0 && slices.ContainsFunc(cases, func(c letterCase) bool { return c != b.position[last].letterCase() }) {
		b.position[last] = b.position[last].withCase(mixedCase)
	}
}

func (b *builder) suppressContractions(r rune) {
	if owner, e := b.tailoring.mappings.lookup(r); e.kind() == contextEntry {
		b.hasMappings = true
		b.tailoring.mappings.setPlain(r, owner.appendPlain(nil, r, e))
	}
}
