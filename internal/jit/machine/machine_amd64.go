package machine

import (
	"github.com/vitro/vitro/internal/abi"
	"github.com/vitro/vitro/internal/mem"
)

// IsAvailable says that there is a back end for this processor.
const IsAvailable = true

//go:noescape
func run(context, enter mem.Addr, server *abi.Server)

func faultHandlerAddress() mem.Addr

func sampleHandlerAddress() mem.Addr
