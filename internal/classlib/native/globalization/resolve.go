package globalization

import (
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/classlib/platform"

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

// A resolver finds the facts of any locale, even one that the tables lack. That depends on the user's own locale.
type resolver struct{ environment *platform.Environment }

// formats returns the facts of a locale. A language that ICU lacks is replaced by the user's. A language in a region that CLDR does
// not pair it with keeps its words, and takes the region's currency, calendars, week and clock. The table pairs is where the
// wanted fact is kept for such a language and region.
func (r resolver) formats(id identifier, pairs detailTable) facts {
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
		name, home = r.fallback()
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
func (r resolver) fallback() (name, home string) {
	user := r.defaultLocale()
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
func (r resolver) defaultLocale() identifier {
	var name string
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		// ICU takes the first that is set, even to nothing.
		if value, isSet := r.environment.Lookup(variable); isSet {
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
