package system

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// textsAt reads a C array of strings that ends with null.
func textsAt(array mem.Addr) []string {
	all := []string{}
	for ; array.LoadAddr() != 0; array += mem.WordSize {
		all = append(all, array.LoadAddr().CString())
	}
	return all
}

func (ch *Children) spawn(c call, path text, args, environment mem.Addr, dir text,
	pipesIn, pipesOut, pipesErr, hasUser int32, uid, gid uint32, groups mem.Ptr[uint32], groupCount int32,
	pid, in, out, errOut mem.Ptr[int32]) int32 {
	hasNull := path == 0 || args == 0 || environment == 0 || slices.Contains([]mem.Ptr[int32]{pid, in, out, errOut}, 0)
	if hasNull || (pipesIn|pipesOut|pipesErr|hasUser)&^1 != 0 || groupCount < 0 || groupCount > 0 && groups == 0 {
		return c.Fail(unix.EINVAL)
	}
	command, err := Command(c, path.String(), dir.String())
	command.Args = textsAt(args)
	command.Env = slices.DeleteFunc(textsAt(environment), func(v string) bool { return slices.Contains(c.Process.OwnVariables, v) })
	if _, isInMemory := c.Process.Files.InMemory(command.Path); isInMemory && err == nil {
		err = passProgram(c, command)
	}
	for _, file := range command.ExtraFiles {
		defer file.Close() //nolint:errcheck // It was only read.
	}
	if err == nil && c.Process.Self != nil {
		err = c.Process.Self.Redirect(command)
	}
	if hasUser != 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: credentialOf(uid, gid, groups.Slice(groupCount))}
	}
	ends := [...]mem.Ptr[int32]{in, out, errOut}
	for stream, isPiped := range [...]int32{pipesIn, pipesOut, pipesErr} {
		ends[stream].Set(-1)
		if isPiped == 0 || err != nil {
			continue
		}
		var childEnd *os.File
		childEnd, err = ch.pipeStream(command, Descriptor(stream), ends[stream])
		if childEnd != nil {
			defer childEnd.Close() //nolint:errcheck // Nothing is written through it.
		}
	}
	pid.Set(-1)
	if err == nil {
		c.Thread.Block(func() { err = ch.start(command) })
	}
	if err == nil {
		pid.Set(int32(command.Process.Pid))
		return 0
	}
	for _, end := range ends {
		_ = ch.descriptors.Close(c, Descriptor(int(end.Get()))) // Those that were never made fail.
	}
	return c.Fail(err)
}

// passProgram lets a command start a program that is only in memory. The child keeps the descriptor, through which the
// interpreter of a script reads it.
func passProgram(c call, command *exec.Cmd) error {
	fd, err := c.Process.Files.Open(command.Path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	command.ExtraFiles = []*os.File{os.NewFile(uintptr(fd), command.Path)}
	command.Path = "/proc/self/fd/3"
	return nil
}

// pipeStream connects one of a child's standard streams to a new pipe. It returns the child's end, if it got so far as to make one.
func (ch *Children) pipeStream(command *exec.Cmd, stream Descriptor, ownEnd mem.Ptr[int32]) (*os.File, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	ours, theirs := pipe[0], pipe[1]
	if stream == standardInput {
		ours, theirs = theirs, ours
	}
	childEnd := os.NewFile(uintptr(theirs), "pipe")
	switch stream {
	case standardInput:
		command.Stdin = childEnd
	case standardOutput:
		command.Stdout = childEnd
	default:
		command.Stderr = childEnd
	}
	ours, err := ch.descriptors.Own(ours, nil)
	ownEnd.Set(int32(ours))
	return childEnd, err
}

// credentialOf lets a user who may not set groups keep those that it has, if they give no more rights than were asked for.
func credentialOf(uid, gid uint32, groups []uint32) *syscall.Credential {
	own, err := os.Getgroups()
	hasOther := err != nil || slices.ContainsFunc(own, func(group int) bool { return !slices.Contains(groups, uint32(group)) })
	return &syscall.Credential{Uid: uid, Gid: gid, Groups: groups, NoSetGroups: os.Geteuid() != 0 && !hasOther}
}

// Command returns a command with the runtime's streams, and the system's names for its program and folder.
func Command(c call, program, dir string) (command *exec.Cmd, err error) {
	command = &exec.Cmd{Path: program, Dir: dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	switch {
	case !c.Process.HasProcesses():
		c.Process.Grants.Refuse(platform.ToStartProgram, program)
		return command, unix.EPERM
	case !c.Process.IsConfined():
		return command, nil
	}
	// A reader could not be taken back from a child that has ended, and a grandchild may hold the output for ever.
	grants := c.Process.Grants
	command.Stdin = nil
	command.Stdout = grants.Stdout
	command.Stderr = grants.Stderr
	command.WaitDelay = time.Second
	if file, ok := grants.Stdin.(*os.File); ok {
		command.Stdin = file
	}
	command.Path, err = c.Process.Files.SystemPath(program)
	if dir == "" && c.Process.Files.IsInFS(".") {
		command.Dir = "/" // The system has no name for the runtime's working folder.
	} else if err == nil {
		command.Dir, err = c.Process.Files.SystemPath(cmp.Or(dir, "."))
	}
	return command, err
}
