package globalization

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"
)

// These have the forms that gen/locales.cs describes.
var (
	//go:embed locales.txt
	localeData string
	//go:embed zones.txt
	zoneData string
	//go:embed regions.zip
	regionData string
	//go:embed details.zip
	detailData string
)

// A line is fields, each with a tab before it, and then the end of the line.
type line string

func (l line) field(key string) (value string, ok bool) {
	_, value, ok = strings.Cut(string(l), "\t"+key+"=")
	if !ok {
		return "", false
	}
	return value[:strings.IndexAny(value, "\t\n")], true
}

// facts are lines that are searched in order.
type facts []line

// get returns the first value of a key, or nothing.
func (f facts) get(key string) string {
	for _, each := range f {
		if value, ok := each.field(key); ok {
			return value
		}
	}
	return ""
}

// lines are those of a table, by their names.
type lines map[string]line

func readLines(text string) lines {
	all := lines{}
	for each := range strings.Lines(text) {
		if name := each[:strings.IndexAny(each, "\t\n")]; !strings.HasPrefix(name, "#") {
			all[name] = line(each[len(name):])
		}
	}
	return all
}

func withoutLastPart(name string) string { return name[:max(strings.LastIndexByte(name, '-'), 0)] }

// inherit returns the line of a name and those of its ancestors.
func inherit(name string, find func(name string) line) facts {
	all := facts{find(name)}
	for name != "" {
		parent, _ := all[len(all)-1].field("^")
		name = cmp.Or(parent, withoutLastPart(name))
		all = append(all, find(name))
	}
	return all
}

var (
	localeLines = sync.OnceValue(func() lines { return readLines(localeData) })
	zoneLines   = sync.OnceValue(func() lines { return readLines(zoneData) })
)

func localeLine(name string) line { return localeLines()[name] }
