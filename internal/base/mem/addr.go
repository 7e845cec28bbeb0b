// Package mem is the one place where an integer becomes a memory access.
//
// Managed memory lies outside Go's heap, and Go code holds its addresses as integers, which Go's collector ignores.
// An [Addr], a [Word], a [Size] and an [Offset] are different types, so that one is not taken for another.
// Nothing here checks an address: a bad one faults.
package mem

import (
	"fmt"
	"sync/atomic"
	"unicode/utf16"
	"unsafe"
)

// Addr is an address outside Go's heap. Zero is null.
type Addr uintptr

// Add returns the address that lies offset bytes further on.
func (a Addr) Add(offset Offset) Addr { return a + Addr(offset) }

// After returns the address that follows so many bytes.
func (a Addr) After(size Size) Addr { return a + Addr(size) }

// Before returns the address that lies so many bytes further down.
func (a Addr) Before(size Size) Addr { return a - Addr(size) }

func (a Addr) String() string { return fmt.Sprintf("%#x", uintptr(a)) }

// At views the memory at a as a T, which must hold no Go pointers.
//
//go:nocheckptr
func At[T any](a Addr) *T { return (*T)(unsafe.Add(nil, a)) }

// Load reads the T at a.
//
//go:norace
func Load[T any](a Addr) T { return *At[T](a) }

// Store writes a T at a. It is no write barrier: references go through the heap.
//
//go:norace
func Store[T any](a Addr, value T) { *At[T](a) = value }

// Slice views the n elements at a, without copying them.
//
//go:nocheckptr
func Slice[T any](a Addr, n int) []T {
	if n == 0 {
		return nil
	}
	a.mustNotBeNull()
	return unsafe.Slice(At[T](a), n)
}

// mustNotBeNull comes before a view is handed out, since a fault elsewhere in the first page would look like Go's nil.
func (a Addr) mustNotBeNull() {
	const firstPage = 4096
	if a < firstPage {
		panic(Fault{a})
	}
}

// AddrOf returns the address of a slice's first element. The slice must lie outside Go's heap.
func AddrOf[T any](s []T) Addr { return Addr(unsafe.Pointer(unsafe.SliceData(s))) }

// LoadAddr reads the address stored at a.
//
//go:norace
//go:nocheckptr
func (a Addr) LoadAddr() Addr { return *(*Addr)(unsafe.Add(nil, a)) }

// StoreAddr stores an address at a, with no write barrier.
//
//go:norace
//go:nocheckptr
func (a Addr) StoreAddr(value Addr) { *(*Addr)(unsafe.Add(nil, a)) = value }

// LoadWord reads the word stored at a.
func (a Addr) LoadWord() Word { return Word(a.LoadAddr()) }

// StoreWord stores a word at a, with no write barrier.
func (a Addr) StoreWord(value Word) { a.StoreAddr(Addr(value)) }

// Word returns the address as an argument of a call.
func (a Addr) Word() Word { return Word(a) }

// Atomic views the aligned word at a for atomic access.
func (a Addr) Atomic() *atomic.Uintptr { return At[atomic.Uintptr](a) }

// Publish stores an address at a, after all earlier stores.
func (a Addr) Publish(value Addr) { a.Atomic().Store(uintptr(value)) }

// Bytes views the n bytes at a, without copying them.
func (a Addr) Bytes(n Size) []byte { return Slice[byte](a, int(n)) }

// Terminated views the elements from a up to, and without, the first zero. Null gives nil.
func Terminated[T ~byte | ~uint16 | ~uint32](a Addr) []T {
	if a == 0 {
		return nil
	}
	n := 0
	for Load[T](a.After(Size(n)*SizeOf[T]())) != 0 {
		n++
	}
	return Slice[T](a, n)
}

// CString copies the zero-terminated UTF-8 text at a. Null gives "".
func (a Addr) CString() string { return string(Terminated[byte](a)) }

// WideString copies the zero-terminated UTF-16 text at a. Null gives "".
func (a Addr) WideString() string { return string(utf16.Decode(Terminated[uint16](a))) }

// Copy moves n bytes; the two ranges may overlap.
func Copy(to, from Addr, n Size) { copy(to.Bytes(n), from.Bytes(n)) }

// Put writes some bytes or text at an address.
func Put[T ~[]byte | ~string](to Addr, bytes T) { copy(to.Bytes(Len(bytes)), bytes) }

// Clear zeroes n bytes.
func Clear(a Addr, n Size) { clear(a.Bytes(n)) }

// AlignUp rounds n up to a multiple of alignment, which is a power of two.
func AlignUp[T ~int | ~int32 | ~int64 | ~uint32 | ~uint64 | ~uintptr](n, alignment T) T {
	return (n + alignment - 1) &^ (alignment - 1)
}

// AddrOfString returns the address of a string's bytes, which must lie outside Go's heap.
func AddrOfString(s string) Addr { return Addr(unsafe.Pointer(unsafe.StringData(s))) }

// Ptr is the address of a T.
type Ptr[T any] Addr

// Get reads the T.
func (p Ptr[T]) Get() T { return Load[T](Addr(p)) }

// Set writes the T.
func (p Ptr[T]) Set(value T) { Store(Addr(p), value) }

// At views the T.
func (p Ptr[T]) At() *T {
	Addr(p).mustNotBeNull()
	return At[T](Addr(p))
}

// Slice views the n values that start with the T.
func (p Ptr[T]) Slice(n int32) []T { return Slice[T](Addr(p), int(n)) }
