// Package csc compiles C# with the SDK's compiler, once per content.
//
// A build lives in a folder named for the hash of all that went into it. It is made in a scratch folder and renamed
// into place, so concurrent runs need no lock and a reader never sees half a build.
package csc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Source is a C# file.
type Source struct {
	// Path is the name that diagnostics and the PDB give it. It is not read.
	Path string
	Text []byte
}

// Unit is all that decides the content of one assembly. Code is optimized, may be unsafe, and gets a portable PDB.
type Unit struct {
	// Name is the assembly's simple name.
	Name    string
	Source  Source
	Library bool
	// Generated is C# that is compiled along with Source, such as global usings.
	Generated string
	// Generators runs the class library's source generators, for JSON, regular expressions and native imports.
	Generators bool
	// References are paths of assemblies beyond the class library. They are copied beside the result.
	References []string
	// Options are further arguments for the compiler. They override the defaults.
	Options []string
	// Properties become the configProperties of the runtimeconfig.json beside a program.
	Properties map[string]string
}

// Error is the compiler's rejection of a source file.
type Error struct {
	Path string
	// Diagnostics is the compiler's output, a line for each error.
	Diagnostics string
}

func (e *Error) Error() string { return e.Path + " does not compile:\n" + e.Diagnostics }

// Compiler builds units into a cache folder.
type Compiler struct {
	SDK      sdk.SDK
	CacheDir string
	// Runner, if not nil, runs the compiler in place of the SDK's own runtime. Its results are kept apart from the others.
	Runner Runner
}

// A Runner runs the compiler's assembly in a folder, which is not in the cache.
type Runner func(ctx context.Context, dir string, args []string) (output []byte, status int, err error)

// DefaultCompiler returns the one of the installed SDK, which builds into the user's cache.
func DefaultCompiler() (Compiler, error) {
	installed, err := sdk.DefaultRoots().FindSDK()
	if err != nil {
		return Compiler{}, err
	}
	cache, err := sdk.CacheDir()
	return Compiler{SDK: installed, CacheDir: cache}, err
}

// Compile returns the path of the unit's assembly, which it builds unless the cache has it.
func (c Compiler) Compile(ctx context.Context, unit Unit) (string, error) {
	files, err := unit.companions()
	if err != nil {
		return "", err
	}
	arguments := unit.arguments()
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%s %t %q %q %q %q", c.SDK.Version, unit.Generators, arguments, unit.Source, unit.Generated, files)
	if c.Runner != nil {
		_, _ = fmt.Fprint(hash, " by a runner")
	}
	dir := filepath.Join(c.CacheDir, Subfolder, fmt.Sprintf("%x", hash.Sum(nil)[:12]))
	assembly := filepath.Join(dir, unit.Name+".dll")
	if isIntact(dir) {
		return assembly, nil
	}

	scratch, err := scratchBeside(dir)
	if err != nil {
		return "", fmt.Errorf("%w: %w; set VITRO_CACHE to a folder that is writable", ErrUnwritable, err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	build := c.build
	if c.Runner != nil {
		build = c.buildElsewhere
	}
	if err := build(ctx, unit, arguments, files, scratch); err != nil {
		return "", err
	}
	if err := publish(filepath.Join(scratch, outputDir), dir); err != nil {
		return "", fmt.Errorf("%w: %w", ErrUnwritable, err)
	}
	return assembly, nil
}

// Subfolder is where in vitro's cache folder the assemblies lie.
const Subfolder = "programs"

// ErrUnwritable reports that the cache folder is at fault, and not the source.
var ErrUnwritable = errors.New("cannot write to the cache")

// checksumFile lists the other files of a build, each after its hash.
const checksumFile = ".checksums"

func checksumLine(dir, name string) string {
	content, _ := os.ReadFile(filepath.Join(dir, name)) // What cannot be read has the wrong hash.
	return fmt.Sprintf("%x %s\n", sha256.Sum256(content), name)
}

func isIntact(dir string) bool {
	list, _ := os.ReadFile(filepath.Join(dir, checksumFile))
	lines, isWhole := strings.CutSuffix(string(list), "end\n")
	for line := range strings.Lines(lines) {
		_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		isWhole = isWhole && line == checksumLine(dir, name)
	}
	return isWhole
}

// The folders of a build in progress.
const (
	outputDir = "out"
	sourceDir = "src"
)

func scratchBeside(dir string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(filepath.Dir(dir), "building-")
}

// publish renames a finished build to dir, unless another process has been quicker.
func publish(built, dir string) error {
	files, err := os.ReadDir(built)
	list := ""
	for _, file := range files {
		list += checksumLine(built, file.Name())
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(built, checksumFile), []byte(list+"end\n"), 0o666)); err != nil {
		return err
	}
	if os.Rename(built, dir) == nil || isIntact(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(built, dir)
}

// build compiles a copy of the source, so that the result matches its hash even if an editor saves meanwhile.
func (c Compiler) build(ctx context.Context, unit Unit, arguments []string, files map[string][]byte, scratch string) error {
	sourceCopy := filepath.Join(sourceDir, filepath.Base(unit.Source.Path))
	contents := map[string][]byte{sourceCopy: unit.Source.Text, "Generated.g.cs": []byte(unit.Generated)}
	for name, content := range files {
		contents[filepath.Join(outputDir, name)] = content
	}
	if err := writeFiles(scratch, contents); err != nil {
		return fmt.Errorf("%w: %w", ErrUnwritable, err)
	}
	// The compiler sees its working folder with links resolved, and matches -pathmap against that.
	scratch, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return err
	}
	classLibrary, err := c.classLibraryArguments(unit)
	if err != nil {
		return err
	}
	pathMap := pathMapping(filepath.Join(scratch, sourceDir), filepath.Dir(unit.Source.Path)) + "," +
		pathMapping(filepath.Join(scratch, outputDir), ".") + "," + pathMapping(scratch, ".")
	own := []string{"-noconfig", "-pathmap:" + quote(pathMap), "Generated.g.cs", quote(sourceCopy)}
	run := c.Runner
	if run == nil {
		run = c.runOnSDK
	}
	output, status, err := run(ctx, scratch, slices.Concat(own, classLibrary, arguments))
	if err == nil && status == 0 {
		return nil
	}
	diagnostics := strings.TrimSpace(string(output))
	if err == nil && strings.Contains(diagnostics, "error ") {
		return &Error{Path: unit.Source.Path, Diagnostics: strings.ReplaceAll(diagnostics, sourceCopy, unit.Source.Path)}
	}
	return fmt.Errorf("the C# compiler in %s failed: %w\n%s", c.SDK.Dir, cmp.Or(err, fmt.Errorf("exit status %d", status)), diagnostics)
}

func (c Compiler) runOnSDK(ctx context.Context, dir string, args []string) (output []byte, status int, err error) {
	// -shared keeps the compiler resident for a while, as "dotnet build" does: the next build is several times faster.
	command := exec.CommandContext(ctx, c.SDK.Dotnet(), c.SDK.Compiler(), "-shared", "-keepalive:120")
	command.Args = append(command.Args, args...)
	command.Dir = dir
	// Invariant globalization lets the compiler run on a machine without ICU.
	command.Env = append(c.SDK.Environment(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	output, err = command.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return output, exit.ExitCode(), nil
	}
	return output, 0, err
}

// buildElsewhere is build for a compiler that may not write to the cache. It takes only the assembly and its symbols from that.
func (c Compiler) buildElsewhere(ctx context.Context, unit Unit, arguments []string, files map[string][]byte, scratch string) error {
	const mostBytes = 256 << 20
	dir, err := os.MkdirTemp("", "vitro-compile-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := c.build(ctx, unit, arguments, files, dir); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // It is only read.
	results := map[string][]byte{}
	for name, content := range files {
		results[filepath.Join(outputDir, name)] = content
	}
	for _, extension := range []string{".dll", ".pdb"} {
		name := filepath.Join(outputDir, unit.Name+extension)
		file, err := root.OpenFile(name, sdk.ToReadAtOnce, 0)
		if err == nil {
			results[name], err = sdk.ReadRegular(file, mostBytes)
		}
		if err != nil {
			return fmt.Errorf("the compiler's %s: %w", name, err)
		}
	}
	if err := writeFiles(scratch, results); err != nil {
		return fmt.Errorf("%w: %w", ErrUnwritable, err)
	}
	return nil
}

func writeFiles(dir string, contents map[string][]byte) error {
	for _, name := range []string{sourceDir, outputDir} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o777); err != nil {
			return err
		}
	}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
