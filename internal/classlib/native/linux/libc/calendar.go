package libc

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/vitro/vitro/internal/base/mem"
	"golang.org/x/sys/unix"
)

// A date is struct tm. Its months count from 0, and its years from 1900.
type date struct {
	second, minute, hour, day, month, year, weekday, yearDay, isSummer int32
	offset                                                             int
	zone                                                               mem.Addr
}

const firstYear = 1900

func (d *date) in(zone *time.Location) time.Time {
	return time.Date(int(d.year)+firstYear, time.Month(d.month+1), int(d.day), int(d.hour), int(d.minute), int(d.second), 0, zone)
}

func (c call) dateOf(t time.Time) date {
	name, offset := t.Zone()
	return date{int32(t.Second()), int32(t.Minute()), int32(t.Hour()), int32(t.Day()), int32(t.Month() - 1), int32(t.Year() - firstYear),
		int32(t.Weekday()), int32(t.YearDay() - 1), int32(fromBool(t.IsDST())), offset, mem.Addr(c.constant(name))}
}

func greenwich(call) *time.Location { return time.FixedZone("GMT", 0) }

// localZone follows TZ, which is the name of a zone or POSIX's rule for one.
func localZone(c call) *time.Location {
	name, isSet := c.environment.Lookup("TZ")
	if _, processHasOne := os.LookupEnv("TZ"); !isSet && !processHasOne && !c.Process.IsConfined() {
		return time.Local
	}
	name = strings.TrimPrefix(name, ":")
	if strings.HasPrefix(name, "/") {
		if zone, err := c.zoneInFile(name); err == nil {
			return zone
		}
	} else if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	// Go reads a rule only as the end of a zone file. This one has one kind of time, with no name, and no transitions.
	const emptyZone = "TZif2" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		"\x00\x00\x00\x01\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00"
	zone, _ := time.LoadLocationFromTZData(name, []byte(emptyZone+emptyZone+"\n"+name+"\n"))
	return cmp.Or(zone, time.UTC)
}

func (c call) zoneInFile(path string) (*time.Location, error) {
	const mostBytes = 1 << 20
	fd, err := c.Process.Files.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close() //nolint:errcheck // It is only read.
	data, err := io.ReadAll(io.LimitReader(file, mostBytes))
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(path, data)
}

// moment finds when a zone's clocks show a date. One that they show twice is the first, and one that they skip is read by
// the offset before the change. A date that claims a season is taken at its word.
func (d *date) moment(zone *time.Location) time.Time {
	const day = 24 * time.Hour
	clock := d.in(time.UTC)
	byOffsetOf := func(sample time.Time) time.Time {
		_, offset := sample.Zone()
		return clock.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	isExact := func(t time.Time) bool { return byOffsetOf(t).Equal(t) }
	t := byOffsetOf(clock.Add(-day).In(zone))
	if later := byOffsetOf(clock.Add(day).In(zone)); !isExact(t) && isExact(later) {
		t = later
	}
	if d.isSummer < 0 || t.IsDST() == (d.isSummer > 0) && isExact(t) {
		return t
	}
	for distance := day; distance < 366*day; distance += 7 * day {
		for _, sample := range []time.Time{t.Add(-distance), t.Add(distance)} {
			if sample.IsDST() == (d.isSummer > 0) {
				return byOffsetOf(sample)
			}
		}
	}
	// The zone has no such season, so it is taken to differ by an hour.
	return t.Add(time.Duration(fromBool(t.IsDST())-fromBool(d.isSummer > 0)) * time.Hour)
}

func calendarFunctions() table {
	const textSize = 64
	result := func(c call) mem.Addr { return c.slot("date", int(unsafe.Sizeof(date{}))) }
	split := func(zone func(call) *time.Location, place func(call) mem.Addr) function {
		return func(c call) int {
			const farthest = 1 << 55 // The year must fit.
			if abs(*at[int](c, 0)) > farthest {
				return c.null(unix.EOVERFLOW)
			}
			mem.Store(place(c), c.dateOf(time.Unix(*at[int64](c, 0), 0).In(zone(c))))
			return int(place(c))
		}
	}
	normalize := func(c call, t time.Time) int {
		*at[date](c, 0) = c.dateOf(t)
		return int(t.Unix())
	}
	describe := func(c call, d date) int {
		putAtMost(c.slot("asctime", textSize), textSize, formatDate("%c\n", &d))
		return int(c.slot("asctime", textSize))
	}
	given := func(c call) mem.Addr { return c.pointer(1) }
	return table{
		"gmtime": split(greenwich, result), "gmtime_r": split(greenwich, given),
		"timegm":    func(c call) int { return normalize(c, at[date](c, 0).in(greenwich(c))) },
		"localtime": split(localZone, result), "localtime_r": split(localZone, given),
		"mktime":  func(c call) int { return normalize(c, at[date](c, 0).moment(localZone(c))) },
		"tzset":   func(call) int { return 0 }, // TZ is read at each call.
		"asctime": func(c call) int { return describe(c, *at[date](c, 0)) },
		"ctime":   func(c call) int { return describe(c, c.dateOf(time.Unix(*at[int64](c, 0), 0).In(localZone(c)))) },
		"strftime": func(c call) int {
			text := formatDate(c.text(2), at[date](c, 3))
			return len(text) * fromBool(putAtMost(c.pointer(0), c.size(1), text))
		},
	}
}

var datePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%([-_0^#]*)(\d{0,4})[EO]?((?s).)`) })

func formatDate(format string, d *date) string {
	return datePattern().ReplaceAllStringFunc(format, func(match string) string {
		parts := datePattern().FindStringSubmatch(match)
		flags, verb := parts[1], parts[3][0]
		width, _ := strconv.Atoi(parts[2]) // No digits mean zero.
		padding := ""
		if last := strings.LastIndexAny(flags, "-_0"); last >= 0 {
			padding = flags[last : last+1]
		}
		if value, usual, ok := d.number(verb); ok {
			switch {
			case padding == "-":
				return fmt.Sprintf("%*d", width, value)
			case padding == "_", padding == "" && strings.IndexByte("ekl", verb) >= 0:
				return fmt.Sprintf("%*d", max(width, usual), value)
			}
			return fmt.Sprintf("%0*d", max(width, usual), value)
		}
		text, ok := d.words(verb)
		switch swapsCase := strings.Contains(flags, "#"); {
		case !ok:
			text = match
		case verb == 'P', swapsCase && (verb == 'p' || verb == 'Z'):
			text = strings.ToLower(text)
		case strings.Contains(flags, "^"), swapsCase && strings.IndexByte("aAbBh", verb) >= 0:
			text = strings.ToUpper(text)
		}
		return conversion{flags: strings.Trim(padding, "-"), width: width}.pad("", text, true)
	})
}

func (d *date) number(verb byte) (value, width int, ok bool) {
	year := int(d.year) + firstYear
	day := int(d.yearDay)
	weekday := int(d.weekday)
	hour := int(d.hour)
	weekYear, week := d.in(time.UTC).ISOWeek()
	pair, ok := map[byte][2]int{
		'Y': {year, 1}, 'C': {year / 100, 2}, 'y': {year % 100, 2}, 'G': {weekYear, 1}, 'g': {weekYear % 100, 2}, 'm': {int(d.month) + 1, 2},
		'V': {week, 2}, 'U': {(day + 7 - weekday) / 7, 2}, 'W': {(day + 7 - (weekday+6)%7) / 7, 2},
		'd': {int(d.day), 2}, 'e': {int(d.day), 2}, 'j': {day + 1, 3}, 'w': {weekday, 1}, 'u': {(weekday+6)%7 + 1, 1},
		'H': {hour, 2}, 'k': {hour, 2}, 'I': {(hour+11)%12 + 1, 2}, 'l': {(hour+11)%12 + 1, 2}, 'M': {int(d.minute), 2}, 'S': {int(d.second), 2},
	}[verb]
	return pair[0], pair[1], ok
}

func (d *date) words(verb byte) (string, bool) {
	if format, ok := map[byte]string{'c': "%a %b %e %T %Y", 'D': "%m/%d/%y", 'x': "%D", 'F': "%Y-%m-%d", 'T': "%H:%M:%S", 'X': "%T", 'R': "%H:%M", 'r': "%I:%M:%S %p"}[verb]; ok {
		return formatDate(format, d), true
	}
	// A program may declare the structure without its last two fields, so they are read only when they are needed.
	switch verb {
	case 'Z':
		return d.zone.CString(), true
	case 'z':
		return d.in(time.FixedZone("", d.offset)).Format("-0700"), true
	case 's':
		return strconv.FormatInt(d.in(time.FixedZone("", d.offset)).Unix(), 10), true
	}
	weekday := time.Weekday(d.weekday).String()
	month := time.Month(d.month + 1).String()
	half := [...]string{"AM", "PM"}[fromBool(d.hour >= 12)]
	text, ok := map[byte]string{'A': weekday, 'a': weekday[:3], 'B': month, 'b': month[:3], 'h': month[:3], 'p': half, 'P': half, 'n': "\n", 't': "\t", '%': "%"}[verb]
	return text, ok
}
