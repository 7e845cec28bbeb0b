package control

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// roleVariable makes the test's executable the other process. It holds "server", or the name of a socket to connect to.
const roleVariable = "CONTROL_TEST_ROLE"

func TestMain(m *testing.M) {
	role := os.Getenv(roleVariable)
	switch role {
	case "":
		os.Exit(m.Run())
	case "server":
		must(Offer("echo", echo))
		fmt.Println(offered.listener.Addr())
		must(io.Copy(io.Discard, os.Stdin))
	default:
		conn := must(net.Dial("unix", role))
		_, _ = io.WriteString(conn, "echo\n") // The other side may have hung up already.
		answer, _ := conn.Read(make([]byte, 1))
		fmt.Println(answer, "bytes")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func echo(conn net.Conn) { _, _ = io.Copy(conn, conn) }

// start returns the id of another process, and the first line that it prints.
func start(t *testing.T, role string, user *syscall.Credential) (process int, line string) {
	child := exec.Command("/proc/self/exe")
	child.Dir = "/"
	child.Env = []string{roleVariable + "=" + role}
	child.SysProcAttr = &syscall.SysProcAttr{Credential: user}
	input := must(child.StdinPipe())
	output := must(child.StdoutPipe())
	if err := child.Start(); err != nil {
		if user != nil {
			t.Skip("this user cannot start a process as another:", err)
		}
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(input.Close(), child.Wait()); err != nil {
			t.Error(err)
		}
	})
	return child.Process.Pid, strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestAServiceTakesOverTheConnection(t *testing.T) {
	process, _ := start(t, "server", nil)
	if !slices.Contains(must(Processes()), process) {
		t.Error("the process is not listed")
	}
	conn := must(Dial(process, "echo"))
	defer conn.Close() //nolint:errcheck // All has been read.
	must(io.WriteString(conn, "hello\n"))
	if got := must(bufio.NewReader(conn).ReadString('\n')); got != "hello\n" {
		t.Errorf("the echo is %q", got)
	}
	if _, err := Dial(process, "other"); err == nil || !strings.Contains(err.Error(), `does not offer the service "other"`) {
		t.Errorf("an unknown service gives %v", err)
	}
}

func TestTheSocketLastsAsLongAsAService(t *testing.T) {
	_, err := Dial(os.Getpid(), "first")
	wantError(t, err, ErrNotListening)
	withdrawFirst := must(Offer("first", echo))
	withdrawSecond := must(Offer("second", echo))
	if _, err := Offer("second", echo); err == nil {
		t.Error("a name was given twice")
	}
	withdrawFirst()
	withdrawFirst()
	wantError(t, must(Dial(os.Getpid(), "second")).Close(), nil)
	withdrawSecond()
	_, err = Dial(os.Getpid(), "second")
	wantError(t, err, ErrNotListening)
	_, err = Dial(1<<30, "second")
	wantError(t, err, ErrNoProcess)
}

func TestANameAloneProvesNothing(t *testing.T) {
	process, name := start(t, "server", nil)
	lookalike := must(net.Listen("unix", fmt.Sprintf("%s%d/0", namePrefix, process)))
	defer lookalike.Close() //nolint:errcheck // It has nothing to flush.
	if found := must(socketOf(process, must(listeners())[process])); found.name != name {
		t.Errorf("found %s, want %s", found.name, name)
	}
	_, err := dialSocket(lookalike.Addr().String(), process, "echo")
	wantError(t, err, ErrNotListening)
}

func TestUsersAreKeptApart(t *testing.T) {
	stranger := &syscall.Credential{Uid: uint32(os.Geteuid() + 1), Gid: uint32(os.Getegid() + 1)}
	process, name := start(t, "server", stranger)
	if slices.Contains(must(Processes()), process) {
		t.Error("another user's process is listed")
	}
	_, err := Dial(process, "echo")
	wantError(t, err, ErrOtherUser)
	_, err = dialSocket(name, process, "echo")
	wantError(t, err, ErrOtherUser)

	_, name = start(t, "server", nil)
	if _, answer := start(t, name, stranger); answer != "0 bytes" {
		t.Errorf("another user was sent %s", answer)
	}
	if _, answer := start(t, name, nil); answer != "1 bytes" {
		t.Errorf("the owner was sent %s", answer)
	}
}
