package control

import (
	"cmp"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A peer is the other end of a connection, as the kernel saw it when that connected or began to listen.
type peer struct{ process, user int }

func peerOf(conn net.Conn) (peer, error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return peer{}, err
	}
	var credentials *unix.Ucred
	var refusal error
	err = raw.Control(func(fd uintptr) {
		credentials, refusal = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err := cmp.Or(err, refusal); err != nil {
		return peer{}, err
	}
	return peer{process: int(credentials.Pid), user: int(credentials.Uid)}, nil
}

// isOwnUser makes no exception for root. In a user namespace, one number stands for all the users that it has no name for.
// That number proves nothing there, even if it is this process's own.
func isOwnUser(user int) bool {
	return user == os.Geteuid() && (user != unnamedUser() || namesEveryUser())
}

func unnamedUser() int {
	const usual = 65534
	text, _ := os.ReadFile("/proc/sys/kernel/overflowuid") // Without it, the text is no number.
	user, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return usual
	}
	return user
}

func namesEveryUser() bool {
	text, _ := os.ReadFile("/proc/self/uid_map") // Without it, the answer is no.
	return slices.Equal(strings.Fields(string(text)), []string{"0", "0", "4294967295"})
}
