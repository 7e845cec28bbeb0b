// Package linux is the one way from the runtime, the tools and the portable parts of the class library to what is particular to
// Linux. Its functions are named for what the caller needs, and hold no policy.
//
// Each file has a subject: memory, limits, files, threads, futexes, and the process. The subpackages have one each too: signals sets
// their actions and the profiling timer, container reads the control groups, selfimage finds the running program's segments, and
// control is the socket by which a process can be asked.
//
// # Porting
//
// A port to another Unix writes these again:
//
//   - this package and its subpackages;
//   - classlib/native/linux, the two libraries whose job is to show a program Linux's own interface;
//   - the signal handlers in runtime/engine/native/handlers_linux_amd64.s, which read the kernel's record of the registers;
//   - two formats that follow the system: the file of a named mutex, which .NET defines, and the ELF that tools/elfcopy writes.
//
// All other code imports no golang.org/x/sys, names no path under /proc or /sys, and takes from package syscall only what every
// Unix has. TestLinuxLiesBehindItsSeam holds it to that.
package linux
