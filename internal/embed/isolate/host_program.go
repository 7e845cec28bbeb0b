//go:build linux

package isolate

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/container"
	"github.com/vitro/vitro/internal/base/linux/sandbox"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// A Program is one that runs to its end in a sandbox, as it would in a process of its own.
type Program struct {
	App  *app.App
	Args []string
	// Dir is its working folder, which it need not be able to read.
	Dir  string
	JIT  engine.Config
	Heap gc.Config
	// Listen may be nil.
	Listen func(network, address string) (*net.TCPListener, error)
	// Refused is told what the program says that it has been refused.
	Refused func(platform.Refusal)

	// webFramework is the folder of ASP.NET Core, or "" if it does not use that.
	webFramework string
}

// A LimitError says at which of its limits a program was ended.
type LimitError struct{ Field, Allowed string }

func (e *LimitError) Error() string { return "the limit " + e.Field + " allows " + e.Allowed }

// Run returns the status of a program that has ended by itself. The configuration needs no facade or class library, and its limits on
// memory and threads may be zero. When the context ends, the program is killed.
func Run(ctx context.Context, config Config, program Program) (status int, err error) {
	asked := config.Settings
	if err := config.adaptTo(&program); err != nil {
		return 0, err
	}
	rt, own, err := start(ctx, config)
	if err != nil {
		return 0, err
	}
	defer rt.Close() //nolint:errcheck // It never fails.
	defer context.AfterFunc(ctx, func() { rt.kill(ctx.Err()) })()
	if err := rt.supply.admit(program.App.Main, nil); err != nil {
		return 0, err
	}
	// A program that was given no limit runs without the runtime's accounts, which cost time.
	own.MaxMemory = asked.MaxMemory
	own.MaxThreads = asked.MaxThreads
	own.Dir = program.Dir
	own.Listens = program.Listen != nil
	own.ReportsRefusals = true
	err = rt.request(context.Background(), opRunProgram, func(x *exchange) {
		putData(x, own)
		putData(x, programSetup{
			App: program.App.Description(), Args: program.Args,
			Tier: program.JIT.Tier, Disabled: program.JIT.Disabled, Verify: program.JIT.Verify,
			Stress: program.Heap.Stress, StressCycles: program.Heap.StressCycles,
		})
	}, func(x *exchange) { status = int(takeData[int32](x)) })
	return status, err
}

// adaptTo adds a program's own files, and the limits that it has in any case.
func (c *Config) adaptTo(program *Program) error {
	const mostThreads, leastFiles, mostFiles, memoryForFile = 4096, 64, 4096, 1 << 20
	c.program = program
	c.Facade = plainFacade
	c.Framework = program.App.Framework.Dir
	if c.MaxThreads == 0 {
		c.MaxThreads = mostThreads
	}
	if c.MaxMemory == 0 {
		c.MaxMemory = int64(usableMemory() / 2)
	}
	c.MaxOpenFiles = min(max(int(c.MaxMemory/memoryForFile), leastFiles), mostFiles, linux.Limit(linux.OpenFiles)/4)
	own := []bridge.Folder{{Path: c.Framework}}
	program.webFramework = webFrameworkOf(program.App)
	if program.webFramework != "" {
		own = append(own, bridge.Folder{Path: program.webFramework})
	}
	dir := filepath.Dir(program.App.Main)
	folder, err := os.Stat(dir)
	if !slices.ContainsFunc(c.Folders, func(f bridge.Folder) bool { return sandbox.IsInside(dir, f.At) }) {
		own = append(own, bridge.Folder{At: dir, FS: ownFiles{dir, folder, program}})
	}
	c.Folders = slices.Concat(c.Folders, own)
	return err
}

func usableMemory() int {
	if limit := container.Current().MemoryLimit(); limit > 0 {
		return min(limit, linux.MachineMemory())
	}
	return linux.MachineMemory()
}

// webFrameworkOf believes only an installed version, since the program's own manifests could name any folder.
func webFrameworkOf(a *app.App) string {
	used, ok := a.Resolve("Microsoft.AspNetCore")
	if !ok {
		return ""
	}
	dir := filepath.Dir(used)
	installed, ok := a.Framework.Sibling(sdk.WebFrameworkName, func(v sdk.Version) bool { return v.String() == filepath.Base(dir) })
	if !ok || installed.Dir != dir {
		return ""
	}
	return dir
}

// ownFiles shows the assemblies in a program's folder, and its manifests. That may be any folder, such as the user's home.
type ownFiles struct {
	dir     string
	folder  fs.FileInfo
	program *Program
}

func (o ownFiles) Open(name string) (fs.File, error) {
	file, err := o.open(name)
	if errors.Is(err, fs.ErrPermission) {
		o.program.Refused(platform.Refusal{Need: platform.ToRead, Name: filepath.Join(o.dir, name)})
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	return file, nil
}

func (o ownFiles) open(name string) (*os.File, error) {
	file := openWithin(o.dir, o.folder, name)
	if file == nil {
		return nil, fs.ErrNotExist
	}
	stem := strings.TrimSuffix(filepath.Base(o.program.App.Main), filepath.Ext(o.program.App.Main))
	if name == "." || name == stem+".deps.json" || name == stem+".runtimeconfig.json" || isOfProgram(name, file) {
		return file, nil
	}
	return nil, errors.Join(fs.ErrPermission, file.Close())
}

func (o ownFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	if name != "." {
		return nil, fs.ErrNotExist
	}
	entries, err := os.ReadDir(o.dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		file, err := o.open(path.Join(name, entry.Name()))
		return err != nil || file.Close() != nil
	}), err
}
