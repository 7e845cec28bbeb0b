package system

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

const systemLog = "/dev/log"

// sendToLog drops the message if nobody listens or the listener is behind. So a log never stops a program.
func sendToLog(socket string, severity int32, message string) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd) //nolint:errcheck // A datagram is sent at once or not at all.
	const fromUser = 1 << 3
	entry := fmt.Appendf(nil, "<%d>%s %s: %s", fromUser|severity, time.Now().Format(time.Stamp), filepath.Base(os.Args[0]), message)
	_ = unix.Sendto(fd, entry, unix.MSG_DONTWAIT, &unix.SockaddrUnix{Name: socket})
}
