package native

import (
	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/compiler/abi"
)

// IsAvailable says that there is a back end for this processor.
const IsAvailable = true

//go:noescape
func run(context, enter mem.Addr, server *abi.Server)

func faultHandlerAddress() mem.Addr

func sampleHandlerAddress() mem.Addr

func sharingSampleHandlerAddress() mem.Addr
