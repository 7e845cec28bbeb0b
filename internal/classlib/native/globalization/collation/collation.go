// Package collation is the Unicode Collation Algorithm (UTS #10) with CLDR's root order and tailorings (UTS #35, part 5).
//
// The root order is a table that is read where it lies. A language's order is built from its rules when it is first used,
// since .NET's options add rules of their own to it. Weights are CLDR's fractional ones, and a tailoring fills the gaps
// between them as ICU does. That matters beyond order: the bytes of a sort key show the weights, and a search compares them
// in halves, so that what it takes for a symbol depends on their values.
//
// The files, by their jobs:
//
//   - The data: element.go, mappings.go, root.go and locales.go. rootwriter.go makes the root order's table.
//   - Tailoring: rules.go parses rules, builder.go and closure.go apply them, and order.go and weights.go find the new weights.
//     reorder.go moves whole scripts.
//   - Using an order: scanner.go turns text into elements, for compare.go, key.go and search.go. quick.go is the fast path.
package collation

import (
	"fmt"
	"strings"

	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
)

// A Level is a kind of difference between texts. As a strength, it is the last that counts.
type Level uint8

// The levels, strongest first.
const (
	// Primary differences are between base letters.
	Primary Level = iota
	// Secondary differences are between accents.
	Secondary
	// Tertiary differences are between variants, such as cases.
	Tertiary
	// equal is the relation of texts that differ at none of those.
	equal
)

// CaseFirst says which case sorts first.
type CaseFirst uint8

// Its values. With CaseUnordered, case is one tertiary difference among others.
const (
	CaseUnordered CaseFirst = iota
	LowerFirst
	UpperFirst
)

// A Group is one of the kinds of character that come before the digits and letters.
type Group uint8

// The groups, in their order.
const (
	Spaces Group = iota
	Punctuation
	Symbols
	Currencies
	digits
)

// Settings are the parameters of UTS #35.
type Settings struct {
	Strength  Level
	CaseFirst CaseFirst
	// CaseLevel makes case count whatever the strength.
	CaseLevel bool
	// Shifted ignores the groups up to MaxVariable.
	Shifted     bool
	MaxVariable Group
	// Backwards compares accents from the end, as Canadian French does.
	Backwards bool
	// Normalize puts marks in their canonical order first.
	Normalize bool
	// Numeric compares runs of digits by their value.
	Numeric bool
	// Reorder lists the scripts and groups that come first.
	Reorder []string
}

// A Collator compares and searches text. It is safe for concurrent use.
type Collator struct {
	Settings
	tailoring *Tailoring
	// variableTop is the highest primary weight that is ignored, or zero.
	variableTop uint32
	reordering  reordering
	summaries   Summaries
}

// Collator returns one for an order, with settings that usually start from the order's own.
func (t *Tailoring) Collator(settings Settings) *Collator {
	c := &Collator{Settings: settings, tailoring: t, reordering: t.root.reordering(settings.Reorder)}
	if settings.Shifted {
		c.variableTop = uint32(t.root.tables.Scripts[settings.MaxVariable+1])<<16 - 1
	}
	return c
}

func (c *Collator) isVariable(primary uint32) bool {
	return separatorPrimary < primary && primary <= c.variableTop
}

// isUnsafe reports whether the text before a code unit may combine with it.
func (c *Collator) isUnsafe(unit uint16) bool {
	return c.tailoring.mappings.unsafe.has(unit) || c.Numeric && c.mayBeDigit(unit)
}

func (c *Collator) mayBeDigit(unit uint16) bool {
	const firstLead, lastLead = 0xD800, 0xDBFF
	_, isDigit := c.characters().Properties(rune(unit)).Digit()
	return isDigit || firstLead <= unit && unit <= lastLead
}

func (c *Collator) characters() *ucd.Database { return c.tailoring.root.characters }

// Set changes a setting that is given as rules give it.
func (s *Settings) Set(name, value string) error {
	switch name + " " + value {
	case "strength 1", "strength 2", "strength 3":
		s.Strength = Level(value[0] - '1')
	case "alternate shifted", "alternate non-ignorable":
		s.Shifted = value == "shifted"
	case "backwards 2", "backwards off":
		s.Backwards = value == "2"
	case "normalization on", "normalization off":
		s.Normalize = value == "on"
	case "caseLevel on", "caseLevel off":
		s.CaseLevel = value == "on"
	case "numericOrdering on", "numericOrdering off":
		s.Numeric = value == "on"
	case "caseFirst off":
		s.CaseFirst = CaseUnordered
	case "caseFirst lower":
		s.CaseFirst = LowerFirst
	case "caseFirst upper":
		s.CaseFirst = UpperFirst
	case "maxVariable space":
		s.MaxVariable = Spaces
	case "maxVariable punct":
		s.MaxVariable = Punctuation
	case "maxVariable symbol":
		s.MaxVariable = Symbols
	case "maxVariable currency":
		s.MaxVariable = Currencies
	default:
		if name != "reorder" {
			return fmt.Errorf("the collation setting [%s %s] is not supported", name, value)
		}
		s.Reorder = strings.Fields(value)
	}
	return nil
}
