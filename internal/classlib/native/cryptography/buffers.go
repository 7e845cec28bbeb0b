package cryptography

import (
	"io"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/classlib/binding"
)

// The ways in which functions take and return bytes and text, as C does.

type (
	buffer  = mem.Ptr[byte]
	sizePtr = mem.Ptr[int32]
)

// A text is the address of a C string, in UTF-8.
type text mem.Addr

func (t text) String() string { return mem.Addr(t).CString() }

// staticTexts are those that C would return as constants. They are never freed, so there must be few of them.
type staticTexts struct {
	known sync.Map // string to text
}

func (c call) staticText(s string) text {
	known, ok := c.texts.known.Load(s)
	if !ok {
		known, _ = c.texts.known.LoadOrStore(s, text(c.thread.Memory.CString(s)))
	}
	return known.(text)
}

// fill writes bytes to a buffer and returns their number, or -1 if they do not fit or err is not nil.
func (c call) fill(to buffer, room int32, data []byte, err error) int32 {
	if err == nil && len(data) > int(room) {
		err = io.ErrShortBuffer
	}
	if c.check(err) != success {
		return -1
	}
	return int32(copy(to.Slice(int32(len(data))), data))
}

// writeWithSize writes bytes to a buffer that has room for them, with their number.
func writeWithSize(to buffer, size sizePtr, data []byte) result {
	size.Set(int32(copy(to.Slice(int32(len(data))), data)))
	return success
}

// writeOrMeasure writes bytes and returns 1, or returns minus their number if they do not fit.
func writeOrMeasure(to buffer, room int32, data []byte) int32 {
	if to == 0 || int(room) < len(data) {
		return -int32(len(data))
	}
	copy(to.Slice(int32(len(data))), data)
	return 1
}

// writeText writes as much as fits before a zero, and returns how much that is.
func writeText(to buffer, room int32, s string) int32 {
	if room <= 0 {
		return 0
	}
	s = s[:min(len(s), int(room)-1)]
	return int32(copy(to.Slice(int32(len(s)+1)), s+"\x00") - 1)
}

// addEncoders binds the pair of functions that measure and write an object's encoding.
func addEncoders(all table, measure, write string, encoding func(c call, h handle) ([]byte, error)) {
	all[measure] = binding.Func1(func(c call, h handle) int32 {
		der, err := encoding(c, h)
		if c.check(err) != success {
			return -1
		}
		return int32(len(der))
	})
	all[write] = binding.Func2(func(c call, h handle, to buffer) int32 {
		der, err := encoding(c, h)
		return c.fill(to, int32(len(der)), der, err)
	})
}
