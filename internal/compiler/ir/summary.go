package ir

// A Summary says what a function does with each of its parameters, as far as its own code shows.
type Summary []Use

// A Use is what becomes of a pointer to an object, and of those that are derived from it.
type Use struct {
	// IsKept says that it may outlive the call, or that the object's header is needed.
	IsKept     bool
	IsReturned bool
	// ReadsReferences says that a reference in the object may be read, for more than to invoke it as a delegate.
	ReadsReferences bool
	Handoffs        []Handoff
}

// A Handoff is a call that gets the pointer.
type Handoff struct {
	// Target is that of a direct call, or else the virtual method that is dispatched on the object.
	Target    Entity
	IsVirtual bool
	// Param is the index in the signature.
	Param int
	// Result is what becomes of the pointer if the call returns it.
	Result Use
}
