package vitro

import (
	"context"
	"io"
	"io/fs"
	"net"
	"time"
)

// Config says what a runtime may use. The zero value works, grants nothing, and writes nothing to disk. [New] does not
// change it, so many runtimes can be made from one.
type Config struct {
	// Isolated runs the runtime in a child process that the kernel confines, which is what code that is not trusted needs. Without it,
	// limits and grants hold only faulty code. It cannot be combined with Processes or NativeLibraries.
	//
	// The child is a copy of the running executable, which this package takes over as it is initialized.
	// The page docs/sandbox.md has the details, and SECURITY.md says what is promised.
	Isolated bool

	// Framework is a Microsoft.NETCore.App/10.x folder. If it and Bundle are empty, .NET is looked for in DOTNET_ROOT,
	// beside dotnet on PATH, in the usual folders, and where "vitro setup" installs it.
	Framework string
	// Bundle is what "vitro build --bundle" wrote: assemblies, and the part of the class library that they need. With
	// it, no .NET need be installed. The process keeps one copy of each bundle.
	Bundle []byte
	// CacheDir is a folder in which compiled code is kept between processes. Within one, code is always shared.
	CacheDir string

	// MaxMemory bounds the bytes of heap, stacks, code, types and native blocks. An allocation past it throws
	// System.OutOfMemoryException. Zero means [DefaultMaxMemory].
	MaxMemory int64
	// MaxThreads bounds the threads that managed code starts, of which the thread pool may have half. Calls from Go do
	// not count. Zero means [DefaultMaxThreads].
	MaxThreads int
	// MaxOpenFiles bounds the files, folders, pipes and sockets that are open at once. Zero means a quarter of the process's limit,
	// and for an isolated runtime 256.
	MaxOpenFiles int
	// MaxBytesWritten bounds the bytes that a runtime writes to files in its Folders, over its whole life. Room that it adds to a file
	// in another way counts too. A write past it throws System.IO.IOException. Zero means no limit.
	MaxBytesWritten int64
	// MaxProcessorTime bounds the time that all threads run, and MaxOutput the bytes of Stdout and Stderr together, over the runtime's
	// whole life. Past either it ends with a [*LimitError]. Both need Isolated. Zero means no limit.
	MaxProcessorTime time.Duration
	MaxOutput        int64
	// Grace is how long a call's code may go on running, or stay blocked, once its context has ended. After that the
	// runtime is closed. Time spent compiling does not count, and a call that only awaits a task never closes the
	// runtime. Zero means [DefaultGrace].
	Grace time.Duration

	// Stdin is empty if it is nil. It is read on a goroutine of its own, which a Read that never returns outlasts.
	Stdin io.Reader
	// Stdout and Stderr discard what is written if they are nil. One runtime makes one Write at a time.
	Stdout, Stderr io.Writer
	// Env holds the environment's variables, as NAME=VALUE.
	Env []string
	// Folders are all the files that managed code sees. The first is its working folder.
	Folders []Folder
	// Network allows TCP, UDP and looking up names, to and from any address.
	Network bool
	// Dial, if not nil, makes or refuses every outgoing connection, as the DialContext of an http.Transport does. The network is "tcp",
	// and the address has the host's name if the program connects by one. Its context ends when the program gives up. It may be
	// called from many goroutines at once.
	//
	// It needs no Network, which then adds only listening. No name is looked up and no datagram is sent.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Processes allows starting programs. Those have all the rights of the Go program, and are killed at Close.
	Processes bool
	// NativeLibraries allows loading .so files, and makes libc the system's. Such code runs in the Go program's process with all its
	// rights, so no other limit or grant binds it, and a fault in it can damage the whole program.
	NativeLibraries bool

	// Now, if not nil, gives the date and time, such as for DateTime.UtcNow. Stopwatches, timers and timeouts keep real time.
	// One runtime makes one call at a time.
	Now func() time.Time
	// Random, if not nil, takes the place of the system's entropy. [New] reads 32 bytes, from which every System.Random and hash code
	// is seeded. Guids, keys and RandomNumberGenerator read what they need, one Read at a time. If that fails, the runtime ends.
	Random io.Reader

	// Debug, if not nil, lets the user of this process attach a debugger to the runtime. It cannot be combined with Isolated.
	Debug *DebugConfig

	// Imports holds the Go function behind each [DllImport("lib")] or [LibraryImport("lib")] Name, under "lib.Name".
	// It may take a context first. If its last result is an error, that is thrown, as is a panic. If it is a
	// syscall.Errno, that becomes the last P/Invoke error. It may be called from many goroutines at once.
	Imports map[string]any
}

// A DebugConfig opens a runtime to "vitro debug --pid", and to an editor's attach. The code of each assembly that has symbols is then
// not optimized. A debugger can run any code in the runtime, and the time for which it holds a call does not count against Grace.
type DebugConfig struct {
	// Name tells the runtime from the others of its process that are open at the same time. One may have none.
	Name string
	// Wait makes [New] return only once a debugger has attached and set its breakpoints, or its context has ended.
	Wait bool
}

// What the zero fields of a [Config] mean.
const (
	DefaultMaxMemory  = 4 << 30
	DefaultMaxThreads = 512
	DefaultGrace      = 100 * time.Millisecond
)

// A Folder is one that managed code may use. It has either a Path or an FS.
type Folder struct {
	// Path is where it is. As with [os.Root], neither ".." nor a symbolic link leads out of it.
	Path string
	// At is the absolute path at which managed code sees it. If it is empty, that is Path made absolute.
	At string
	// Writable allows making, changing and removing files, but not in a read-only Folder that lies inside this one.
	Writable bool
	// FS holds read-only files, such as those of an [embed.FS] or a zip.Reader, and needs an At. It must be safe for concurrent use.
	// While a file is open, a copy of it counts against [Config.MaxMemory], unless the FS has returned an [*os.File].
	FS fs.FS
}
