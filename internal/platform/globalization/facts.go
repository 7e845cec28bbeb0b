package globalization

import (
	"archive/zip"
	"cmp"
	_ "embed"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"github.com/vitro/vitro/internal/executable"
)

// These have the forms that gen/locales.cs describes.
var (
	//go:embed locales.txt
	localeData string
	//go:embed zones.txt
	zoneData string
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
	localeLines = sync.OnceValue(func() lines {
		unpack(executable.Locales)
		return readLines(localeData)
	})
	zoneLines = sync.OnceValue(func() lines { return readLines(zoneData) })
)

func localeLine(name string) line { return localeLines()[name] }

// detailFiles expand each file of the archive when it is first used.
var detailFiles = sync.OnceValue(func() map[string]func() lines {
	archive, err := zip.NewReader(strings.NewReader(detailData), int64(len(detailData)))
	checkTable(err)
	all := map[string]func() lines{}
	for _, file := range archive.File {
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
})

// A detailTable is a folder of the archive.
type detailTable string

const (
	regionDetails detailTable = "regions/"
	nameDetails   detailTable = "names/"
	zoneDetails   detailTable = "zones/"
)

func (t detailTable) line(name string) line {
	letter := "_"
	if name >= "a" {
		letter = name[:1]
	}
	if file := detailFiles()[string(t)+letter]; file != nil {
		return file()[name]
	}
	return ""
}
