package globalization

import (
	"archive/zip"
	"cmp"
	_ "embed"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/runtime/vm"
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

func shorter(name string) string { return name[:max(strings.LastIndexByte(name, '-'), 0)] }

// inherit returns the line of a name and those of its ancestors.
func inherit(name string, find func(name string) line) facts {
	all := facts{find(name)}
	for name != "" {
		parent, _ := all[len(all)-1].field("^")
		name = cmp.Or(parent, shorter(name))
		all = append(all, find(name))
	}
	return all
}

var (
	localeLines = sync.OnceValue(func() lines { return readLines(localeData) })
	zoneLines   = sync.OnceValue(func() lines { return readLines(zoneData) })
)

func localeLine(name string) line { return localeLines()[name] }

// An archive has a function for each of its files, which expands that when it is first used.
type archive map[string]func() lines

var (
	regionArchive = sync.OnceValue(func() archive { return openArchive(regionData) })
	detailArchive = sync.OnceValue(func() archive {
		if !hasDetails() {
			panic(vm.Unsupported(omittedNames))
		}
		return openArchive(detailData)
	})
)

const omittedNames = "the names of cultures and time zones in a built program that has no reference to CultureInfo, RegionInfo or" +
	" TimeZoneInfo; build it with --include-all"

// isCalledBy reports whether a method of the class library is on the stack.
func (c call) isCalledBy(owner, method string) bool {
	for frame := range c.Thread.Frames() {
		if m := frame.Method; m != nil && m.Name() == method && m.Owner().Name() == owner {
			return true
		}
	}
	return false
}

func hasDetails() bool { return !selfimage.Lacks(detailData) }

func openArchive(data string) archive {
	files, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	checkTable(err)
	all := archive{}
	for _, file := range files.File {
		all[file.Name] = sync.OnceValue(func() lines {
			stored, err := file.OpenRaw()
			checkTable(err)
			var text strings.Builder
			_, err = io.Copy(&text, brotli.NewReader(stored))
			checkTable(err)
			return readLines(text.String())
		})
	}
	return all
}

// A detailTable is a folder of an archive.
type detailTable string

const (
	regionDetails detailTable = "regions/"
	extraDetails  detailTable = "extras/"
	nameDetails   detailTable = "names/"
	zoneDetails   detailTable = "zones/"
)

func (t detailTable) line(name string) line {
	group := name[:min(len(name), 1)]
	if t == zoneDetails {
		group, _, _ = strings.Cut(name, "-")
	}
	files := detailArchive
	if t == regionDetails {
		files = regionArchive
	}
	if file := files()[string(t)+cmp.Or(group, "_")]; file != nil {
		return file()[name]
	}
	return ""
}
