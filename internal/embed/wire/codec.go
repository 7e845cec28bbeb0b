//go:build linux

package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// ErrProtocol reports a peer that has sent what it must not.
var ErrProtocol = errors.New("the other process broke the protocol")

// A Violation is what a [Reader] panics with. [Catch] turns it into an error.
type Violation struct{ Reason string }

func (v Violation) Error() string { return fmt.Sprintf("%v: %s", ErrProtocol, v.Reason) }
func (v Violation) Unwrap() error { return ErrProtocol }

// Require panics with a [Violation] unless something holds of what the peer has sent.
func Require(holds bool, otherwise string) {
	if !holds {
		panic(Violation{otherwise})
	}
}

// Catch is deferred, and recovers only a [Violation].
func Catch(err *error) {
	failure := recover()
	if violation, ok := failure.(Violation); ok {
		*err = violation
	} else if failure != nil {
		panic(failure)
	}
}

// A Writer builds a message.
type Writer struct{ Message []byte }

// PutUint adds a number.
func (w *Writer) PutUint(n uint64) { w.Message = binary.AppendUvarint(w.Message, n) }

// PutInt adds a number that may be negative.
func (w *Writer) PutInt(n int64) { w.Message = binary.AppendVarint(w.Message, n) }

// PutCount adds the number of the items that follow, each of which must take a byte at least.
func (w *Writer) PutCount(n int) { w.PutUint(uint64(n)) }

// PutBool adds a truth value.
func (w *Writer) PutBool(is bool) {
	if is {
		w.PutUint(1)
	} else {
		w.PutUint(0)
	}
}

// PutBytes adds some bytes with their number.
func (w *Writer) PutBytes(data []byte) {
	w.PutCount(len(data))
	w.Message = append(w.Message, data...)
}

// PutString is PutBytes for text.
func (w *Writer) PutString(text string) {
	w.PutCount(len(text))
	w.Message = append(w.Message, text...)
}

// A Reader takes a message apart, in the order in which a [Writer] built it.
type Reader struct{ Rest []byte }

// Uint takes a number.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.Rest)
	Require(size > 0, "a number is cut off or too long")
	r.Rest = r.Rest[size:]
	return n
}

// Int takes a number that may be negative.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(r.Rest)
	Require(size > 0, "a number is cut off or too long")
	r.Rest = r.Rest[size:]
	return n
}

// UpTo takes a number that has a limit.
func (r *Reader) UpTo(most int) int {
	n := r.Uint()
	Require(n <= uint64(most), "a number is out of range")
	return int(n)
}

// Count takes the number of some items. So no loop over them can be longer than the message.
func (r *Reader) Count() int {
	n := r.Uint()
	Require(n <= uint64(len(r.Rest)), "there are fewer items than their count says")
	return int(n)
}

// Bool takes a truth value.
func (r *Reader) Bool() bool { return r.UpTo(1) == 1 }

// Bytes returns a part of the message, which is no copy.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	data := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return data
}

// Text takes what PutString added.
func (r *Reader) Text() string { return string(r.Bytes()) }
