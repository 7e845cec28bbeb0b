package globalization

import (
	"cmp"
	"strings"

	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// compareOptions is CompareOptions.
type compareOptions int32

const (
	ignoreCase compareOptions = 1 << iota
	ignoreNonSpace
	ignoreSymbols
	ignoreKanaType
	ignoreWidth
	numericOrdering

	allOptions = numericOrdering<<1 - 1
)

func (o compareOptions) has(option compareOptions) bool { return o&option != 0 }

func rulesOf(locale identifier) string {
	return collation.Rules(locale.base(), strings.ToLower(locale.keywords["collation"]))
}

// newCollator gives the options the meaning that they have in .NET on ICU. Ignoring case or accents lowers the strength.
// Kana type and width differ at the tertiary level, so further rules undo that difference, or make it primary.
func newCollator(locale identifier, options compareOptions) *collation.Collator {
	rules := rulesOf(locale)
	order := tailor(rules, "")
	settings := withKeywords(order.Defaults, locale)
	strength := settings.Strength
	if options.has(ignoreNonSpace) {
		strength = collation.Primary
	} else if options.has(ignoreCase) {
		strength = collation.Secondary
	}
	isWeak := strength < collation.Tertiary
	var more string
	if options != 0 && options.has(ignoreKanaType) != isWeak {
		more += kanaRules(options)
	}
	if options != 0 && options.has(ignoreWidth) != isWeak {
		more += widthRules(options)
	}
	if more != "" {
		order = tailor(rules, more)
		settings = order.Defaults
	}
	settings.Strength = strength
	if options.has(ignoreSymbols) {
		settings.Shifted, settings.MaxVariable = true, collation.Currencies
	}
	if options != 0 && isWeak && !options.has(ignoreCase) {
		settings.CaseLevel = true
	}
	if options.has(numericOrdering) {
		settings.Numeric = true
	}
	return order.Collator(settings)
}

func tailor(rules, more string) *collation.Tailoring {
	order, err := rootOrder().Tailor(rules, more)
	if err != nil {
		panic(vm.Unsupported("this culture's order with these CompareOptions: " + err.Error()))
	}
	return order
}

// keywordSettings translate the keywords of a name such as de-u-kn-true, and their values, to the words of rules.
var keywordSettings = []struct {
	keyword, setting string
	values           map[string]string
}{
	{"colalternate", "alternate", nil},
	{"colbackwards", "backwards", map[string]string{"yes": "2", "no": "off"}},
	{"colcasefirst", "caseFirst", map[string]string{"no": "off"}},
	{"colcaselevel", "caseLevel", onOrOff},
	{"colnormalization", "normalization", onOrOff},
	{"colnumeric", "numericOrdering", onOrOff},
	{"colreorder", "reorder", nil},
	{"colstrength", "strength", map[string]string{"primary": "1", "secondary": "2", "tertiary": "3"}},
	{"kv", "maxVariable", nil},
}

var onOrOff = map[string]string{"yes": "on", "no": "off"}

func withKeywords(settings collation.Settings, locale identifier) collation.Settings {
	for _, each := range keywordSettings {
		value, ok := locale.keywords[each.keyword]
		if !ok {
			continue
		}
		if each.setting == "reorder" {
			value = strings.ReplaceAll(strings.ReplaceAll(value, "zzzz", "others"), "-", " ")
		}
		if err := settings.Set(each.setting, cmp.Or(each.values[value], value)); err != nil {
			panic(vm.Unsupported("the value " + value + " of " + each.keyword + " in a culture's name"))
		}
	}
	return settings
}

// rule writes that one character follows another, or equals it.
func rule(to *strings.Builder, first rune, isEqual bool, second rune) {
	to.WriteByte('&')
	if collation.IsSyntax(first) {
		to.WriteByte('\\')
	}
	to.WriteRune(first)
	if isEqual {
		to.WriteByte('=')
	} else {
		to.WriteByte('<')
	}
	to.WriteRune(second)
}

func kanaRules(options compareOptions) string {
	const toKatakana = 'ァ' - 'ぁ'
	var rules strings.Builder
	for r := 'ぁ'; r <= 'ゞ'; r++ {
		hasKatakana := r <= 'ゖ' || r >= 'ゝ'
		// A voiced letter stays an accented form of the plain one.
		isVoiced := len(characters().Decomposition(r)) > 0
		if hasKatakana && (options.has(ignoreKanaType) || !isVoiced) {
			rule(&rules, r, options.has(ignoreKanaType), r+toKatakana)
		}
	}
	return rules.String()
}

// widthVariants are the ranges of full-width and half-width forms that .NET pairs with their usual forms, in its order.
var widthVariants = []struct {
	first, last rune
	areSymbols  bool
}{
	{0xFF01, 0xFF3B, false}, {0xFF3D, 0xFF5E, false}, {0xFFE0, 0xFFE6, true},
	{0xFF61, 0xFF65, true}, {0xFF66, 0xFF6F, false}, {0xFF71, 0xFF9D, false}, {0xFFA0, 0xFFDC, false},
}

func widthRules(options compareOptions) string {
	var rules strings.Builder
	isEqual := options.has(ignoreWidth)
	for _, variants := range widthVariants {
		for r := variants.first; r <= variants.last; r++ {
			usual := characters().Decomposition(r)
			if len(usual) == 0 {
				continue
			}
			isIgnored := options.has(ignoreSymbols) && (variants.areSymbols || collation.IsSyntax(usual[0]))
			if isEqual || !isIgnored {
				rule(&rules, usual[0], isEqual, r)
			}
		}
	}
	// Those rules have made the two cases of a full-width letter two letters.
	if options.has(ignoreCase) && !isEqual {
		for r := 'Ａ'; r <= 'Ｚ'; r++ {
			rule(&rules, characters().Lower(r), true, r)
		}
	}
	return rules.String()
}
