package globalization

import (
	"cmp"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// A calendarID is a CalendarId.
type calendarID uint16

func calendarFunctions() table {
	return table{
		"GetCalendars": binding.Func3(func(c call, name wideText, result mem.Ptr[calendarID], room int32) int32 {
			calendars := numbers(c.format(name, "c"))
			count := min(int32(len(calendars)), room)
			for i := range count {
				result.Slice(room)[i] = calendarID(calendars[i])
			}
			return count
		}),
		"GetCalendarInfo": binding.Func5(func(c call, name wideText, calendar calendarID, kind int32, to chars, room int32) resultCode {
			return writeResult(to, room, c.calendarText(name, calendar, kind))
		}),
		"EnumCalendarInfo":     binding.Func5(listCalendarTexts),
		"GetLatestJapaneseEra": binding.Func0(func(call) int32 { return int32(len(japaneseEras) - 1) }),
		"GetJapaneseEraStartDate": binding.Func4(func(_ call, era uint32, year, month, day intPtr) platform.Bool {
			if int(era) >= len(japaneseEras) {
				return 0
			}
			start := japaneseEras[era]
			year.Set(start.year)
			month.Set(start.month)
			day.Set(start.day)
			return 1
		}),
	}
}

// japaneseEras lists the first days of the modern eras.
var japaneseEras = []struct{ year, month, day int32 }{{1868, 10, 23}, {1912, 7, 30}, {1926, 12, 25}, {1989, 1, 8}, {2019, 5, 1}}

// calendarText falls back on the Gregorian calendar for one that the locale does not use.
func (c call) calendarText(name wideText, calendar calendarID, kind int32) string {
	const gregorian = 1
	return cmp.Or(c.format(name, "c%d.%d", calendar, kind), c.format(name, "c%d.%d", gregorian, kind))
}

func listCalendarTexts(c call, callback mem.Addr, name wideText, calendar calendarID, kind int32, context mem.Addr) platform.Bool {
	for value := range strings.SplitSeq(c.calendarText(name, calendar, kind), "|") {
		text := c.thread.Objects.NewString(value)
		c.thread.Call(c.thread.Runtime.MethodAt(callback), text.At(abi.StringCharsOffset).Word(), context.Word())
	}
	return 1
}
