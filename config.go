package vitro

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/host"
)

// Config says what a runtime may use. The zero value works, grants nothing, and writes nothing to disk. [New] does not
// change it, so many runtimes can be made from one.
type Config struct {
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
	// Processes allows starting programs. Those have all the rights of the Go program, and are killed at Close.
	Processes bool
	// NativeLibraries allows loading .so files, and makes libc the system's. Such code runs in the Go program's process with all its
	// rights, so no other limit or grant binds it, and a fault in it can damage the whole program.
	NativeLibraries bool

	// Imports holds the Go function behind each [DllImport("lib")] or [LibraryImport("lib")] Name, under "lib.Name".
	// It may take a context first. If its last result is an error, that is thrown, as is a panic. If it is a
	// syscall.Errno, that becomes the last P/Invoke error. It may be called from many goroutines at once.
	Imports map[string]any
}

// What the zero fields of a [Config] mean.
const (
	DefaultMaxMemory  = 4 << 30
	DefaultMaxThreads = 512
	DefaultGrace      = 100 * time.Millisecond
)

// A Folder is one that managed code may use. As with [os.Root], neither ".." nor a symbolic link leads out of it.
type Folder struct {
	// Path is where it is.
	Path string
	// At is the absolute path at which managed code sees it. If it is empty, that is Path made absolute.
	At string
	// Writable allows making, changing and removing files, but not in a read-only Folder that lies inside this one.
	Writable bool
}

// resolve checks a configuration, and opens its folders.
func (c Config) resolve() (resolved bridge.Config, err error) {
	const leastThreads = 4
	c.MaxMemory = cmp.Or(c.MaxMemory, DefaultMaxMemory)
	c.MaxThreads = cmp.Or(c.MaxThreads, DefaultMaxThreads)
	switch bad := slices.IndexFunc(c.Env, func(v string) bool { return strings.IndexByte(v, '=') <= 0 }); {
	case c.MaxMemory < host.MinMemory:
		return resolved, fmt.Errorf("Config.MaxMemory is %d bytes, and a runtime needs at least %d", c.MaxMemory, host.MinMemory)
	case c.MaxThreads < leastThreads:
		return resolved, fmt.Errorf("Config.MaxThreads is %d, and the thread pool and timers need at least %d", c.MaxThreads, leastThreads)
	case c.Grace < 0:
		return resolved, fmt.Errorf("Config.Grace is %v, and cannot be negative", c.Grace)
	case bad >= 0:
		return resolved, fmt.Errorf("Config.Env has %q, which is not of the form NAME=VALUE", c.Env[bad])
	case c.Framework != "" && c.Bundle != nil:
		return resolved, errors.New("Config has both a Framework and a Bundle; a bundle holds its own class library")
	}
	resolved = bridge.Config{Facade: facade, Grace: cmp.Or(c.Grace, DefaultGrace),
		Host: host.Config{CacheDir: c.CacheDir, Environment: c.Env, MaxMemory: int(c.MaxMemory), MaxThreads: c.MaxThreads}}
	resolved.Imports, err = c.imports()
	if err != nil {
		return resolved, err
	}
	if c.Bundle != nil {
		resolved.Host.Shared, err = host.ShareBundle(c.Bundle)
	} else {
		resolved.Host.Shared, err = host.ShareFramework(c.Framework)
	}
	if err != nil {
		return resolved, err
	}
	resolved.Host.Grants, err = c.grants()
	if err == nil {
		resolved.Host.Stderr = resolved.Host.Grants.Stderr
	}
	return resolved, err
}

func (c Config) imports() (map[string]reflect.Value, error) {
	all := make(map[string]reflect.Value, len(c.Imports))
	for key, function := range c.Imports {
		all[key] = reflect.ValueOf(function)
		switch {
		case !strings.Contains(strings.Trim(key, "."), "."):
			return nil, fmt.Errorf(`Config.Imports has the key %q, which is not of the form "library.Name"`, key)
		case all[key].Kind() != reflect.Func || all[key].IsNil():
			return nil, fmt.Errorf("Config.Imports[%q] is %T, and must be a function that is not nil", key, function)
		}
	}
	return all, nil
}

func (c Config) grants() (*platform.Grants, error) {
	writing := new(sync.Mutex)
	g := &platform.Grants{
		Stdin:           c.Stdin,
		Stdout:          serialized(c.Stdout, writing),
		Stderr:          serialized(c.Stderr, writing),
		Network:         c.Network,
		Processes:       c.Processes,
		NativeLibraries: c.NativeLibraries,
	}
	if g.Stdin == nil {
		g.Stdin = strings.NewReader("")
	}
	for _, f := range c.Folders {
		mount, err := f.open()
		if err != nil {
			return nil, errors.Join(fmt.Errorf("Config.Folders: %w", err), g.Close())
		}
		g.Mounts = append(g.Mounts, mount)
	}
	if err := g.ProtectNested(); err != nil {
		return nil, errors.Join(fmt.Errorf("Config.Folders: %w", err), g.Close())
	}
	return g, nil
}

func (f Folder) open() (mount platform.Mount, err error) {
	if f.Path == "" {
		return mount, errors.New("a folder has no Path")
	}
	path, err := filepath.Abs(f.Path)
	mount.At = filepath.Clean(cmp.Or(f.At, path))
	mount.IsWritable = f.Writable
	if err == nil && !filepath.IsAbs(mount.At) {
		err = fmt.Errorf("%s is to be seen at %q, which is not an absolute path", f.Path, f.At)
	}
	if err == nil {
		mount.Root, err = os.OpenRoot(path)
	}
	return mount, err
}

// serialized leaves a file as it is, which has its own lock, and can then be given to a child process.
func serialized(w io.Writer, mu *sync.Mutex) io.Writer {
	switch w.(type) {
	case nil:
		return io.Discard
	case *os.File:
		return w
	}
	return lockedWriter{w, mu}
}

type lockedWriter struct {
	io.Writer
	mu *sync.Mutex
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Writer.Write(data)
}
