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
	"github.com/vitro/vitro/internal/classlib/platform"
)

func childFunctions() table {
	replace := func(c call, path string, environment []string) int {
		return c.fail(syscall.Exec(path, textsAt(c.pointer(1)), environment))
	}
	return table{
		"system": func(c call) int {
			command, err := c.shell(c.text(0))
			if c.pointer(0) == 0 {
				return fromBool(err == nil)
			}
			if err == nil {
				err = c.start(command)
			}
			if err != nil {
				return c.fail(err)
			}
			return c.await(command)
		},
		"popen": popen,
		"pclose": func(c call) int {
			s := c.streams.all.Get(platform.Handle(c.long(0)))
			if s == nil || s.child == nil {
				return c.fail(unix.ECHILD)
			}
			closeStream(c)
			return c.await(s.child)
		},
		"waitpid": unconfined(func(c call) int {
			return c.Count(func() (int, error) { return unix.Wait4(c.int(0), optional[unix.WaitStatus](c, 1), c.int(2), nil) })
		}),
		"execv":  unconfined(func(c call) int { return replace(c, c.text(0), c.environment.All()) }),
		"execve": unconfined(func(c call) int { return replace(c, c.text(0), textsAt(c.pointer(2))) }),
		"execvp": unconfined(func(c call) int {
			if strings.Contains(c.text(0), "/") {
				return replace(c, c.text(0), c.environment.All())
			}
			folders, isSet := c.environment.Lookup("PATH")
			if !isSet {
				folders = "/bin:/usr/bin"
			}
			for folder := range strings.SplitSeq(folders, ":") {
				if path, err := exec.LookPath(cmp.Or(folder, ".") + "/" + c.text(0)); err == nil {
					return replace(c, path, c.environment.All())
				}
			}
			return c.fail(unix.ENOENT)
		}),
	}
}

func textsAt(array mem.Addr) (all []string) {
	for ; array != 0 && array.Word() != 0; array += mem.WordSize {
		all = append(all, array.Word().CString())
	}
	return all
}

func (c call) shell(line string) (*exec.Cmd, error) {
	command, err := c.shared().Command("/bin/sh")
	// With a nil environment it would get the process's.
	command.Args, command.Env = []string{"sh", "-c", line}, append([]string{}, c.environment.All()...)
	return command, err
}

// start leaves no child of a confined runtime behind.
func (c call) start(command *exec.Cmd) (err error) {
	c.Thread.Block(func() { err = command.Start() })
	if err == nil && c.Process.IsConfined() {
		context.AfterFunc(c.Thread.Runtime.Lifetime(), func() {
			_ = command.Process.Kill() // It has most likely ended.
			_, _ = command.Process.Wait()
		})
	}
	return err
}

// await returns a child's status as waitpid has it.
func (c call) await(command *exec.Cmd) int {
	c.Thread.Block(func() { _ = command.Wait() }) // The status says it all.
	if command.ProcessState == nil {
		return c.fail(unix.ECHILD)
	}
	return int(command.ProcessState.Sys().(syscall.WaitStatus))
}

func popen(c call) int {
	mode := strings.TrimSuffix(c.text(1), "e")
	if mode != "r" && mode != "w" {
		return c.null(unix.EINVAL)
	}
	var ends [2]int
	command, err := c.shell(c.text(0))
	if err == nil {
		err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	}
	if err != nil {
		return c.null(err)
	}
	ours := fromBool(mode == "w")
	theirs := os.NewFile(uintptr(ends[1-ours]), "pipe")
	defer theirs.Close() //nolint:errcheck // Nothing is written through it.
	if mode == "w" {
		command.Stdin = theirs
	} else {
		command.Stdout = theirs
	}
	fd, err := c.shared().Own(ends[ours], nil)
	if err == nil {
		err = c.start(command)
		if err != nil {
			c.shared().Close(fd)
		}
	}
	if err != nil {
		return c.null(err)
	}
	s := c.newStream(fd, unix.O_WRONLY*ours)
	s.child = command
	return c.addStream(s)
}
