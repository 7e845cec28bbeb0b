package collation

import (
	"cmp"
	_ "embed"
	"strings"
)

// ruleData holds CLDR's tailorings. Each line after the first has a key, a tab and a value:
//
//	de@phonebook    the rules of one kind of order
//	zh@             the kind that a locale has by default, if it is not "standard"
//	nb              the locale to go on with, if it is not the one with a shorter name
//
//go:embed tailorings.txt
var ruleData string

func ruleLine(key string) (value string, ok bool) {
	_, value, ok = strings.Cut(ruleData, "\n"+key+"\t")
	value, _, _ = strings.Cut(value, "\n")
	return value, ok
}

// inherited returns the value of the nearest locale that has one for a kind.
func inherited(locale, kind string) (value string, ok bool) {
	for {
		value, ok = ruleLine(locale + "@" + kind)
		if ok || locale == "" {
			return value, ok
		}
		parent, hasParent := ruleLine(locale)
		if !hasParent {
			parent = locale[:max(strings.LastIndexByte(locale, '-'), 0)]
		}
		locale = parent
	}
}

// Rules returns those of a locale, such as "de-AT", for a kind of order, such as "phonebook". Where the locale lacks that
// kind, or none is given, they are those of its default.
func Rules(locale, kind string) string {
	const standard, search = "standard", "search"
	usual, _ := inherited(locale, "")
	usual = cmp.Or(usual, standard)
	kinds := []string{cmp.Or(kind, usual), usual, standard}
	if strings.HasPrefix(kind, search) {
		kinds = []string{kind, search}
	}
	for _, each := range kinds {
		if rules, ok := inherited(locale, each); ok {
			return rules
		}
	}
	return ""
}

// rulesNamed returns the rules that an import names.
func rulesNamed(key string) string {
	locale, kind, _ := strings.Cut(key, "@")
	return Rules(locale, kind)
}

// Version returns ICU's number for the order that some rules give, which changes whenever a sort key may.
func (root *Root) Version(rules string) uint32 {
	const keyFormat = 0x99
	uca, cldr := uint32(root.tables.Versions[0]), uint32(root.tables.Versions[1])
	if rules == "" {
		cldr = 0
	}
	return keyFormat | uca<<11 | cldr<<16
}
