package system

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/platform"
)

const systemLog = "/dev/log"

// FromUser is the facility of a program that names no other.
const FromUser = 1 << 3

// ProgramTag is what such a program is called in the log.
func ProgramTag(process *platform.Process) string {
	name := os.Args[0]
	if process.HidesHost() {
		name, _ = process.Executable() // The stand-in never fails.
	}
	return filepath.Base(name)
}

// Log writes to the system's log, which a confined runtime cannot. The priority has the facility and the severity.
func Log(c call, priority int, tag, message string) {
	if !c.Process.IsConfined() {
		c.Thread.Block(func() { sendToLog(systemLog, priority, tag, message) })
	}
}

// sendToLog drops the message if nobody listens or the listener is behind. So a log never stops a program.
func sendToLog(socket string, priority int, tag, message string) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd) //nolint:errcheck // A datagram is sent at once or not at all.
	entry := fmt.Appendf(nil, "<%d>%s %s: %s", priority, time.Now().Format(time.Stamp), tag, message)
	_ = unix.Sendto(fd, entry, unix.MSG_DONTWAIT, &unix.SockaddrUnix{Name: socket})
}

func logFunctions(streams *Streams) table {
	log := func(fd Descriptor) binding.Function[call] {
		return binding.Proc2(func(c call, from buffer, size int32) { streams.Write(c, fd, from, size) })
	}
	return table{
		"Log":      log(standardOutput),
		"LogError": log(standardError),
		// Trace and Debug write here.
		"SysLog": binding.Proc3(func(c call, severity int32, format, message text) {
			Log(c, FromUser|int(severity), ProgramTag(c.Process), strings.Replace(format.String(), "%s", message.String(), 1))
		}),
	}
}
