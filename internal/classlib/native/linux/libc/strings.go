package libc

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/native/linux/system"
)

// charsAtMost views a string up to its zero or a limit, and reads no further.
func charsAtMost(start mem.Addr, limit uint) []byte {
	length := 0
	for uint(length) < limit && mem.Load[byte](start.Add(mem.Offset(length))) != 0 {
		length++
	}
	return start.Bytes(mem.Size(length))
}

// span counts the bytes at the start that pass a test.
func span[T string | []byte](text T, passes func(byte) bool) (length int) {
	for length < len(text) && passes(text[length]) {
		length++
	}
	return length
}

func among(set []byte, isWanted bool) func(byte) bool {
	return func(b byte) bool { return slices.Contains(set, b) == isWanted }
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func lowered(text []byte) []byte {
	result := make([]byte, len(text))
	for i, b := range text {
		result[i] = lower(b)
	}
	return result
}

// difference is that of the first bytes that differ, with a zero after the shorter.
func difference(a, b []byte) int {
	at := func(text []byte, index int) int {
		if index < len(text) {
			return int(text[index])
		}
		return 0
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return at(a, same) - at(b, same)
}

// addressAt returns the address of an index in the first argument, or null for -1.
func addressAt(c call, index int) int {
	if index < 0 {
		return 0
	}
	return c.long(0) + index
}

// block views the bytes that one argument points to and another counts. The count may be past all memory, to mean no limit.
func (c call) block(index int, size mem.Size) []byte {
	const addressSpace = 1 << 47
	return c.pointer(index).Bytes(mem.Size(min(c.size(int(size)), addressSpace)))
}

func stringFunctions() table {
	all := table{
		"memset": func(c call) int {
			if block := c.block(0, 2); len(block) > 0 {
				block[0] = byte(c.int(1))
				for filled := 1; filled < len(block); filled *= 2 {
					copy(block[filled:], block[:filled])
				}
			}
			return c.long(0)
		},
		"memcmp": func(c call) int {
			if bytes.Equal(c.block(0, 2), c.block(1, 2)) {
				return 0
			}
			return difference(c.block(0, 2), c.block(1, 2))
		},
		"memchr":  func(c call) int { return addressAt(c, bytes.IndexByte(c.block(0, 2), byte(c.int(1)))) },
		"memrchr": func(c call) int { return addressAt(c, bytes.LastIndexByte(c.block(0, 2), byte(c.int(1)))) },
		"memmem":  func(c call) int { return addressAt(c, bytes.Index(c.block(0, 1), c.block(2, 3))) },

		"strlen":  func(c call) int { return len(charsAtMost(c.pointer(0), math.MaxUint)) },
		"strnlen": func(c call) int { return len(charsAtMost(c.pointer(0), c.size(1))) },
		"wcslen":  func(c call) int { return len(mem.Terminated[uint32](c.pointer(0))) },
		"strncmp": func(c call) int {
			return difference(charsAtMost(c.pointer(0), c.size(2)), charsAtMost(c.pointer(1), c.size(2)))
		},
		"strcasecmp": func(c call) int { return difference(lowered(c.chars(0)), lowered(c.chars(1))) },
		"strncasecmp": func(c call) int {
			return difference(lowered(charsAtMost(c.pointer(0), c.size(2))), lowered(charsAtMost(c.pointer(1), c.size(2))))
		},
		"strcpy": func(c call) int {
			put(c.pointer(0), c.chars(1))
			return c.long(0)
		},
		"stpcpy": func(c call) int {
			put(c.pointer(0), c.chars(1))
			return addressAt(c, len(c.chars(0)))
		},
		"strncpy": func(c call) int {
			to := c.block(0, 2)
			clear(to[copy(to, charsAtMost(c.pointer(1), c.size(2))):])
			return c.long(0)
		},
		"strlcpy": func(c call) int {
			putAtMost(c.pointer(0), c.size(2), c.text(1))
			return len(c.chars(1))
		},
		"strcat": func(c call) int {
			put(c.pointer(0).Add(mem.Offset(len(c.chars(0)))), c.chars(1))
			return c.long(0)
		},
		"strncat": func(c call) int {
			put(c.pointer(0).Add(mem.Offset(len(c.chars(0)))), charsAtMost(c.pointer(1), c.size(2)))
			return c.long(0)
		},
		"strdup":     func(c call) int { return int(c.thread.Memory.CString(c.text(0))) },
		"strndup":    func(c call) int { return int(c.thread.Memory.CString(string(charsAtMost(c.pointer(0), c.size(1))))) },
		"strchr":     func(c call) int { return addressAt(c, strings.IndexByte(c.text(0)+"\x00", byte(c.int(1)))) },
		"strrchr":    func(c call) int { return addressAt(c, strings.LastIndexByte(c.text(0)+"\x00", byte(c.int(1)))) },
		"strstr":     func(c call) int { return addressAt(c, bytes.Index(c.chars(0), c.chars(1))) },
		"strcasestr": func(c call) int { return addressAt(c, bytes.Index(lowered(c.chars(0)), lowered(c.chars(1)))) },
		"strspn":     func(c call) int { return span(c.chars(0), among(c.chars(1), true)) },
		"strcspn":    func(c call) int { return span(c.chars(0), among(c.chars(1), false)) },
		"strpbrk":    func(c call) int { return addressAt(c, slices.IndexFunc(c.chars(0), among(c.chars(1), true))) },
		"strtok":     func(c call) int { return nextToken(c, mem.At[mem.Addr](c.slot("strtok", mem.WordSize))) },
		"strtok_r":   func(c call) int { return nextToken(c, at[mem.Addr](c, 2)) },
		"strsep":     func(c call) int { return int(splitField(c, at[mem.Addr](c, 0))) },

		"strerror": func(c call) int { return c.constant(system.Describe(int32(c.int(0)))) },
		// GNU's returns the text. Filling the buffer too serves a program that expects POSIX's.
		"strerror_r": func(c call) int {
			putAtMost(c.pointer(1), c.size(2), system.Describe(int32(c.int(0))))
			return c.constant(system.Describe(int32(c.int(0))))
		},
		"__xpg_strerror_r": func(c call) int {
			fits := putAtMost(c.pointer(1), c.size(2), system.Describe(int32(c.int(0))))
			if !fits {
				return int(unix.ERANGE)
			}
			return 0
		},
	}
	all["memcpy"] = func(c call) int {
		copy(c.block(0, 2), c.block(1, 2))
		return c.long(0)
	}
	all["bzero"] = func(c call) int {
		clear(c.block(0, 1))
		return 0
	}
	all["strcmp"] = func(c call) int { return difference(c.chars(0), c.chars(1)) }
	all["memmove"] = all["memcpy"]
	all["explicit_bzero"] = all["bzero"]
	all["strcoll"] = all["strcmp"]
	return all
}

// splitField ends the field at a place with a zero, and moves the place to the next one, or to null.
func splitField(c call, place *mem.Addr) mem.Addr {
	start := *place
	chars := mem.Terminated[byte](start)
	if end := slices.IndexFunc(chars, among(c.chars(1), true)); end >= 0 {
		chars[end] = 0
		*place = start.Add(mem.Offset(end + 1))
	} else {
		*place = 0
	}
	return start
}

// nextToken is splitField without the empty fields.
func nextToken(c call, place *mem.Addr) int {
	if c.pointer(0) != 0 {
		*place = c.pointer(0)
	}
	for *place != 0 {
		start := splitField(c, place)
		if mem.Load[byte](start) != 0 {
			return int(start)
		}
	}
	return 0
}
