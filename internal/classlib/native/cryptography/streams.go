package cryptography

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/channel"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
)

// A stream is OpenSSL's BIO: a queue of bytes, which may have come from a file or go to one.
type stream struct {
	channel.Queue
	// content is all of a file that is read, and file is one that is written.
	content []byte
	file    *os.File
}

func (s *stream) Size() int { return 2 * len(s.content) }

func (s *stream) Close() {
	if s.file != nil {
		_ = s.file.Close() // It is only ever a cache, and has no buffer.
	}
}

// largestFile is the most that is read as a certificate, a bundle of them or a revocation list.
const largestFile = 128 << 20

// open is subject to the runtime's grants.
func (c call) open(path string, flags int) (*os.File, error) {
	fd, err := c.process.Files.Open(path, flags|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (c call) readFile(path string) (content []byte, err error) {
	c.Thread.Block(func() {
		var file *os.File
		file, err = c.open(path, syscall.O_RDONLY)
		if err != nil {
			return
		}
		defer file.Close() //nolint:errcheck // It is only read.
		most := min(largestFile, c.Thread.Runtime.Budget.Left())
		content, err = io.ReadAll(io.LimitReader(file, int64(most)+1))
		if len(content) > most {
			err = fmt.Errorf("%s is larger than the limit of %d bytes", path, most)
		}
	})
	return content, err
}

func (c call) createFile(path string) (*os.File, error) {
	return c.open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC)
}

// takeDER empties a stream, and returns what it had.
func (c call) takeDER(h handle) []byte { return get[*stream](c, h).Drain() }

// takePEM reads a stream up to the end of the first block that has one of the labels.
func (c call) takePEM(h handle, labels ...string) []byte {
	s := get[*stream](c, h)
	der, rest := pki.NextPEM(s.Drain(), labels...)
	s.Replace(rest)
	return der
}

func streamFunctions() table {
	pending := binding.Func1(func(c call, h handle) int32 { return int32(get[*stream](c, h).Len()) })
	return table{
		"CreateMemoryBio": binding.Func0(func(c call) handle { return c.hold(new(stream)) }),
		"BioNewFile": binding.Func2(func(c call, path, mode text) handle {
			if mode.String() == "wb" {
				file, err := c.createFile(path.String())
				return c.holdMade(&stream{file: file}, err)
			}
			content, err := c.readFile(path.String())
			s := &stream{content: content}
			s.Replace(content)
			return c.holdMade(s, err)
		}),
		"BioDestroy":     binding.Func1(func(c call, h handle) result { c.release(h); return success }),
		"BioCtrlPending": pending, "GetMemoryBioSize": pending,
		"BioWrite": binding.Func3(func(c call, h handle, data buffer, size int32) int32 {
			get[*stream](c, h).Add(data.Slice(size))
			return size
		}),
		"BioRead": binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
			return int32(get[*stream](c, h).Take(to.Slice(room)))
		}),
		"BioGets": binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
			s := get[*stream](c, h)
			line := []byte(nil)
			for next := []byte{0}; len(line) < int(room)-1 && next[0] != '\n' && s.Take(next) > 0; {
				line = append(line, next[0])
			}
			return writeText(to, room, string(line))
		}),
		"BioTell": binding.Func1(func(c call, h handle) int32 {
			s := get[*stream](c, h)
			return int32(max(len(s.content)-s.Len(), 0))
		}),
		"BioSeek": binding.Func2(func(c call, h handle, offset int32) int32 {
			s := get[*stream](c, h)
			s.Replace(s.content[min(int(offset), len(s.content)):])
			return 0
		}),
	}
}
