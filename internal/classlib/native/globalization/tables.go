package globalization

import (
	"sync"

	"github.com/vitro/vitro/internal/classlib/native/globalization/collation"
	"github.com/vitro/vitro/internal/classlib/native/globalization/ucd"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
)

func checkTable(err error) {
	if err != nil {
		panic(vm.Failf(contract.BadImageFormatException, "The program's culture data is damaged: %v. Copy or build it again.", err))
	}
}

// The tables are opened when first used, and shared by all runtimes.
var (
	characters = sync.OnceValue(ucd.Open)
	rootOrder  = sync.OnceValue(func() *collation.Root { return collation.Open(characters()) })
)
