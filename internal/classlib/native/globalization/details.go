package globalization

import (
	"archive/zip"
	"cmp"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// The facts that few programs need are compressed, and a built program may lack most of them.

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

func hasDetails() bool { return !selfimage.Lacks(detailData) }

// isCalledBy reports whether a method of the class library is on the stack.
func (c call) isCalledBy(owner, method string) bool {
	for frame := range c.thread.Frames() {
		if m := frame.Method; m != nil && m.Name() == method && m.Owner().Name() == owner {
			return true
		}
	}
	return false
}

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

// Details returns the embedded file that only the users of CultureInfo, RegionInfo and TimeZoneInfo can need.
func Details() string { return detailData }
