//go:build linux

package isolate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/codecache"
)

// Config is what a runtime is made from. The root package documents it.
type Config struct {
	bridge.Settings
	MaxProcessorTime time.Duration
	MaxOutput        int64
	// Without is for tests.
	Without sandbox.Layers

	// program is nil unless a whole program is to run.
	program *Program
}

// defaultMaxOpenFiles is small, since each pipe and socket has memory of the kernel's that nothing else counts.
const defaultMaxOpenFiles = 256

// resolve checks what package bridge has not, and leaves the folders with paths that have no links.
func (c Config) resolve() (Config, error) {
	switch {
	case c.Processes:
		return c, errors.New("Config has both Isolated and Processes; an isolated runtime cannot start programs")
	case c.NativeLibraries:
		return c, errors.New("Config has both Isolated and NativeLibraries; an isolated runtime cannot load native libraries")
	case c.MaxProcessorTime < 0:
		return c, fmt.Errorf("Config.MaxProcessorTime is %v, and cannot be negative", c.MaxProcessorTime)
	case c.MaxOutput < 0:
		return c, fmt.Errorf("Config.MaxOutput is %d, and cannot be negative", c.MaxOutput)
	}
	const moreThanAnyMachine = 1 << 50
	c.MaxMemory = min(c.MaxMemory, moreThanAnyMachine)
	c.MaxOpenFiles = cmp.Or(c.MaxOpenFiles, defaultMaxOpenFiles)
	c.Folders = slices.Clone(c.Folders)
	var links []string
	for i, f := range c.Folders {
		f, err := f.Resolve()
		if err == nil && f.FS == nil {
			f.Path, err = realFolder(f.Path, &links)
		}
		if err != nil {
			return c, fmt.Errorf("Config.Folders: %w", err)
		}
		c.Folders[i] = f
	}
	for _, link := range links {
		if slices.ContainsFunc(c.Folders, func(f bridge.Folder) bool { return f.Writable && sandbox.IsInside(link, f.Path) }) {
			return c, fmt.Errorf("Config.Folders: one is reached through the link %s, which lies where a guest can write", link)
		}
	}
	return c, nil
}

// realFolder follows the links in an absolute path, and adds them to a list.
func realFolder(path string, links *[]string) (string, error) {
	const mostLinks = 40
	root, err := os.OpenRoot(path)
	if err != nil {
		return "", err
	}
	defer root.Close() //nolint:errcheck // It was only opened.
	resolved := "/"
	rest := strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		followed++
		if followed > mostLinks {
			return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
		}
		*links = append(*links, next)
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, nil
}

func (c Config) leavesTraces() bool {
	return c.Dial != nil || slices.ContainsFunc(c.Folders, func(f bridge.Folder) bool { return f.Writable })
}

// spareThreads is how many Go's runtime, the compiler and the collector may need.
func spareThreads() int { return 64 + 8*container.Current().Processors() }

// resolverFiles are what Go looks names up with.
var resolverFiles = []string{"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"}

func (c Config) policy(shared *host.Shared) (p sandbox.Policy, err error) {
	// A connection and a folder take more descriptors than they count for, and a call that runs has a thread.
	const spareFiles, filesForEach, callingThreads = 64, 2, 4096
	p = sandbox.Policy{
		IsMetered: c.MaxBytesWritten > 0, Listens: c.Network, Connects: c.Network && c.Dial == nil, Relays: c.Dial != nil,
		MaxOpenFiles: filesForEach*c.MaxOpenFiles + len(c.Folders) + spareFiles, MaxThreads: c.MaxThreads + spareThreads() + callingThreads,
		MaxProcessorTime: c.MaxProcessorTime, Without: c.Without,
	}
	for _, f := range c.Folders {
		if f.Writable {
			p.Writable = append(p.Writable, f.Path)
		} else if f.FS == nil {
			p.Readable = append(p.Readable, f.Path)
		}
	}
	if shared.Bundle == nil {
		p.System = append(p.System, filesOfFramework(shared.App.Framework.Dir)...)
	}
	if c.program != nil && c.program.webFramework != "" {
		p.System = append(p.System, filesOfFramework(c.program.webFramework)...)
	}
	for _, path := range resolverFiles {
		if _, err := os.Stat(path); err == nil && p.Connects {
			p.System = append(p.System, path)
		}
	}
	return p, c.checkCaches(p.Writable)
}

// filesOfFramework returns its folder, and what the links in that lead to.
func filesOfFramework(dir string) []string {
	all := []string{dir}
	entries, _ := os.ReadDir(dir) // The guest reports what it cannot read.
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		target, err := os.Readlink(filepath.Join(dir, entry.Name()))
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		if info, statErr := os.Stat(target); err == nil && statErr == nil && info.Mode().IsRegular() {
			all = append(all, target)
		}
	}
	return all
}

// checkCaches refuses a guest the folders from which other runtimes take code and programs.
func (c Config) checkCaches(writable []string) error {
	usual, _ := sdk.CacheDir() // Without one, there is none to protect.
	for _, cache := range []string{c.CacheDir, usual} {
		if cache == "" {
			continue
		}
		cache = realPathOf(cache)
		for _, folder := range writable {
			isInCache := sandbox.IsInside(folder, filepath.Join(cache, codecache.Subfolder))
			if sandbox.IsInside(cache, folder) || isInCache || cache == realPathOf(usual) && sandbox.IsInside(folder, cache) {
				return fmt.Errorf("%s cannot be writable in a sandbox, since other runtimes trust vitro's cache in %s", folder, cache)
			}
		}
	}
	return nil
}

// realPathOf follows the links in as much of a path as exists.
func realPathOf(path string) string {
	path, _ = filepath.Abs(path) // It fails only if there is no working folder, where the path leads nowhere.
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return resolved
	}
	return filepath.Join(realPathOf(filepath.Dir(path)), filepath.Base(path))
}
