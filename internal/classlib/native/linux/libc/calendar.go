package libc

import (
	"cmp"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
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

func dateOf(c call, t time.Time) date {
	name, offset := t.Zone()
	return date{int32(t.Second()), int32(t.Minute()), int32(t.Hour()), int32(t.Day()), int32(t.Month() - 1), int32(t.Year() - firstYear),
		int32(t.Weekday()), int32(t.YearDay() - 1), int32(fromBool(t.IsDST())), offset, mem.Addr(c.constant(name))}
}

func greenwich(call) *time.Location { return time.FixedZone("GMT", 0) }

// zoneOf follows TZ, which is the name of a zone or POSIX's rule for one.
func zoneOf(c call, environment *platform.Environment) *time.Location {
	name, isSet := environment.Lookup("TZ")
	if _, processHasOne := os.LookupEnv("TZ"); !isSet && !processHasOne && !c.process.IsConfined() {
		return time.Local
	}
	name = strings.TrimPrefix(name, ":")
	if strings.HasPrefix(name, "/") {
		if zone, err := zoneInFile(c, name); err == nil {
			return zone
		}
	} else if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	// Go reads a rule only as the end of a zone file. This one has one kind of time, with no name, and no transitions.
	zeros := func(count int) string { return strings.Repeat("\x00", count) }
	const one = "\x00\x00\x00\x01"
	emptyZone := "TZif2" + zeros(31) + one + one + zeros(7)
	zone, _ := time.LoadLocationFromTZData(name, []byte(emptyZone+emptyZone+"\n"+name+"\n"))
	return cmp.Or(zone, time.UTC)
}

func zoneInFile(c call, path string) (*time.Location, error) {
	const mostBytes = 1 << 20
	fd, err := c.process.Files.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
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

func calendarFunctions(environment *platform.Environment) table {
	localZone := func(c call) *time.Location { return zoneOf(c, environment) }
	const textSize = 64
	result := func(c call) mem.Addr { return c.slot("date", mem.SizeOf[date]()) }
	split := func(zone func(call) *time.Location, place func(call) mem.Addr) function {
		return func(c call) int {
			const farthest = 1 << 55 // The year must fit.
			if abs(*at[int](c, 0)) > farthest {
				return c.null(unix.EOVERFLOW)
			}
			mem.Store(place(c), dateOf(c, time.Unix(*at[int64](c, 0), 0).In(zone(c))))
			return int(place(c))
		}
	}
	normalize := func(c call, t time.Time) int {
		*at[date](c, 0) = dateOf(c, t)
		return int(t.Unix())
	}
	describe := func(c call, d date) int {
		putAtMost(c.slot("asctime", textSize), textSize, formatDate("%c\n", &d))
		return int(c.slot("asctime", textSize))
	}
	given := func(c call) mem.Addr { return c.pointer(1) }
	return table{
		"gmtime":      split(greenwich, result),
		"gmtime_r":    split(greenwich, given),
		"timegm":      func(c call) int { return normalize(c, at[date](c, 0).in(greenwich(c))) },
		"localtime":   split(localZone, result),
		"localtime_r": split(localZone, given),
		"mktime":      func(c call) int { return normalize(c, at[date](c, 0).moment(localZone(c))) },
		"tzset":       func(call) int { return 0 }, // TZ is read at each call.
		"asctime":     func(c call) int { return describe(c, *at[date](c, 0)) },
		"ctime":       func(c call) int { return describe(c, dateOf(c, time.Unix(*at[int64](c, 0), 0).In(localZone(c)))) },
		"strftime": func(c call) int {
			text := formatDate(c.text(2), at[date](c, 3))
			fits := putAtMost(c.pointer(0), c.size(1), text)
			if !fits {
				return 0
			}
			return len(text)
		},
	}
}
