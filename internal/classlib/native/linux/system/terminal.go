package system

import (
	"fmt"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// A terminal holds the settings of the standard input.
//
// The console reads keys with the terminal's line editing off. It puts the settings back for a child, and when the program ends.
type terminal struct {
	descriptors *Descriptors
	streams     *Streams
	signals     *Signals

	mu            sync.Mutex
	isInitialized bool
	// original is nil if there is no terminal, and current until its settings have been changed.
	original, current *unix.Termios
	// ignoresBreak says that Ctrl+C is read as a key.
	ignoresBreak                  bool
	isReading, isLent, isRestored bool
	// keypadMode is what makes the terminal send the keys that its description lists, and keypadOutput where that is written.
	keypadMode   []byte
	keypadOutput Descriptor
}

// A terminalMode is how keys are read: a read returns once it has the least number, or after the timeout in tenths of a second.
type terminalMode struct {
	least, timeout byte
	isForChild     bool
	// waitsForForeground says that a process in the background is stopped until it may change the settings.
	waitsForForeground bool
}

// controlCharacters lists the system's in the order of the class library's.
var controlCharacters = [...]int{
	unix.VINTR, unix.VQUIT, unix.VERASE, unix.VKILL, unix.VEOF, unix.VTIME, unix.VMIN, unix.VSWTC, unix.VSTART, unix.VSTOP,
	unix.VSUSP, unix.VEOL, unix.VREPRINT, unix.VDISCARD, unix.VWERASE, unix.VLNEXT, unix.VEOL2,
}

func (t *terminal) functions() table {
	return table{
		"InitializeTerminalAndSignalHandling": binding.Func0(func(c call) int32 {
			t.locked(c, t.initialize)
			return 1
		}),
		"IsATty": binding.Func1(func(c call, fd Descriptor) int32 {
			_, err := unix.IoctlGetTermios(t.descriptors.Number(fd), unix.TCGETS)
			return succeeded(c, err)
		}),
		"GetWindowSize": binding.Func2(func(c call, fd Descriptor, result mem.Ptr[unix.Winsize]) int32 {
			size, err := unix.IoctlGetWinsize(t.descriptors.Number(fd), unix.TIOCGWINSZ)
			result.Set(*size)
			return c.Fail(err)
		}),
		"GetControlCharacters": binding.Proc4(t.getControlCharacters),
		"SetKeypadXmit": binding.Proc2(func(c call, fd Descriptor, sequence text) {
			mode := []byte(sequence.String())
			t.locked(c, func() {
				t.keypadMode, t.keypadOutput = mode, fd
				t.enterKeypadMode()
			})
		}),
		"InitializeConsoleBeforeRead":      binding.Proc2(t.beginReading),
		"UninitializeConsoleAfterRead":     binding.Proc0(t.endReading),
		"UninitializeTerminal":             binding.Proc0(func(c call) { c.Thread.Block(t.restore) }),
		"ConfigureTerminalForChildProcess": binding.Proc1(func(c call, usesTerminal int32) { t.lend(c, usesTerminal != 0) }),
		"StdinReady": binding.Func0(func(c call) int32 {
			t.beginReading(c, 1, 0)
			defer t.endReading(c)
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(t.descriptors.Number(standardInput)), Events: unix.POLLIN}}, 0)
			return boolean(ready > 0)
		}),
		"ReadStdin": binding.Func2(func(c call, to buffer, size int32) int32 { return t.streams.Read(c, standardInput, to, size) }),
		"GetSignalForBreak": binding.Func0(func(c call) (signals int32) {
			t.locked(c, func() { signals = boolean(!t.ignoresBreak) })
			return signals
		}),
		"SetSignalForBreak": binding.Func1(t.setSignalForBreak),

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

func (t *terminal) getControlCharacters(_ call, names mem.Ptr[int32], values buffer, count int32, disabled buffer) {
	disabled.Set(0)
	clear(values.Slice(count))
	settings, err := unix.IoctlGetTermios(t.descriptors.Number(standardInput), unix.TCGETS)
	if err != nil {
		return
	}
	for i, name := range names.Slice(count) {
		if name >= 0 && int(name) < len(controlCharacters) {
			values.Slice(count)[i] = settings.Cc[controlCharacters[name]]
		}
	}
}

// locked runs a function, which may block, with the lock held. After the first change of the settings it watches the signals
// that end or continue the process, so as to put the settings right then.
func (t *terminal) locked(c call, use func()) {
	isFirstChange := false
	c.Thread.Block(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		wasChanged := t.current != nil
		use()
		isFirstChange = !wasChanged && t.current != nil
	})
	if isFirstChange {
		t.signals.watch(c, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGCONT)
	}
}

func (t *terminal) initialize() {
	if t.isInitialized {
		return
	}
	t.isInitialized = true
	if original, err := unix.IoctlGetTermios(t.descriptors.Number(standardInput), unix.TCGETS); err == nil {
		t.original = original
		t.ignoresBreak = original.Lflag&unix.ISIG == 0
	}
}

func (t *terminal) enterKeypadMode() {
	if len(t.keypadMode) > 0 {
		_, _ = unix.Write(t.descriptors.Number(t.keypadOutput), t.keypadMode) // Without it, only some keys are not known.
	}
}

func (t *terminal) beginReading(c call, least, timeout byte) {
	t.locked(c, func() {
		t.isReading = true
		_ = t.configure(terminalMode{least: least, timeout: timeout, waitsForForeground: true}) // Input need not be a terminal.
	})
}

// endReading leaves the echo off, as .NET does.
func (t *terminal) endReading(c call) { t.locked(c, func() { t.isReading = false }) }

func (t *terminal) setSignalForBreak(c call, signals int32) int32 {
	var err error
	t.locked(c, func() {
		before := t.ignoresBreak
		t.ignoresBreak = signals == 0
		err = t.configure(terminalMode{least: 1, waitsForForeground: true})
		if err != nil {
			t.ignoresBreak = before
		}
	})
	return succeeded(c, err)
}

// lend gives children the usual settings, or takes the terminal back from the last. A read that is under way keeps it.
func (t *terminal) lend(c call, isLent bool) {
	t.locked(c, func() {
		if t.isReading {
			return
		}
		if t.current != nil {
			*t.current = unix.Termios{}                                 // A child may have left any settings.
			_ = t.configure(terminalMode{least: 1, isForChild: isLent}) // A terminal that has gone needs none.
		}
		if !isLent {
			t.enterKeypadMode()
		}
	})
}

// resume is for a process that was stopped, during which the shell had its own settings.
func (t *terminal) resume(c call) {
	t.locked(c, func() {
		if t.isLent {
			return
		}
		if t.current != nil {
			_ = t.apply(*t.current, false) // A terminal that has gone needs no settings.
		}
		t.enterKeypadMode()
	})
}

func (t *terminal) configure(mode terminalMode) error {
	if t.original == nil {
		return unix.ENOTTY
	}
	t.isLent = mode.isForChild
	settings := *t.original
	settings.Lflag |= unix.ISIG
	if t.ignoresBreak {
		settings.Lflag &^= unix.ISIG
	}
	if !mode.isForChild {
		settings.Iflag &^= unix.IXON | unix.IXOFF | unix.ICRNL | unix.INLCR | unix.IGNCR
		settings.Lflag &^= unix.ECHO | unix.ICANON | unix.IEXTEN
	}
	settings.Cc[unix.VMIN], settings.Cc[unix.VTIME] = mode.least, mode.timeout
	if t.current == nil && settings == *t.original || t.current != nil && settings == *t.current {
		return nil
	}
	return t.apply(settings, mode.waitsForForeground)
}

func (t *terminal) apply(settings unix.Termios, waitsForForeground bool) error {
	if t.isRestored {
		return nil
	}
	if waitsForForeground || !isInBackground() {
		if err := unix.IoctlSetTermios(int(standardInput), unix.TCSETS, &settings); err != nil {
			return err
		}
	}
	t.current = &settings
	return nil
}

// isInBackground reports whether changing the terminal's settings would stop the process.
func isInBackground() bool {
	group, err := unix.IoctlGetUint32(int(standardInput), unix.TIOCGPGRP)
	return err == nil && int(group) != unix.Getpgrp()
}

// restore puts back the settings that the program found, for good.
func (t *terminal) restore() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current != nil {
		_ = t.apply(*t.original, false) // A terminal that has gone needs nothing.
	}
	t.isRestored = true
}

// succeeded returns 1, or sets errno and returns 0.
func succeeded(c call, err error) int32 {
	c.Fail(err)
	return boolean(err == nil)
}
