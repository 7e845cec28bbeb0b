package libc

import (
	"slices"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
)

// transferFunctions read and write streams.
func (std *stdio) transferFunctions() table {
	putByte := func(c call) int { return std.putByte(c, c.long(1)) }
	getByte := func(c call) int { return std.getByte(c, c.long(0)) }
	return table{
		"fread": func(c call) int {
			return std.using(c, c.long(3), 0, func(s *stream) int {
				data := s.read(c, c.long(1)*c.long(2), false)
				return copy(c.pointer(0).Bytes(mem.Len(data)), data) / max(c.long(1), 1)
			})
		},
		"fgets": func(c call) int {
			return std.using(c, c.long(2), 0, func(s *stream) int {
				line := s.read(c, c.int(1)-1, true)
				if len(line) == 0 && c.int(1) != 1 {
					return 0
				}
				put(c.pointer(0), line)
				return c.long(0)
			})
		},
		"getline": std.getLine,
		"fgetc":   getByte,
		"getc":    getByte,
		"getchar": func(c call) int { return std.getByte(c, std.standardStream(c, standardInput)) },
		"ungetc": func(c call) int {
			return std.using(c, c.long(1), endOfFile, func(s *stream) int {
				if c.int(0) == endOfFile {
					return endOfFile
				}
				if status := s.flush(c); status != 0 {
					return endOfFile
				}
				s.unread = slices.Insert(s.unread, 0, byte(c.int(0)))
				s.isAtEnd = false
				return int(s.unread[0])
			})
		},

		"fwrite": func(c call) int {
			return std.using(c, c.long(3), 0, func(s *stream) int {
				return max(s.write(c, c.pointer(0).Bytes(mem.Size(c.long(1)*c.long(2)))), 0) / max(c.long(1), 1)
			})
		},
		"fputs": func(c call) int {
			written := std.print(c, c.long(1), c.text(0))
			if written < 0 {
				return endOfFile
			}
			return 1
		},
		"puts":    func(c call) int { return std.print(c, std.standardStream(c, standardOutput), c.text(0)+"\n") },
		"fputc":   putByte,
		"putc":    putByte,
		"putchar": func(c call) int { return std.putByte(c, std.standardStream(c, standardOutput)) },
		"perror": func(c call) int {
			message := system.Describe(c.thread.Context.Errno()) + "\n"
			if c.text(0) != "" {
				message = c.text(0) + ": " + message
			}
			return std.print(c, std.standardStream(c, standardError), message)
		},
	}
}

func (std *stdio) print(c call, handle int, text string) int {
	return std.using(c, handle, endOfFile, func(s *stream) int { return s.write(c, []byte(text)) })
}

// writeAll writes to a descriptor that has no stream.
func (std *stdio) writeAll(c call, fd int, text string) int {
	s := stream{transport: std.streams, fd: fd, buffering: unbuffered}
	return s.write(c, []byte(text))
}

func (std *stdio) putByte(c call, handle int) int {
	written := std.print(c, handle, string([]byte{byte(c.int(0))}))
	if written < 0 {
		return endOfFile
	}
	return int(byte(c.int(0)))
}

func (std *stdio) getByte(c call, handle int) int {
	return std.using(c, handle, endOfFile, func(s *stream) int {
		if data := s.read(c, 1, false); len(data) > 0 {
			return int(data[0])
		}
		return endOfFile
	})
}

func (std *stdio) getLine(c call) int {
	return std.using(c, c.long(2), endOfFile, func(s *stream) int {
		line := s.read(c, 1<<62, true)
		block := at[mem.Addr](c, 0)
		size := at[int](c, 1)
		if len(line) == 0 {
			return endOfFile
		}
		if *block == 0 || *size <= len(line) {
			c.thread.Memory.Free(*block)
			*block = c.thread.Memory.Malloc(mem.Len(line) + 1)
			*size = len(line) + 1
		}
		put(*block, line)
		return len(line)
	})
}
