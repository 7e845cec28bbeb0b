package globalization

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/executable"
	"github.com/vitro/vitro/internal/mem"
	"github.com/vitro/vitro/internal/platform"
)

// localeData has the form that gen/locales.cs describes.
//
//go:embed locales.txt
var localeData string

var localeLines = sync.OnceValue(func() map[string]string {
	unpack(executable.Locales)
	lines := map[string]string{}
	for line := range strings.Lines(localeData[strings.IndexByte(localeData, '\n')+1:]) {
		name := line[:strings.IndexAny(line, "\t\n")]
		lines[name] = line[len(name):]
	}
	return lines
})

// A locale is a name in UTF-16, which may end with an underscore and a sort order.
type locale mem.Addr

func (l locale) name() string {
	id, _ := parseIdentifier(mem.Addr(l).WideString())
	return id.base()
}

// canonical gives each part of a name its usual case.
func canonical(name string) string {
	parts := strings.Split(strings.ToLower(name), "-")
	for i, part := range parts {
		switch {
		case i == 0:
		case len(part) == 4:
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		default:
			parts[i] = strings.ToUpper(part)
		}
	}
	return strings.Join(parts, "-")
}

// field returns a fact about a locale, or else about the nearest one that has a shorter name.
func (l locale) field(format string, args ...any) (value string, ok bool) {
	key := "\t" + fmt.Sprintf(format, args...) + "="
	for name := l.name(); ; name = name[:max(strings.LastIndexByte(name, '-'), 0)] {
		if _, value, ok = strings.Cut(localeLines()[name], key); ok {
			return value[:strings.IndexAny(value, "\t\n")], true
		}
		if name == "" {
			return "", false
		}
	}
}

func (l locale) numbers(format string, args ...any) (all []int32) {
	value, _ := l.field(format, args...)
	for text := range strings.SplitSeq(value, "|") {
		if n, err := strconv.Atoi(text); err == nil {
			all = append(all, int32(n))
		}
	}
	return all
}

// calendarField falls back on the Gregorian calendar for one that the locale does not use.
func (l locale) calendarField(calendar uint16, kind int32) string {
	value, ok := l.field("c%d.%d", calendar, kind)
	if !ok {
		value, _ = l.field("c1.%d", kind)
	}
	return value
}

// inEnglish replaces the names that are asked for in the user's language.
var inEnglish = map[uint32]uint32{0x02: 0x72, 0x6F: 0x1001, 0x06: 0x1002}

// japaneseEras lists the first days of the modern eras.
var japaneseEras = [][3]int32{{1868, 9, 8}, {1912, 7, 30}, {1926, 12, 25}, {1989, 1, 8}, {2019, 5, 1}}

func localeFunctions() table {
	return table{
		"LoadICU":              binding.Func0(func(call) platform.Bool { return 1 }),
		"GetDefaultLocaleName": binding.Func2(func(c call, to chars, room int32) platform.Bool { return terminated(to, room, c.defaultLocale()) }),
		"GetLocaleName": binding.Func3(func(_ call, l locale, to chars, room int32) platform.Bool {
			id, ok := parseIdentifier(mem.Addr(l).WideString())
			return terminated(to, room, id.String()) & platform.BoolOf(ok)
		}),
		"IsPredefinedLocale": binding.Func1(func(_ call, l locale) platform.Bool { return platform.BoolOf(localeLines()[l.name()] != "") }),
		"GetLocales":         binding.Func2(listLocales),
		"GetLocaleInfoString": binding.Func5(func(_ call, l locale, kind uint32, to chars, room int32, _ locale) platform.Bool {
			value, ok := l.field("s%x", cmp.Or(inEnglish[kind], kind))
			return terminated(to, room, value) & platform.BoolOf(ok)
		}),
		"GetLocaleInfoInt": binding.Func3(func(_ call, l locale, kind uint32, result intPtr) platform.Bool {
			return platform.Bool(copy(result.Slice(1), l.numbers("i%x", kind)))
		}),
		"GetLocaleInfoGroupingSizes": binding.Func4(func(_ call, l locale, kind uint32, first, second intPtr) platform.Bool {
			sizes := l.numbers("g%x", kind)
			*first.At(), *second.At() = sizes[0], sizes[1]
			return 1
		}),
		"GetLocaleTimeFormat": binding.Func4(func(_ call, l locale, isShort platform.Bool, to chars, room int32) platform.Bool {
			format, _ := l.field("t%d", isShort)
			return terminated(to, room, format)
		}),
		"GetCalendars": binding.Func3(func(_ call, l locale, result mem.Ptr[uint16], room int32) int32 {
			calendars := l.numbers("c")
			for i := range min(len(calendars), int(room)) {
				result.Slice(room)[i] = uint16(calendars[i])
			}
			return min(int32(len(calendars)), room)
		}),
		"GetCalendarInfo": binding.Func5(func(_ call, l locale, calendar uint16, kind int32, to chars, room int32) int32 {
			return int32(shortBuffer) * int32(1-terminated(to, room, l.calendarField(calendar, kind)))
		}),
		"EnumCalendarInfo": binding.Func5(func(c call, callback mem.Addr, l locale, calendar uint16, kind int32, context mem.Addr) platform.Bool {
			for value := range strings.SplitSeq(l.calendarField(calendar, kind), "|") {
				c.Call(c.MethodAt(callback), c.NewString(value).At(abi.StringCharsOffset), context)
			}
			return 1
		}),
		"GetLatestJapaneseEra": binding.Func0(func(call) int32 { return int32(len(japaneseEras) - 1) }),
		"GetJapaneseEraStartDate": binding.Func4(func(_ call, era uint32, year, month, day intPtr) platform.Bool {
			if int(era) >= len(japaneseEras) {
				return 0
			}
			*year.At(), *month.At(), *day.At() = japaneseEras[era][0], japaneseEras[era][1], japaneseEras[era][2]
			return 1
		}),

		// Told that these are not known, the class library uses a zone's own abbreviations, and finds no zone by a Windows name.
		"GetTimeZoneDisplayName": binding.Func5(func(call, locale, chars, int32, chars, int32) int32 { return int32(unknownError) }),
		"WindowsIdToIanaId":      binding.Func4(func(call, chars, mem.Addr, chars, int32) int32 { return 0 }),
		"IanaIdToWindowsId":      binding.Func3(func(call, chars, chars, int32) int32 { return 0 }),
	}
}

// defaultLocale reads a POSIX name such as de_DE.UTF-8. The C locale is the invariant culture.
func (c call) defaultLocale() (name string) {
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		value, _ := c.world.Variable(variable)
		name = cmp.Or(name, value)
	}
	if name = name[:strings.IndexAny(name+".", ".@")]; name == "C" || name == "POSIX" {
		return ""
	}
	return canonical(strings.ReplaceAll(name, "_", "-"))
}

// listLocales writes each name after its length. Given no buffer it only measures.
func listLocales(_ call, to chars, room int32) int32 {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(localeLines()))[1:] {
		list.WriteString(string(rune(len(name))) + name)
	}
	return encode(to, room, list.String())
}
