package globalization

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// icuVersion is that of the ICU whose answers the tables hold: 78.3.
const icuVersion = 78<<24 | 3<<16

func localeFunctions() table {
	return table{
		"LoadICU":       binding.Func0(func(call) platform.Bool { return 1 }),
		"GetICUVersion": binding.Func0(func(call) int32 { return icuVersion }),
		"GetDefaultLocaleName": binding.Func2(func(c call, to chars, room int32) platform.Bool {
			return writeTerminated(to, room, c.locales.defaultLocale().base())
		}),
		"GetLocaleName": binding.Func3(func(_ call, name wideText, to chars, room int32) platform.Bool {
			id, ok := parseIdentifier(name.String())
			return writeTerminated(to, room, cmp.Or(formerTags[id.String()], id.String())) & platform.BoolOf(ok)
		}),
		"IsPredefinedLocale": binding.Func1(func(_ call, name wideText) platform.Bool {
			base := name.identifier().base()
			kind := inherit(base, localeLine).get("kind")
			return platform.BoolOf(isRecorded(base) && (kind == listedName || kind == otherName))
		}),
		"GetLocales": binding.Func2(listLocales),
		"GetLocaleInfoString": binding.Func5(func(c call, name wideText, kind textKind, to chars, room int32, user wideText) platform.Bool {
			return writeTerminated(to, room, c.localeText(name.identifier(), kind, user))
		}),
		"GetLocaleInfoInt": binding.Func3(func(c call, name wideText, kind uint32, result intPtr) platform.Bool {
			return platform.Bool(copy(result.Slice(1), numbers(c.format(name, "i%x", kind))))
		}),
		"GetLocaleInfoGroupingSizes": binding.Func4(func(c call, name wideText, kind uint32, first, second intPtr) platform.Bool {
			sizes := numbers(c.format(name, "g%x", kind))
			if len(sizes) != 2 {
				return 0
			}
			first.Set(sizes[0])
			second.Set(sizes[1])
			return 1
		}),
		"GetLocaleTimeFormat": binding.Func4(func(c call, name wideText, isShort platform.Bool, to chars, room int32) platform.Bool {
			return writeTerminated(to, room, c.format(name, "t%d", platform.BoolOf(isShort != 0)))
		}),
	}
}

// formerTags are those from before BCP 47 that ICU replaces, as they read when taken for ordinary ones.
var formerTags = map[string]string{
	"art--LOJBAN": "jbo", "hy--AREVELA": "hy", "hy--AREVMDA": "hyw", "zh--GUOYU": "zh", "zh--HAKKA": "hak", "zh--XIANG": "hsn",
	"zh-GAN": "gan", "zh-MIN-NAN": "nan", "zh-WUU": "wuu", "zh-YUE": "yue", "@i=klingon": "tlh", "@i=navajo": "nv", "@i=hak": "hak",
	"@i=lux": "lb", "@i=ami": "ami", "@i=bnn": "bnn", "@i=pwn": "pwn", "@i=tao": "tao", "@i=tay": "tay", "@i=tsu": "tsu",
}

// format returns a fact about a locale, whose key is given as for fmt.Sprintf.
func (c call) format(name wideText, key string, args ...any) string {
	return c.locales.formats(name.identifier(), regionDetails).get(fmt.Sprintf(key, args...))
}

func numbers(list string) (all []int32) {
	for text := range strings.SplitSeq(list, "|") {
		if n, err := strconv.ParseInt(text, 10, 32); err == nil {
			all = append(all, int32(n))
		}
	}
	return all
}

// A textKind is a LocaleStringData. Those that are not named here are formats.
type textKind uint32

const (
	localizedName     textKind = 0x02
	englishName       textKind = 0x72
	nativeName        textKind = 0x73
	localizedLanguage textKind = 0x6F
	englishLanguage   textKind = 0x1001
	nativeLanguage    textKind = 0x04
	englishRegion     textKind = 0x1002
	nativeRegion      textKind = 0x08
	nativeCurrency    textKind = 0x1008
	languageCode      textKind = 0x59
	longLanguageCode  textKind = 0x67
	regionCode        textKind = 0x5A
	longRegionCode    textKind = 0x68
	parentName        textKind = 0x6D
)

func (k textKind) key() string { return "s" + strconv.FormatUint(uint64(k), 16) }

func (c call) localeText(id identifier, kind textKind, user wideText) string {
	switch kind {
	case languageCode:
		if id.language == undetermined {
			return ""
		}
		return id.language
	case regionCode:
		return id.region
	case parentName:
		return withoutLastPart(id.base())
	case longLanguageCode:
		return facts{localeLine(id.language), localeLine("+" + id.language)}.get(kind.key())
	case longRegionCode:
		return facts{localeLine("-" + id.region)}.get(kind.key())
	case localizedName, localizedLanguage:
		// This crashes, since DisplayName would swallow an exception. It gets this far only if it has the native name cached.
		if !hasDetails() {
			c.thread.Crash(errors.New("vitro does not support " + omittedNames))
		}
		return localeName(id, kind, user.identifier())
	case englishName, englishLanguage, englishRegion:
		return ownName(id, kind, identifier{language: "en"})
	case nativeName, nativeLanguage, nativeRegion:
		if c.isCalledBy("CultureData", "get_DisplayName") && !hasDetails() {
			panic(vm.Unsupported(omittedNames))
		}
		return ownName(id, kind, id)
	case nativeCurrency:
		return c.locales.formats(id, extraDetails).get(kind.key())
	}
	return c.locales.formats(id, regionDetails).get(kind.key())
}

// ownName returns an English or native name. A recorded locale has those in its own line, so the table of all names stays packed.
func ownName(id identifier, kind textKind, language identifier) string {
	if len(id.keywords) == 0 && isRecorded(id.base()) {
		return inherit(id.base(), localeLine).get(kind.key())
	}
	return localeName(id, kind, language)
}

func localeName(id identifier, kind textKind, language identifier) string {
	return inLanguage(language, func(n *namer) string {
		switch kind {
		case englishRegion, nativeRegion:
			return n.region(id)
		case localizedLanguage, englishLanguage, nativeLanguage:
			return n.language(id)
		}
		return n.locale(id)
	})
}

// listLocales writes each name after its length. Given no buffer it only measures.
func listLocales(_ call, to chars, room int32) int32 {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(localeLines())) {
		if inherit(name, localeLine).get("kind") == listedName {
			list.WriteString(string(rune(len(name))) + name)
		}
	}
	return encode(to, room, list.String())
}
