//go:build linux

package isolate

import (
	"io/fs"
	"time"

	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/runtime/engine"
)

// An op is the first thing in a message.
//
// A request goes on with the number by which it can be cancelled, or zero. Every message ends with the ids that its sender has let go of.
type op uint8

const (
	// A request is answered by one of these. A failure has only an error.
	opReply op = iota
	opFailure

	// Either side asks for these.
	opStream
	opIterate
	opNext
	opCloseCursor

	// The host asks for these.
	opStart
	opRunProgram
	opLoad
	opLoadBytes
	opNewScope
	opUnload
	opExports
	opRun
	opMakeFunction
	opCallFunction
	opCallPlain
	opCallName
	opCallMember
	opDecode
	opStats
	opFreeValues
	opClose

	// The guest asks for these. Only a callback may come in place of an answer, on the line of the host's call.
	opCallback
	opFetch
	opCollect
	opEnded
	opNow
	opDial
	opListen
	opStat
	opReadDir
	opOpen
	opOpenToWrite
	opMemoryFile
	opBundle
	opDescribe
	opReadFile
	opReadPack
	opIdentify
	opRefused

	lastOp = opRefused
)

// runsProgram reports whether a request is one of the caller's own calls, whose goroutine may be given callbacks.
func (request op) runsProgram() bool {
	switch request {
	case opExports, opMakeFunction, opStats, opFreeValues, opClose:
		return false
	}
	return true
}

// A setup is what the guest makes its runtime from.
type setup struct {
	Container container.Summary
	// Framework is "" if there is a bundle.
	Framework string

	MaxMemory, MaxBytesWritten int64
	MaxThreads, MaxOpenFiles   int
	Grace                      time.Duration

	// These are streams of the host's, or zero.
	Stdin, Stdout, Stderr, Random valueID
	Env                           []string
	Folders                       []folderSetup
	Dir                           string

	HasNetwork, Dials, Listens, HasClock, ReportsRefusals bool
}

// A folderSetup with no Path is an FS of the host's, which the guest names by its index.
type folderSetup struct {
	Path, At string
	Writable bool
}

// A programSetup is what a whole program needs beyond that.
type programSetup struct {
	App  app.Description
	Args []string

	Tier                 engine.Tier
	Disabled             opt.PassSet
	Verify, StressCycles bool
	Stress               int
}

// A fileDescription is what the guest learns of a file in an FS.
type fileDescription struct {
	Name     string
	Size     int64
	Mode     fs.FileMode
	Modified time.Time
}
