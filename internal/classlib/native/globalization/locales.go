package globalization

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/compiler/abi"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// icuVersion is that of the ICU whose answers the tables hold: 78.3.
const icuVersion = 78<<24 | 3<<16

func localeFunctions() table {
	return table{
		"LoadICU":       binding.Func0(func(call) platform.Bool { return 1 }),
		"GetICUVersion": binding.Func0(func(call) int32 { return icuVersion }),
		"GetDefaultLocaleName": binding.Func2(func(c call, to chars, room int32) platform.Bool {
			return terminated(to, room, c.defaultLocale().base())
		}),
		"GetLocaleName": binding.Func3(func(_ call, name wideText, to chars, room int32) platform.Bool {
			id, ok := parseIdentifier(name.String())
			return terminated(to, room, cmp.Or(formerTags[id.String()], id.String())) & platform.BoolOf(ok)
		}),
		"IsPredefinedLocale": binding.Func1(func(_ call, name wideText) platform.Bool {
			base := name.identifier().base()
			kind := inherit(base, localeLine).get("kind")
			return platform.BoolOf(isRecorded(base) && (kind == listedName || kind == otherName))
		}),
		"GetLocales": binding.Func2(listLocales),
		"GetLocaleInfoString": binding.Func5(func(c call, name wideText, kind textKind, to chars, room int32, user wideText) platform.Bool {
			return terminated(to, room, c.localeText(name.identifier(), kind, user))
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
			return terminated(to, room, c.format(name, "t%d", platform.BoolOf(isShort != 0)))
		}),
		"GetCalendars": binding.Func3(func(c call, name wideText, result mem.Ptr[calendarID], room int32) int32 {
			calendars := numbers(c.format(name, "c"))
			count := min(int32(len(calendars)), room)
			for i := range count {
				result.Slice(room)[i] = calendarID(calendars[i])
			}
			return count
		}),
		"GetCalendarInfo": binding.Func5(func(c call, name wideText, calendar calendarID, kind int32, to chars, room int32) resultCode {
			return fitted(to, room, c.calendarText(name, calendar, kind))
		}),
		"EnumCalendarInfo":     binding.Func5(listCalendarTexts),
		"GetLatestJapaneseEra": binding.Func0(func(call) int32 { return int32(len(japaneseEras) - 1) }),
		"GetJapaneseEraStartDate": binding.Func4(func(_ call, era uint32, year, month, day intPtr) platform.Bool {
			if int(era) >= len(japaneseEras) {
				return 0
			}
			*year.At(), *month.At(), *day.At() = japaneseEras[era][0], japaneseEras[era][1], japaneseEras[era][2]
			return 1
		}),
	}
}

// japaneseEras lists the first days of the modern eras.
var japaneseEras = [][3]int32{{1868, 10, 23}, {1912, 7, 30}, {1926, 12, 25}, {1989, 1, 8}, {2019, 5, 1}}

// formerTags are those from before BCP 47 that ICU replaces, as they read when taken for ordinary ones.
var formerTags = map[string]string{
	"art--LOJBAN": "jbo", "hy--AREVELA": "hy", "hy--AREVMDA": "hyw", "zh--GUOYU": "zh", "zh--HAKKA": "hak", "zh--XIANG": "hsn",
	"zh-GAN": "gan", "zh-MIN-NAN": "nan", "zh-WUU": "wuu", "zh-YUE": "yue", "@i=klingon": "tlh", "@i=navajo": "nv", "@i=hak": "hak",
	"@i=lux": "lb", "@i=ami": "ami", "@i=bnn": "bnn", "@i=pwn": "pwn", "@i=tao": "tao", "@i=tay": "tay", "@i=tsu": "tsu",
}

func (c call) format(name wideText, key string, args ...any) string {
	return c.formats(name.identifier(), regionDetails).get(fmt.Sprintf(key, args...))
}

func numbers(list string) (all []int32) {
	for text := range strings.SplitSeq(list, "|") {
		if n, err := strconv.ParseInt(text, 10, 32); err == nil {
			all = append(all, int32(n))
		}
	}
	return all
}

// A calendarID is a CalendarId.
type calendarID uint16

// calendarText falls back on the Gregorian calendar for one that the locale does not use.
func (c call) calendarText(name wideText, calendar calendarID, kind int32) string {
	const gregorian = 1
	return cmp.Or(c.format(name, "c%d.%d", calendar, kind), c.format(name, "c%d.%d", gregorian, kind))
}

func listCalendarTexts(c call, callback mem.Addr, name wideText, calendar calendarID, kind int32, context mem.Addr) platform.Bool {
	for value := range strings.SplitSeq(c.calendarText(name, calendar, kind), "|") {
		c.Thread.Call(c.Thread.Runtime.MethodAt(callback), c.Thread.Objects.NewString(value).At(abi.StringCharsOffset), context)
	}
	return 1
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
		return shorter(id.base())
	case longLanguageCode:
		return facts{localeLine(id.language), localeLine("+" + id.language)}.get(kind.key())
	case longRegionCode:
		return facts{localeLine("-" + id.region)}.get(kind.key())
	case localizedName, localizedLanguage:
		// DisplayName would swallow an exception from here. It only gets this far if it has the native name from before.
		if !hasDetails() {
			c.Thread.Crash(errors.New("vitro does not support " + omittedNames))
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
		return c.formats(id, extraDetails).get(kind.key())
	}
	return c.formats(id, regionDetails).get(kind.key())
}

// ownName spares the usual cultures the table of all names.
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
