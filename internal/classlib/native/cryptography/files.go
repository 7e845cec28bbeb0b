package cryptography

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/vitro/vitro/internal/classlib/platform"
)

// largestFile is the most that is read as a certificate, a bundle of them or a revocation list.
const largestFile = 128 << 20

// open goes through the runtime's view of the files, and so is subject to its grants.
func (c call) open(path string, flags int) (*os.File, error) {
	fd, err := c.process.Files.Open(path, flags|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (c call) readFile(path string) (content []byte, err error) {
	c.thread.Block(func() {
		var file *os.File
		file, err = c.open(path, syscall.O_RDONLY)
		if err != nil {
			return
		}
		defer file.Close() //nolint:errcheck // It is only read.
		most := int(min(largestFile, c.thread.Runtime.Budget.Left()))
		content, err = io.ReadAll(io.LimitReader(file, int64(most)+1))
		if len(content) > most {
			err = fmt.Errorf("%s is larger than the limit of %d bytes", path, most)
		}
	})
	return content, err
}

func (c call) createFile(path string) (io.WriteCloser, error) {
	file, err := c.open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC)
	if err != nil {
		return nil, err
	}
	return countedFile{file, c.process.Writing}, nil
}

// A countedFile keeps to the runtime's limit on bytes written.
type countedFile struct {
	io.WriteCloser
	allowance *platform.Allowance
}

func (f countedFile) Write(data []byte) (int, error) {
	if err := f.allowance.Take(int64(len(data))); err != nil {
		return 0, err
	}
	return f.WriteCloser.Write(data)
}
