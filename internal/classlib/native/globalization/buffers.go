package globalization

import (
	"unicode/utf16"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/platform"
)

// The ways in which functions take and return text.

// wideText is the address of UTF-16 text that ends with a zero.
type wideText mem.Addr

func (t wideText) String() string {
	if t == 0 {
		return ""
	}
	return mem.Addr(t).WideString()
}

// identifier reads the name of a locale that GetLocaleName has accepted.
func (t wideText) identifier() identifier {
	id, _ := parseIdentifier(t.String())
	return id
}

// encode writes as much of some text as fits, and returns the length of all of it.
func encode(to chars, room int32, text string) int32 {
	units := utf16.Encode([]rune(text))
	copy(to.Slice(room), units)
	return int32(len(units))
}

// writeTerminated writes some text and a zero, and reports whether they fit.
func writeTerminated(to chars, room int32, text string) platform.Bool {
	return platform.BoolOf(encode(to, room, text+"\x00") <= room)
}

// A resultCode is a ResultCode.
type resultCode int32

const (
	success resultCode = iota
	unknownError
	shortBuffer
)

// writeResult is [writeTerminated] for the functions that return a code.
func writeResult(to chars, room int32, text string) resultCode {
	if writeTerminated(to, room, text) == 0 {
		return shortBuffer
	}
	return success
}

// lengthIfFits writes some text and returns its length, or zero if it does not fit.
func lengthIfFits(to chars, room int32, text string) int32 {
	if length := encode(to, room, text); length <= room {
		return length
	}
	return 0
}
