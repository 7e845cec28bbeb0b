package system

import (
	"net"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/vitro/vitro/internal/classlib/platform"
)

func TestSendToLog(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "log")
	sendToLog(socket, FromUser|7, ProgramTag(new(platform.Process)), "nobody listens")
	listener, err := net.ListenPacket("unixgram", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // It is only read.
	// Far more than the queue holds.
	for range 2000 {
		sendToLog(socket, FromUser|7, ProgramTag(new(platform.Process)), "100% done")
	}
	entry := make([]byte, 200)
	size, _, err := listener.ReadFrom(entry)
	if want := regexp.MustCompile(`^<15>\w{3} [ \d]\d \d\d:\d\d:\d\d system\.test: 100% done$`); err != nil || !want.Match(entry[:size]) {
		t.Errorf("got %q, %v", entry[:size], err)
	}
}
