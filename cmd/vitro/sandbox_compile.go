package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/vitro/vitro/internal/base/linux/selfimage"
	"github.com/vitro/vitro/internal/classlib/platform"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/isolate"
	"github.com/vitro/vitro/internal/host"
)

// compilerAllowance is added to --timeout for the compiler, so that a source cannot keep that busy for ever.
const compilerAllowance = time.Minute

// sandboxedCompiler returns what runs the C# compiler on vitro, with only the SDK and its working folder.
func (p *programFlags) sandboxedCompiler(installed sdk.SDK) csc.Runner {
	return func(ctx context.Context, dir string, args []string) (output []byte, status int, err error) {
		const mostOutput, mostWritten, mostMemory = 1 << 20, 256 << 20, 2 << 30
		framework, err := sdk.FindFramework("")
		if err != nil {
			return nil, 0, err
		}
		compiler, err := app.Load(installed.Compiler(), framework)
		if err != nil {
			return nil, 0, err
		}
		p.primeCompiler(ctx, installed)
		var printed bytes.Buffer
		config := isolate.Config{MaxOutput: mostOutput, Settings: bridge.Settings{
			CacheDir: p.config.CacheDir, MaxMemory: mostMemory, MaxBytesWritten: mostWritten, Stdout: &printed, Stderr: &printed,
			Env:     []string{"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "TMPDIR=" + dir},
			Folders: []bridge.Folder{{Path: dir, At: dir, Writable: true}, {Path: string(installed.Root), At: string(installed.Root)}},
		}}
		if p.timeout > 0 {
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, p.timeout+compilerAllowance)
			defer cancel()
		}
		status, err = isolate.Run(ctx, config, isolate.Program{App: compiler, Args: args, Dir: dir, Refused: func(platform.Refusal) {}})
		return printed.Bytes(), status, err
	}
}

// primeCompiler fills the code cache, which no sandbox can. It compiles a source of our own, unless that has been done by this build.
func (p *programFlags) primeCompiler(ctx context.Context, installed sdk.SDK) {
	const source = `// %s
		var words = new Dictionary<string, List<int>> { ["a"] = [1, 2] };
		foreach (var (word, numbers) in words) Console.WriteLine($"{word}: {numbers.Where(n => n > 1).Sum()}");
		try { await Task.Yield(); } catch (Exception e) { Console.WriteLine(new Item(e.Message)); }
		record Item(string Name) { public int Size => Name switch { "" => 0, _ => Name.Length }; }`
	vitro, err := selfimage.Path()
	if err != nil || p.config.CacheDir == "" {
		return
	}
	unit, err := csc.SourceProgram(filepath.Join(p.config.CacheDir, "Priming.cs"), fmt.Appendf(nil, source, host.BuildID()))
	if err != nil {
		return
	}
	trusted := csc.Compiler{SDK: installed, CacheDir: p.config.CacheDir}
	trusted.Runner = func(ctx context.Context, dir string, args []string) ([]byte, int, error) {
		command := exec.CommandContext(ctx, vitro, append([]string{"exec", installed.Compiler()}, args...)...)
		command.Dir = dir
		command.Env = append(command.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
		output, err := command.CombinedOutput()
		return output, 0, err
	}
	_, _ = trusted.Compile(ctx, unit) // Without it, compiling is only slower.
}
