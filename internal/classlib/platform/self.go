package platform

import (
	"bytes"
	"os"
	"os/exec"
	"time"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/selfimage"
)

// A program finds its executable in order to start itself again, or to find the files beside it. It may ask Environment.ProcessPath,
// the kernel's link, or Process.MainModule, which reads that link and the list of mappings. All three give one answer.

// A Self knows how to start the running program again, on vitro.
type Self interface {
	// Path returns an executable that does so.
	Path() (string, error)
	// Redirect changes a command that would run the program on another runtime.
	Redirect(command *exec.Cmd) error
}

// Executable returns Environment.ProcessPath.
func (p *Process) Executable() (string, error) {
	if p.hidesHost {
		return hiddenExecutable, nil
	}
	if p.Self == nil {
		return selfimage.Path()
	}
	return p.Self.Path()
}

// ReadLink is readlink(2), for the files that the runtime sees.
func (p *Process) ReadLink(name string, target []byte) (n int, err error) {
	if p.Self != nil && linux.IsOwnExecutableLink(name) {
		if path, err := p.Self.Path(); err == nil {
			return copy(target, path), nil
		}
	}
	err = p.Files.Examine(name, func(folder int, name string) (err error) {
		n, err = linux.ReadLinkAt(folder, name, target)
		return err
	})
	return n, err
}

// Open is [FileSystem.Open], but the process's list of mappings names the program's executable in place of vitro's.
func (p *Process) Open(name string, flags int, mode uint32) (int, error) {
	if p.Self != nil && flags&writes == 0 && linux.IsOwnMappingList(name) {
		if fd, err := p.openMappingList(name); err == nil {
			return fd, nil
		}
	}
	return p.Files.Open(name, flags, mode)
}

func (p *Process) openMappingList(name string) (int, error) {
	own, err := selfimage.Path()
	if err != nil {
		return -1, err
	}
	shown, err := p.Self.Path()
	if err != nil {
		return -1, err
	}
	list, err := os.ReadFile(name)
	if err != nil {
		return -1, err
	}
	const readOnly = 0o444
	list = bytes.ReplaceAll(list, []byte(" "+own+"\n"), []byte(" "+shown+"\n"))
	return linux.SealedFile("maps", list, readOnly, time.Now())
}
