package libc

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// children has the functions that start programs.
type children struct {
	environment *platform.Environment
	stdio       *stdio
}

func (ch *children) functions() table {
	replace := func(c call, path string, environment []string) int {
		return c.fail(syscall.Exec(path, textsAt(c.pointer(1)), environment))
	}
	return table{
		"system": func(c call) int {
			command, err := ch.shell(c, c.text(0))
			if c.pointer(0) == 0 {
				return fromBool(err == nil)
			}
			if err == nil {
				err = startChild(c, command)
			}
			if err != nil {
				return c.fail(err)
			}
			return awaitChild(c, command)
		},
		"popen": ch.popen,
		"pclose": func(c call) int {
			child := ch.stdio.childOf(c.long(0))
			if child == nil {
				return c.fail(unix.ECHILD)
			}
			ch.stdio.closeStream(c)
			return awaitChild(c, child)
		},
		"waitpid": unconfined(func(c call) int {
			return c.count(func() (int, error) { return unix.Wait4(c.int(0), optional[unix.WaitStatus](c, 1), c.int(2), nil) })
		}),
		"execv":  unconfined(func(c call) int { return replace(c, c.text(0), ch.environment.All()) }),
		"execve": unconfined(func(c call) int { return replace(c, c.text(0), textsAt(c.pointer(2))) }),
		"execvp": unconfined(func(c call) int {
			if strings.Contains(c.text(0), "/") {
				return replace(c, c.text(0), ch.environment.All())
			}
			folders, isSet := ch.environment.Lookup("PATH")
			if !isSet {
				folders = "/bin:/usr/bin"
			}
			for folder := range strings.SplitSeq(folders, ":") {
				if path, err := exec.LookPath(cmp.Or(folder, ".") + "/" + c.text(0)); err == nil {
					return replace(c, path, ch.environment.All())
				}
			}
			return c.fail(unix.ENOENT)
		}),
	}
}

func textsAt(array mem.Addr) (all []string) {
	for ; array != 0 && array.LoadAddr() != 0; array += mem.WordSize {
		all = append(all, array.LoadAddr().CString())
	}
	return all
}

func (ch *children) shell(c call, line string) (*exec.Cmd, error) {
	command, err := system.Command(c.platform(), "/bin/sh", "")
	command.Args = []string{"sh", "-c", line}
	command.Env = append([]string{}, ch.environment.All()...) // With nil it would get the process's.
	return command, err
}

// startChild leaves no child of a confined runtime behind.
func startChild(c call, command *exec.Cmd) (err error) {
	c.thread.Block(func() { err = command.Start() })
	if err == nil && c.process.IsConfined() {
		context.AfterFunc(c.thread.Runtime.Lifetime(), func() {
			_ = command.Process.Kill() // It has most likely ended.
			_, _ = command.Process.Wait()
		})
	}
	return err
}

// awaitChild returns a child's status as waitpid has it.
func awaitChild(c call, command *exec.Cmd) int {
	c.thread.Block(func() { _ = command.Wait() }) // The status says it all.
	if command.ProcessState == nil {
		return c.fail(unix.ECHILD)
	}
	return int(command.ProcessState.Sys().(syscall.WaitStatus))
}

func (ch *children) popen(c call) int {
	mode := strings.TrimSuffix(c.text(1), "e")
	if mode != "r" && mode != "w" {
		return c.null(unix.EINVAL)
	}
	var ends [2]int
	command, err := ch.shell(c, c.text(0))
	if err == nil {
		err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	}
	if err != nil {
		return c.null(err)
	}
	ourEnd, theirEnd := ends[0], ends[1]
	access := unix.O_RDONLY
	if mode == "w" {
		ourEnd, theirEnd = theirEnd, ourEnd
		access = unix.O_WRONLY
	}
	theirs := os.NewFile(uintptr(theirEnd), "pipe")
	defer theirs.Close() //nolint:errcheck // Nothing is written through it.
	if mode == "w" {
		command.Stdin = theirs
	} else {
		command.Stdout = theirs
	}
	fd, err := c.descriptors.Own(ourEnd, nil)
	if err == nil {
		err = startChild(c, command)
		if err != nil {
			closeFile(c, fd)
		}
	}
	if err != nil {
		return c.null(err)
	}
	s := ch.stdio.newStream(c, fd, access)
	s.child = command
	return ch.stdio.addStream(s)
}
