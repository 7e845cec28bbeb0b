// Package vm is the running state of one runtime. It leaves running code to an [Engine], and what the class library calls to
// a [Host].
//
// A [Runtime] is a set of parts that all threads share, such as [Handles], [Statics], [Monitors] and the [Collector]. A [Thread]
// is a set of parts that one goroutine uses, such as [Objects], [Exceptions] and its [Stack]. Each part has a file.
//
// # Go code on a managed thread
//
// While a [Thread] runs Go code, no collection happens unless that code allocates, calls managed code or enters
// [Thread.Block]. Every object that this package hands to Go is pinned until the bound function returns.
//
// Functions throw by panicking: with an [*Exception] that managed code threw, a [*Failure] or a [*types.Error]. The
// engine turns those into managed exceptions, and [Thread.Try] into errors.
//
// Go code must not allocate or call managed code while it holds a mutex: a thread that waits for that mutex would never
// let the collector stop it.
package vm
