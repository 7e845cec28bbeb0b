//go:build !amd64

package native

import (
	"errors"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// IsAvailable says that there is a back end for this processor. There is none, so Get gives no machine to call these.
const IsAvailable = false

func run(mem.Addr, mem.Addr, *abi.Server) { panic(errors.ErrUnsupported) }

func faultHandlerAddress() mem.Addr { panic(errors.ErrUnsupported) }

func sampleHandlerAddress() mem.Addr { panic(errors.ErrUnsupported) }

func sharingSampleHandlerAddress() mem.Addr { panic(errors.ErrUnsupported) }
