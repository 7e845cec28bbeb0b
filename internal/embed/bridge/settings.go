//go:build linux

package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/host"
)

// Settings is the root package's Config, which documents it, with the defaults filled in.
type Settings struct {
	Facade *Facade
	Owner  Owner

	Framework, CacheDir string
	Bundle              []byte

	MaxMemory, MaxBytesWritten int64
	MaxThreads, MaxOpenFiles   int
	Grace                      time.Duration

	Stdin                               io.Reader
	Stdout, Stderr                      io.Writer
	Env                                 []string
	Folders                             []Folder
	Network, Processes, NativeLibraries bool
	Dial                                func(ctx context.Context, network, address string) (net.Conn, error)
	Now                                 func() time.Time
	Random                              io.Reader
	Imports                             map[string]any
}

// A Folder is as in the root package.
type Folder struct {
	Path, At string
	Writable bool
	FS       fs.FS
}

// Check says what is wrong with the settings, but for their folders and their class library.
func (c Settings) Check() error {
	const leastThreads = 4
	switch bad := slices.IndexFunc(c.Env, func(v string) bool { return strings.IndexByte(v, '=') <= 0 }); {
	case c.MaxMemory < host.MinMemory:
		return fmt.Errorf("Config.MaxMemory is %d bytes, and a runtime needs at least %d", c.MaxMemory, host.MinMemory)
	case c.MaxThreads < leastThreads:
		return fmt.Errorf("Config.MaxThreads is %d, and the thread pool and timers need at least %d", c.MaxThreads, leastThreads)
	case c.MaxOpenFiles < 0:
		return fmt.Errorf("Config.MaxOpenFiles is %d, and cannot be negative", c.MaxOpenFiles)
	case c.MaxBytesWritten < 0:
		return fmt.Errorf("Config.MaxBytesWritten is %d, and cannot be negative", c.MaxBytesWritten)
	case c.Grace < 0:
		return fmt.Errorf("Config.Grace is %v, and cannot be negative", c.Grace)
	case bad >= 0:
		return fmt.Errorf("Config.Env has %q, which is not of the form NAME=VALUE", c.Env[bad])
	case c.Framework != "" && c.Bundle != nil:
		return errors.New("Config has both a Framework and a Bundle; a bundle holds its own class library")
	}
	for key, function := range c.Imports {
		switch value := reflect.ValueOf(function); {
		case !strings.Contains(strings.Trim(key, "."), "."):
			return fmt.Errorf(`Config.Imports has the key %q, which is not of the form "library.Name"`, key)
		case value.Kind() != reflect.Func || value.IsNil():
			return fmt.Errorf("Config.Imports[%q] is %T, and must be a function that is not nil", key, function)
		}
	}
	return nil
}

// Share returns the class library.
func (c Settings) Share() (*host.Shared, error) {
	if c.Bundle != nil {
		return host.ShareBundle(c.Bundle)
	}
	return host.ShareFramework(c.Framework)
}

// Open returns what a runtime on a class library is made from, and opens the folders for that.
func (c Settings) Open(shared *host.Shared) (opened Config, err error) {
	opened = Config{Facade: c.Facade, Owner: c.Owner, Grace: c.Grace, Imports: map[string]reflect.Value{},
		Host: host.Config{Shared: shared, CacheDir: c.CacheDir, Environment: c.Env, MaxMemory: int(c.MaxMemory), MaxThreads: c.MaxThreads}}
	for key, function := range c.Imports {
		opened.Imports[key] = reflect.ValueOf(function)
	}
	opened.Host.Grants, err = c.grants()
	if err == nil {
		opened.Host.Stderr = opened.Host.Grants.Stderr
	}
	return opened, err
}

func (c Settings) grants() (*platform.Grants, error) {
	writing := new(sync.Mutex)
	g := &platform.Grants{
		Stdin:           c.Stdin,
		Stdout:          serialized(c.Stdout, writing),
		Stderr:          serialized(c.Stderr, writing),
		Network:         c.Network,
		Processes:       c.Processes,
		NativeLibraries: c.NativeLibraries,
		Dial:            c.Dial,
		Now:             c.Now,
		MaxOpenFiles:    c.MaxOpenFiles,
		MaxBytesWritten: c.MaxBytesWritten,
	}
	if err := g.UseRandom(c.Random); err != nil {
		return nil, err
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

// Resolve checks a folder, and makes its paths absolute and clean.
func (f Folder) Resolve() (resolved Folder, err error) {
	resolved = f
	if f.FS != nil {
		resolved.At = filepath.Clean(f.At)
		return resolved, f.checkFS()
	}
	if f.Path == "" {
		return f, errors.New("a folder has no Path and no FS")
	}
	resolved.Path, err = filepath.Abs(f.Path)
	resolved.At = filepath.Clean(cmp.Or(f.At, resolved.Path))
	if err == nil && !filepath.IsAbs(resolved.At) {
		err = fmt.Errorf("%s is to be seen at %q, which is not an absolute path", f.Path, f.At)
	}
	return resolved, err
}

func (f Folder) open() (mount platform.Mount, err error) {
	f, err = f.Resolve()
	mount = platform.Mount{At: f.At, FS: f.FS, IsWritable: f.Writable}
	if err == nil && f.FS == nil {
		mount.Root, err = os.OpenRoot(f.Path)
	}
	return mount, err
}

func (f Folder) checkFS() error {
	switch {
	case f.Path != "":
		return fmt.Errorf("%s has both a Path and an FS", f.Path)
	case !filepath.IsAbs(f.At):
		return fmt.Errorf("an FS needs an At that is an absolute path, and has %q", f.At)
	case f.Writable:
		return fmt.Errorf("%s is an FS, which cannot be Writable", f.At)
	}
	return nil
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
