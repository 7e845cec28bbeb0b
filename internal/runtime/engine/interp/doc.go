// Package interp runs the instructions of package bytecode, where there is no machine code. The frames are described there.
//
// The inner loop (inner.go) runs the common instructions and makes no call. The outer loop (outer.go) finishes the others
// and asks the runtime for help, with access.go for blocks and atomic operations, and compute.go for rare arithmetic.
package interp
