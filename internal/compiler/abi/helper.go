package abi

// Helper is a service that generated code asks of the runtime. Any of them may collect or throw.
type Helper uint8

// The helpers, with their arguments and results.
const (
	HelperReturn   Helper = iota // the method that the runtime called has returned
	HelperFault                  // a signal interrupted generated code
	HelperLink                   // (LinkID, first argument) code
	HelperCallback               // (Gate, CFrame) C has called through a gate, and that cannot go straight to the code
	HelperCrashInC               // (signal, instruction, address that it touched) never returns
	HelperLongJump               // (jmp_buf, value) C is about to jump out of a callback; never returns

	HelperPoll         // ()
	HelperStackCheck   // (the stack pointer that the code needs)
	HelperRaise        // never returns; the Fault is in the second byte of the helper's number
	HelperHotMethod    // () about the method of the innermost frame
	HelperHotLoop      // (IL offset) likewise; the code that takes over the frame, or 0. For the complement, quick code
	HelperAllocObject  // (MethodTable) object
	HelperAllocArray   // (MethodTable, length) array or string
	HelperInitType     // (the type's SymTypeInit)
	HelperLookup       // (cache, MethodTable, object) value
	HelperCastFailed   // (object, MethodTable) never returns
	HelperCheckUnbox   // (object, MethodTable) returns if the object unboxes as that type after all
	HelperAllocMulti   // (MethodTable, address of the constructor's 32-bit arguments, their count) array
	HelperThrow        // (object) never returns
	HelperRethrow      // (object) never returns
	HelperResume       // (object, token) never returns; goes on unwinding after a finally or fault block
	HelperNative       // (method handle, frame) runs the Go function that is bound to a method
	HelperBindDelegate // (delegate, target, function pointer)
	HelperMethodObject // (method handle) a RuntimeMethodInfoStub
	HelperFieldObject  // (field handle) a RuntimeFieldInfoStub
	HelperFloatRem     // (bits, bits) the bits of the remainder of two float64 values
	HelperTally        // (object) counts an object that StubTally found no entry for
	HelperExamine      // (site, word, word) asks the checker about what its tests could not decide
	HelperGiveBack     // (array, whether to clear it) the one that the checker lets a pool keep in its place

	HelperStop // (address of the stop's flag, its index) tells the debugger that code has come to a stop
	HelperCount
)

var helperNames = [HelperCount]string{
	"return", "fault", "link", "callback", "crash-in-c", "long-jump",
	"poll", "stack-check", "raise", "hot-method", "hot-loop", "alloc-object", "alloc-array", "init-type",
	"lookup", "cast-failed", "check-unbox", "alloc-multi", "throw", "rethrow", "resume", "native", "bind-delegate",
	"method-object", "field-object", "float-rem", "tally", "examine", "give-back", "stop",
}

func (h Helper) String() string { return helperNames[h] }

// Fault is an exception that an instruction raises.
type Fault uint8

// The faults.
const (
	FaultNullReference Fault = iota
	FaultIndexOutOfRange
	FaultOverflow
	FaultDivideByZero
	FaultNotFinite
	FaultArrayTypeMismatch
	FaultInvalidCast
	FaultNullDelegateTarget
	FaultPlatformNotSupported
	FaultDivideOverflow

	FaultCount
)

var faultNames = [FaultCount]string{
	"null-reference", "index-out-of-range", "overflow", "divide-by-zero", "not-finite", "array-type-mismatch",
	"invalid-cast", "null-delegate-target", "platform-not-supported", "divide-overflow",
}

func (f Fault) String() string { return faultNames[f] }
