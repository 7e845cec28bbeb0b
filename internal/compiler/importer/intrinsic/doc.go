// Package intrinsic writes IR in place of calls to some of CoreLib's methods.
//
// An [Expansion] gets a [Call], which holds the arguments and the means to write IR, and returns the result or declines.
// table.go lists them by class and method, and the files named after namespaces and classes hold them. Vector and
// processor methods are too many to list, so vectors.go finds them by rule and hands them to package simd.
//
// A method that a Go function implements may also have a fast path, which returns without a call into Go in the usual
// cases (fastpath*.go, sorting.go).
//
// # Adding one
//
// Write a function of type Expansion, and name it in table.go. It applies to every overload of that name, so it must
// decline those that it does not handle, before it has emitted anything. The method's IL is then called as usual.
package intrinsic
