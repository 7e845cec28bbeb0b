package cryptography

import (
	"io"

	"github.com/vitro/vitro/internal/classlib/binding"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/channel"
	"github.com/vitro/vitro/internal/classlib/native/cryptography/pki"
)

// A stream is OpenSSL's BIO: a queue of bytes, which may have come from a file or go to one.
type stream struct {
	queue channel.Queue
	// content is all of a file that is read, and file is one that is written.
	content []byte
	file    io.WriteCloser
}

func (c call) stream(h handle) *stream { return get[*stream](c, h) }

func (s *stream) Size() int { return 2 * len(s.content) }

func (s *stream) Close() {
	if s.file != nil {
		_ = s.file.Close() // It is only ever a cache, and has no buffer.
	}
}

// takeDER empties a stream, and returns what it had.
func (c call) takeDER(h handle) []byte { return c.stream(h).queue.Drain() }

// takePEM reads a stream up to the end of the first block that has one of the labels.
func (c call) takePEM(h handle, labels ...string) []byte {
	s := c.stream(h)
	der, rest := pki.NextPEM(s.queue.Drain(), labels...)
	s.queue.Replace(rest)
	return der
}

func streamFunctions() table {
	pending := binding.Func1(func(c call, h handle) int32 { return int32(c.stream(h).queue.Len()) })
	return table{
		"CreateMemoryBio": binding.Func0(func(c call) handle { return c.hold(new(stream)) }),
		"BioNewFile":      binding.Func2(openStream),
		"BioDestroy": binding.Func1(func(c call, h handle) result {
			c.release(h)
			return success
		}),
		"BioCtrlPending":   pending,
		"GetMemoryBioSize": pending,
		"BioWrite": binding.Func3(func(c call, h handle, data buffer, size int32) int32 {
			c.stream(h).queue.Add(data.Slice(size))
			return size
		}),
		"BioRead": binding.Func3(func(c call, h handle, to buffer, room int32) int32 {
			return int32(c.stream(h).queue.Take(to.Slice(room)))
		}),
		"BioGets": binding.Func3(readLine),
		"BioTell": binding.Func1(func(c call, h handle) int32 {
			s := c.stream(h)
			return int32(max(len(s.content)-s.queue.Len(), 0))
		}),
		"BioSeek": binding.Func2(func(c call, h handle, offset int32) int32 {
			s := c.stream(h)
			s.queue.Replace(s.content[min(int(offset), len(s.content)):])
			return 0
		}),
	}
}

func openStream(c call, path, mode text) handle {
	if mode.String() == "wb" {
		file, err := c.createFile(path.String())
		return c.holdOrFail(&stream{file: file}, err)
	}
	content, err := c.readFile(path.String())
	s := &stream{content: content}
	s.queue.Replace(content)
	return c.holdOrFail(s, err)
}

// readLine reads up to and including a line feed, or as much as fits before a zero.
func readLine(c call, h handle, to buffer, room int32) int32 {
	s := c.stream(h)
	var line []byte
	var next [1]byte
	for len(line) < int(room)-1 && next[0] != '\n' {
		if taken := s.queue.Take(next[:]); taken == 0 {
			break
		}
		line = append(line, next[0])
	}
	return writeText(to, room, string(line))
}
