package globalization

import (
	"sync"

	"github.com/vitro/vitro/internal/base/executable"
	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
	"github.com/vitro/vitro/internal/runtime/vm"
)

// Tables returns the embedded files that a built executable holds deflated.
func Tables() map[executable.Table]string {
	return map[executable.Table]string{
		executable.Locales:    localeData,
		executable.Characters: ucd.Data,
		executable.Collation:  collation.RootData,
		executable.Tailorings: collation.RuleData,
	}
}

// Details returns the embedded file that only the users of CultureInfo, RegionInfo and TimeZoneInfo can need.
func Details() string { return detailData }

func unpack(table executable.Table) { checkTable(table.Unpack()) }

func checkTable(err error) {
	if err != nil {
		panic(vm.Failf("System.BadImageFormatException", "The program's culture data is damaged: %v. Copy or build it again.", err))
	}
}

// The tables are opened when first used, and shared by all runtimes.
var (
	characters = sync.OnceValue(func() *ucd.Database {
		unpack(executable.Characters)
		return ucd.Open()
	})
	rootOrder = sync.OnceValue(func() *collation.Root {
		unpack(executable.Collation | executable.Tailorings)
		return collation.Open(characters())
	})
)
