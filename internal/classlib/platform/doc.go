// Package platform is what the class library's native functions share: a runtime's view of its process, and the conventions of C.
//
// A [Process] holds the runtime's [Environment], its [FileSystem] and, if it is confined, its [Grants]. Native functions reach
// variables and files only through it, so that runtimes in one process do not disturb each other. A built executable's files are
// a [Folder] in memory, and an [Overlay] shows them beside the executable.
//
// The grants may also bring files of Go's (gofs.go), a clock (clock.go), entropy (entropy.go) and a limit on writing (writing.go).
// What they do not reveal of the host has a stand-in (identity.go).
//
// A [Call] is one thread's call of a native function: it sets errno, reads paths, and makes system calls that may block.
// [Handles] stand for Go values in managed code, and [Memory] is how much a runtime may plan to use.
package platform
