package libc

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
)

// termios is the C library's, which has more characters than the system's, and the speeds.
type termios struct {
	input, output, control, local uint32
	line                          uint8
	characters                    [32]uint8
	inputSpeed, outputSpeed       uint32
}

func terminalFunctions() table {
	// request is an ioctl whose argument is the function's second.
	request := func(number uint) function {
		return func(c call) int { return c.status(func() error { return unix.IoctlSetInt(c.fd(0), number, c.int(1)) }) }
	}
	speed := func(c call) int { return int(at[termios](c, 0).control & unix.CBAUD) }
	setSpeed := func(c call) int {
		if c.mode(1)&^unix.CBAUD != 0 {
			return c.fail(unix.EINVAL)
		}
		t := at[termios](c, 0)
		t.control = t.control&^unix.CBAUD | c.mode(1)
		t.inputSpeed = c.mode(1)
		t.outputSpeed = c.mode(1)
		return 0
	}
	return table{
		"isatty": func(c call) int {
			if err := checkTerminal(c.fd(0)); err != nil {
				return c.null(err)
			}
			return 1
		},
		"ttyname":   namesFile(terminalName),
		"ttyname_r": namesFileInto(terminalName),
		"ioctl": func(c call) int {
			const nonBlocking = 0x5421
			switch c.mode(1) {
			case unix.TCGETS, unix.TIOCGWINSZ, unix.TIOCINQ, nonBlocking:
				return onFile(unix.SYS_IOCTL)(c)
			}
			return unconfined(onFile(unix.SYS_IOCTL))(c)
		},
		"tcgetattr": func(c call) int {
			s, err := unix.IoctlGetTermios(c.fd(0), unix.TCGETS)
			if err == nil {
				t := at[termios](c, 1)
				*t = termios{input: s.Iflag, output: s.Oflag, control: s.Cflag, local: s.Lflag, line: s.Line}
				t.inputSpeed = s.Cflag & unix.CBAUD
				t.outputSpeed = t.inputSpeed
				copy(t.characters[:], s.Cc[:])
			}
			return c.fail(err)
		},
		"tcsetattr": setTerminal,
		"cfmakeraw": func(c call) int {
			t := at[termios](c, 0)
			t.input &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
			t.output &^= unix.OPOST
			t.local &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
			t.control = t.control&^(unix.CSIZE|unix.PARENB) | unix.CS8
			t.characters[unix.VMIN], t.characters[unix.VTIME] = 1, 0
			return 0
		},
		"cfgetispeed": speed, "cfgetospeed": speed, "cfsetispeed": setSpeed, "cfsetospeed": setSpeed, "cfsetspeed": setSpeed,
		"tcflush": request(unix.TCFLSH),
		"tcflow":  request(unix.TCXONC),
		"tcdrain": func(c call) int { return c.status(func() error { return unix.IoctlSetInt(c.fd(0), unix.TCSBRK, 1) }) },
		"tcsendbreak": func(c call) int {
			const millisecondsPerUnit = 100
			return c.status(func() error {
				return unix.IoctlSetInt(c.fd(0), unix.TCSBRKP, (max(c.int(1), 0)+millisecondsPerUnit-1)/millisecondsPerUnit)
			})
		},
		"tcgetpgrp": func(c call) int {
			group, err := unix.IoctlGetUint32(c.fd(0), unix.TIOCGPGRP)
			return c.result(int(group), err)
		},

		"posix_openpt": func(c call) int { return openFile(c, terminalMultiplexer, c.int(0), 0) },
		"grantpt": func(c call) int {
			_, err := peerName(c.fd(0))
			return c.fail(err)
		},
		"unlockpt":  func(c call) int { return c.fail(unix.IoctlSetPointerInt(c.fd(0), unix.TIOCSPTLCK, 0)) },
		"ptsname":   namesFile(peerName),
		"ptsname_r": namesFileInto(peerName),
		"openpty":   unconfined(openTerminal),
	}
}

func setTerminal(c call) int {
	const lastMoment = 2 // TCSAFLUSH. The requests are in the order of the moments.
	if c.mode(1) > lastMoment {
		return c.fail(unix.EINVAL)
	}
	t := at[termios](c, 2)
	s := unix.Termios{Iflag: t.input, Oflag: t.output, Cflag: t.control, Lflag: t.local, Line: t.line}
	copy(s.Cc[:], t.characters[:])
	return c.status(func() error { return unix.IoctlSetTermios(c.fd(0), unix.TCSETS+uint(c.mode(1)), &s) })
}

const terminalMultiplexer = "/dev/ptmx"

func checkTerminal(fd int) error {
	_, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	return err
}

func namesFile(find func(fd int) (string, error)) function {
	return func(c call) int {
		name, err := find(c.fd(0))
		if err != nil {
			return c.null(err)
		}
		return c.constant(name)
	}
}

// namesFileInto is namesFile with the caller's memory.
func namesFileInto(find func(fd int) (string, error)) function {
	return returningErrno(func(c call) int {
		name, err := find(c.fd(0))
		if err == nil && !putAtMost(c.pointer(1), c.size(2), name) {
			err = unix.ERANGE
		}
		return c.fail(err)
	})
}

func terminalName(fd int) (string, error) {
	if err := checkTerminal(fd); err != nil {
		return "", err
	}
	return os.Readlink(fmt.Sprint("/proc/self/fd/", fd))
}

func peerName(fd int) (string, error) {
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	return fmt.Sprint("/dev/pts/", number), err
}

func openTerminal(c call) int {
	const flags = unix.O_RDWR | unix.O_NOCTTY
	ours := openFile(c, terminalMultiplexer, flags, 0)
	if ours < 0 {
		return -1
	}
	name, err := peerName(ours)
	if err == nil {
		err = unix.IoctlSetPointerInt(ours, unix.TIOCSPTLCK, 0)
	}
	theirs := c.fail(err)
	if err == nil {
		theirs = openFile(c, name, flags, 0)
	}
	if theirs < 0 {
		closeFile(c, ours)
		return -1
	}
	*at[int32](c, 0) = int32(ours)
	*at[int32](c, 1) = int32(theirs)
	if c.pointer(2) != 0 {
		put(c.pointer(2), name)
	}
	if c.pointer(4) != 0 {
		c.fail(unix.IoctlSetWinsize(theirs, unix.TIOCSWINSZ, at[unix.Winsize](c, 4)))
	}
	if settings := c.pointer(3); settings != 0 {
		c.args.Integers = []mem.Word{mem.Word(theirs), 0, settings.Word()}
		setTerminal(c)
	}
	return 0
}
