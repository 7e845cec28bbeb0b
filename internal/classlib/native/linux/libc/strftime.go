package libc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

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
		'Y': {year, 1}, 'C': {year / 100, 2}, 'y': {year % 100, 2}, 'G': {weekYear, 1}, 'g': {weekYear % 100, 2},
		'm': {int(d.month) + 1, 2}, 'V': {week, 2}, 'U': {(day + 7 - weekday) / 7, 2}, 'W': {(day + 7 - (weekday+6)%7) / 7, 2},
		'd': {int(d.day), 2}, 'e': {int(d.day), 2}, 'j': {day + 1, 3}, 'w': {weekday, 1}, 'u': {(weekday+6)%7 + 1, 1},
		'H': {hour, 2}, 'k': {hour, 2}, 'I': {(hour+11)%12 + 1, 2}, 'l': {(hour+11)%12 + 1, 2},
		'M': {int(d.minute), 2}, 'S': {int(d.second), 2},
	}[verb]
	return pair[0], pair[1], ok
}

func (d *date) words(verb byte) (string, bool) {
	composites := map[byte]string{
		'c': "%a %b %e %T %Y", 'D': "%m/%d/%y", 'x': "%D", 'F': "%Y-%m-%d",
		'T': "%H:%M:%S", 'X': "%T", 'R': "%H:%M", 'r': "%I:%M:%S %p",
	}
	if format, ok := composites[verb]; ok {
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
	half := "AM"
	if d.hour >= 12 {
		half = "PM"
	}
	text, ok := map[byte]string{
		'A': weekday, 'a': weekday[:3], 'B': month, 'b': month[:3], 'h': month[:3],
		'p': half, 'P': half, 'n': "\n", 't': "\t", '%': "%",
	}[verb]
	return text, ok
}
