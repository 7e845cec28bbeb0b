package system

import (
	"github.com/vitro/vitro/internal/base/mem"
)

// A text is a C string.
type text mem.Addr

func (s text) String() string { return mem.Addr(s).CString() }

// onPath runs a system call on the file that a text names.
func onPath(c call, path text, do func(name string) error) int32 {
	return c.OnPath(mem.Addr(path), do)
}

func countOnPath(c call, path text, do func(name string) (int, error)) int {
	return c.CountOnPath(mem.Addr(path), do)
}

type buffer = mem.Ptr[byte]

// fill copies as much of a string as fits with its terminator, and reports whether all did.
func fill(to buffer, size int32, value string) bool {
	if size > 0 {
		room := to.Slice(size)
		room[copy(room[:size-1], value)] = 0
	}
	return len(value) < int(size)
}

func boolean(value bool) int32 {
	if value {
		return 1
	}
	return 0
}

type size32 = mem.Ptr[int32]

// A mapping pairs the class library's values with the system's.
type mapping map[int32]int

// portable is the inverse, and gives -1 for a value that the class library has no name for.
func (m mapping) portable(native int) int32 {
	for value, meaning := range m {
		if meaning == native {
			return value
		}
	}
	return -1
}

// flagPairs pairs the class library's flags with the system's.
type flagPairs []struct {
	portable int32
	native   int
}

// translate maps each flag of the class library to the system's.
func translate(flags int32, pairs flagPairs) (native int) {
	for _, pair := range pairs {
		if flags&pair.portable != 0 {
			native |= pair.native
		}
	}
	return native
}

// areKnown reports whether all flags have a meaning.
func areKnown(flags int32, pairs flagPairs) bool {
	for _, pair := range pairs {
		flags &^= pair.portable
	}
	return flags == 0
}

// untranslate is the inverse of translate.
func untranslate(native int, pairs flagPairs) (flags int32) {
	for _, pair := range pairs {
		if native&pair.native != 0 {
			flags |= pair.portable
		}
	}
	return flags
}
