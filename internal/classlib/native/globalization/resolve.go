package globalization

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/runtime/vm"
)

// These stand in the tables for the languages and the regions that ICU lacks.
const (
	unknownLanguage = "qaa"
	unknownRegion   = "YY"
)

// The values of the field "kind".
const (
	otherName  = "1"
	listedName = "2"
)

func isRecorded(name string) bool { return localeLine(name) != "" }

// home returns the recorded locale of a language and script, without a region. ICU has none for a language in a script that
// it is not usually written in.
func (id identifier) home() (name string, ok bool) {
	if withScript := id.language + "-" + id.script; id.script != "" && isRecorded(withScript) {
		return withScript, true
	}
	isUsual := id.script == "" || id.script == inherit(id.language+"-"+id.region, localeLine).get("script")
	return id.language, isUsual && isRecorded(id.language)
}

// nearest returns the recorded locale whose words a locale has.
func (id identifier) nearest() (name string, ok bool) {
	if isRecorded(id.base()) {
		return id.base(), true
	}
	home, ok := id.home()
	if withRegion := home + "-" + id.region; isRecorded(withRegion) {
		return withRegion, ok
	}
	return home, ok
}

// formats returns the facts of a locale. A language in a region that CLDR does not pair it with keeps its words, and takes
// the region's currency, calendars, week and clock. A language that ICU lacks is replaced by the user's. It is given the
// table that has the wanted fact for such a pair.
func (c call) formats(id identifier, pairs detailTable) facts {
	if len(id.keywords) == 0 && isRecorded(id.base()) {
		return inherit(id.base(), localeLine)
	}
	var all facts
	name, isKnown := id.nearest()
	home, _ := id.home()
	region := id.region
	if !isKnown {
		if region == "" {
			all = facts{localeLine("+" + id.language)}
			region = unknownRegion
		}
		name, home = c.fallback()
	}
	all = append(all, keywordFacts(name, id)...)
	if region != "" && (name == home || !isKnown) {
		if !isRecorded("-" + region) {
			region = unknownRegion
		}
		class, _ := localeLine("-" + region).field("class")
		all = append(all, pairs.line(home+"-"+region), regionDetails.line(home+"-#"+class), localeLine("-"+region))
	}
	return append(all, inherit(name, localeLine)...)
}

// fallback returns the locale that stands in for those that ICU lacks, and its home.
func (c call) fallback() (name, home string) {
	user := c.defaultLocale()
	name, isKnown := user.nearest()
	if !isKnown || user.language == "" {
		return unknownLanguage, unknownLanguage
	}
	home, _ = user.home()
	return name, home
}

// formatKeywords are those that change formats, with the values that the tables cover.
var formatKeywords = []struct {
	key    string
	values []string
}{
	{"hours", []string{"h12", "h23"}},
	{"numbers", []string{"latn", "arab", "arabext", "beng", "deva", "thai", "native"}},
	{"calendar", []string{"gregorian", "buddhist", "japanese"}},
	{"currency", nil}, {"fw", nil}, {"measure", nil}, {"rg", nil},
}

func keywordFacts(name string, id identifier) (all facts) {
	for _, each := range formatKeywords {
		value, ok := id.keywords[each.key]
		if !ok {
			continue
		}
		if !slices.Contains(each.values, value) {
			panic(vm.Unsupported("the formats of a culture whose name asks for " + each.key + "=" + value))
		}
		all = append(all, extraDetails.line(name+"@"+each.key+"="+value))
	}
	return all
}

// defaultLocale reads a POSIX name such as de_DE.UTF-8@euro. The C locale is the invariant culture.
func (c call) defaultLocale() identifier {
	var name string
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		// ICU takes the first that is set, even to nothing.
		if value, isSet := c.process.Environment.Lookup(variable); isSet {
			name = value
			break
		}
	}
	name, variant, _ := strings.Cut(name, "@")
	name, _, _ = strings.Cut(name, ".")
	id, ok := parseIdentifier(name)
	if !ok || name == "C" || name == "POSIX" || id.base() == "en-US-POSIX" {
		return identifier{}
	}
	if variant != "" {
		id.variants = append(id.variants, strings.ToUpper(variant))
	}
	return id
}

// formerLanguages have the three letters of the code that replaced them.
var formerLanguages = []string{"in", "iw", "ji", "jw", "sh"}

// twoLetters returns the short code of a language or region that has one.
func twoLetters(code string, kind textKind) string {
	// Most codes of three are those of recorded languages, or of regions by number.
	if len(code) != 3 || isRecorded(code) || isRecorded("-"+code) {
		return code
	}
	for rest, field := localeData, "\t"+kind.key()+"="+code; ; {
		before, after, ok := strings.Cut(rest, field)
		if !ok {
			return code
		}
		name, _, _ := strings.Cut(before[strings.LastIndexByte(before, '\n')+1:], "\t")
		name = strings.TrimLeft(name, "+-")
		if len(name) == 2 && !slices.Contains(formerLanguages, name) {
			return name
		}
		rest = after
	}
}
