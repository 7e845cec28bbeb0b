package vitro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/host"
)

// checkSystem says why no runtime can be made on this system.
func checkSystem() error { return nil }

func startRuntime(ctx context.Context, config Config) (*bridge.Runtime, error) {
	resolved, err := config.resolve()
	if err != nil {
		return nil, err
	}
	return bridge.New(ctx, resolved)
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
	case c.MaxOpenFiles < 0:
		return resolved, fmt.Errorf("Config.MaxOpenFiles is %d, and cannot be negative", c.MaxOpenFiles)
	case c.MaxBytesWritten < 0:
		return resolved, fmt.Errorf("Config.MaxBytesWritten is %d, and cannot be negative", c.MaxBytesWritten)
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

func (f Folder) open() (mount platform.Mount, err error) {
	if f.FS != nil {
		return platform.Mount{At: filepath.Clean(f.At), FS: f.FS}, f.checkFS()
	}
	if f.Path == "" {
		return mount, errors.New("a folder has no Path and no FS")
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
