package system

import (
	"fmt"
	"sync"

	"github.com/vitro/vitro/internal/binding"
	"github.com/vitro/vitro/internal/mem"
	"golang.org/x/sys/unix"
)

// The console reads keys with the terminal's line editing off, and puts its settings back when the program ends.
type terminal struct {
	mu sync.Mutex
	// original is nil until the settings have been changed.
	original *unix.Termios
	// ignoresBreak says that Ctrl+C is read as a key.
	ignoresBreak bool
}

// controlCharacters lists the system's in the order of the class library's.
var controlCharacters = [...]int{
	unix.VINTR, unix.VQUIT, unix.VERASE, unix.VKILL, unix.VEOF, unix.VTIME, unix.VMIN, unix.VSWTC, unix.VSTART, unix.VSTOP,
	unix.VSUSP, unix.VEOL, unix.VREPRINT, unix.VDISCARD, unix.VWERASE, unix.VLNEXT, unix.VEOL2,
}

func terminalFunctions() table {
	return table{
		"IsATty": binding.Func1(func(c call, fd descriptor) int32 {
			_, err := unix.IoctlGetTermios(c.fd(fd), unix.TCGETS)
			return c.Fail(err) + 1
		}),
		"GetWindowSize": binding.Func2(func(c call, fd descriptor, result mem.Ptr[unix.Winsize]) int32 {
			size, err := unix.IoctlGetWinsize(c.fd(fd), unix.TIOCGWINSZ)
			if err == nil {
				result.Set(*size)
			}
			return c.Fail(err)
		}),
		"GetControlCharacters": binding.Proc4(func(c call, names mem.Ptr[int32], values buffer, count int32, disabled buffer) {
			disabled.Set(0)
			clear(values.Slice(count))
			if settings, err := unix.IoctlGetTermios(c.fd(standardInput), unix.TCGETS); err == nil {
				for i, name := range names.Slice(count) {
					values.Slice(count)[i] = settings.Cc[controlCharacters[name]]
				}
			}
		}),
		"SetKeypadXmit": binding.Proc2(func(c call, fd descriptor, sequence text) {
			c.write(fd, buffer(sequence), int32(len(sequence.String())))
		}),
		"InitializeConsoleBeforeRead":  binding.Proc2(func(c call, least, timeout byte) { c.configureTerminal(least, timeout) }),
		"UninitializeConsoleAfterRead": binding.Proc0(func(call) {}), // Echo stays off between reads, as on .NET.
		"UninitializeTerminal":         binding.Proc0(func(c call) { c.RestoreTerminal() }),
		"ConfigureTerminalForChildProcess": binding.Proc1(func(c call, usesTerminal int32) {
			if usesTerminal != 0 {
				c.RestoreTerminal()
			}
		}),
		"StdinReady": binding.Func0(func(c call) int32 {
			c.configureTerminal(1, 0)
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(c.fd(standardInput)), Events: unix.POLLIN}}, 0)
			return boolean(ready > 0)
		}),
		"ReadStdin":         binding.Func2(func(c call, to buffer, size int32) int32 { return c.read(standardInput, to, size) }),
		"GetSignalForBreak": binding.Func0(func(c call) int32 { return boolean(!c.terminal.ignoresBreak) }),
		"SetSignalForBreak": binding.Func1(func(c call, signals int32) int32 {
			c.terminal.ignoresBreak = signals == 0
			return boolean(c.configureTerminal(1, 0))
		}),

		// Terminal descriptions hold printf formats, of which Go's verbs cover all that occur.
		"SNPrintF_1I": binding.Func4(func(_ call, to buffer, size int32, format text, value int32) int32 {
			return printInto(to, size, format, value)
		}),
		"SNPrintF_1S": binding.Func4(func(_ call, to buffer, size int32, format, value text) int32 {
			return printInto(to, size, format, value.String())
		}),
	}
}

func printInto[T int32 | string](to buffer, size int32, format text, value T) int32 {
	result := fmt.Sprintf(format.String(), value)
	fill(to, size, result)
	return int32(len(result))
}

// configureTerminal makes reads return single keys, and reports whether there is a terminal.
func (c call) configureTerminal(least, timeout byte) bool {
	t := &c.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.original == nil {
		original, err := unix.IoctlGetTermios(c.fd(standardInput), unix.TCGETS)
		if err != nil {
			return false
		}
		t.original = original
	}
	settings := *t.original
	settings.Iflag &^= unix.IXON | unix.IXOFF | unix.ICRNL | unix.INLCR | unix.IGNCR
	settings.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN
	if t.ignoresBreak {
		settings.Lflag &^= unix.ISIG
	}
	settings.Cc[unix.VMIN], settings.Cc[unix.VTIME] = least, timeout
	return unix.IoctlSetTermios(standardInput.number, unix.TCSETS, &settings) == nil
}

// RestoreTerminal puts back the settings that the program found.
func (l *Library) RestoreTerminal() {
	t := &l.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.original != nil {
		_ = unix.IoctlSetTermios(standardInput.number, unix.TCSETS, t.original) // A terminal that has gone needs nothing.
	}
}
