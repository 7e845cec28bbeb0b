package cryptography

import (
	"math/big"

	"github.com/vitro/vitro/internal/base/mem"
)

// A number is a pair of parameters: big-endian bytes, which may be absent, and their count.
type number struct {
	digits buffer
	size   int32
}

func (n number) value() *big.Int {
	if n.digits == 0 || n.size == 0 {
		return nil
	}
	return new(big.Int).SetBytes(n.digits.Slice(n.size))
}

// A numberOut is a pair of parameters that receive a number's handle and its size.
type numberOut struct {
	handle mem.Ptr[handle]
	size   sizePtr
}

// set hands out a number, or none for nil. It is the receiver's to release if the lender is zero.
func (n numberOut) set(c call, lender handle, value *big.Int) {
	n.handle.Set(0)
	n.size.Set(0)
	if value != nil {
		n.handle.Set(c.lend(lender, value))
		n.size.Set(int32(value.BitLen()+7) / 8)
	}
}
