package globalization

import (
	"cmp"
	"strings"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

func zoneFunctions() table {
	return table{
		"GetTimeZoneDisplayName": binding.Func5(zoneName),
		"WindowsIdToIanaId": binding.Func4(func(_ call, name wideText, region mem.Addr, to chars, room int32) int32 {
			const world = "001"
			zones := facts{zoneLines()["="+name.String()]}
			zone := zones.get(world)
			if region != 0 {
				zone = cmp.Or(zones.get(region.CString()), zone)
			}
			return lengthIfFits(to, room, zone)
		}),
		"IanaIdToWindowsId": binding.Func3(func(_ call, zone wideText, to chars, room int32) int32 {
			name, _ := zoneLines()[zone.String()].field("w")
			return lengthIfFits(to, room, name)
		}),
	}
}

// A zoneNameKind is a TimeZoneDisplayNameType.
type zoneNameKind uint32

const standardName zoneNameKind = 1

func zoneName(c call, locale, zone wideText, kind zoneNameKind, to chars, room int32) resultCode {
	const unknownZone = "0"
	id, ok := parseIdentifier(locale.String())
	language, isKnown := id.nearest()
	if !isKnown {
		language, _ = c.locales.fallback()
	}
	// TimeZoneInfo asks for this one as it starts, which must not cost it the table of all.
	if kind == standardName && zone.String() == "UTC" {
		return writeResult(to, room, inherit(language, localeLine).get("utc"))
	}
	// A program that was built without the names has no reference to TimeZoneInfo, which still asks for those of the local zone.
	// Told that there are none, that uses the zone's own abbreviations.
	if !hasDetails() && c.isCalledBy("CachedData", "CreateLocal") {
		return unknownError
	}
	number, _ := zoneLines()[zone.String()].field("n")
	names := strings.Split(inherit(language, zoneDetails.line).get(cmp.Or(number, unknownZone)), "|")
	if !ok || int(kind) >= len(names) {
		return unknownError
	}
	return writeResult(to, room, names[kind])
}
