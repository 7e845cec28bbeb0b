package vitro

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Compile compiles C# with the zero [Compiler].
func Compile(ctx context.Context, source string) ([]byte, error) {
	return Compiler{}.Compile(ctx, source)
}

// A Compiler runs the C# compiler of the installed .NET 10 SDK, in a runtime of its own. The zero value works.
//
// The source has the implicit usings and the source generators of a console program, and may be unsafe. The result
// has an entry point if the source has one, and holds its own line numbers.
type Compiler struct {
	// Name is the assembly's simple name. If it is empty, each source gets a name of its own.
	Name string
	// References holds the bytes of the assemblies that the source uses, beyond the class library.
	References [][]byte
	// CacheDir is as in [Config]. It makes the first compilation of a process faster.
	CacheDir string
}

// A CompileError is the compiler's rejection of the source.
type CompileError struct {
	// Diagnostics has a line for each error, such as "Source.cs(3,9): error CS1002: ; expected".
	Diagnostics []string
}

func (e *CompileError) Error() string {
	return "the C# does not compile:\n" + strings.Join(e.Diagnostics, "\n")
}

// Compile returns an assembly's bytes, for [Runtime.LoadBytes], or a [*CompileError]. The compiler's files lie in a
// temporary folder meanwhile.
func (c Compiler) Compile(ctx context.Context, source string) (assembly []byte, err error) {
	if err := checkSystem(); err != nil {
		return nil, err
	}
	if strings.ContainsAny(c.Name, `/\:,;="'`) {
		return nil, fmt.Errorf("%q cannot be the name of an assembly", c.Name)
	}
	installed, err := sdk.DefaultRoots().FindSDK()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "vitro-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	name := cmp.Or(c.Name, fmt.Sprintf("Source%.6x", sha256.Sum256([]byte(source))))
	args, err := csc.Prepare(installed, scratch, name, cmp.Or(c.Name, "Source")+".cs", source, c.References)
	if err != nil {
		return nil, err
	}
	// Only the compiler can tell a program from a library. It says so before it does much work.
	likely, other := "library", "exe"
	if strings.Contains(source, "Main") {
		likely, other = other, likely
	}
	output, err := c.run(ctx, installed, scratch, append(args, "-target:"+likely))
	if strings.Contains(output, csc.NeedsProgram) || strings.Contains(output, csc.NeedsLibrary) {
		output, err = c.run(ctx, installed, scratch, append(args, "-target:"+other))
	}
	if err != nil {
		return nil, err
	}
	if strings.Contains(output, "error ") {
		return nil, &CompileError{strings.Split(strings.TrimSpace(output), "\n")}
	}
	return os.ReadFile(filepath.Join(scratch, name+".dll"))
}

func (c Compiler) run(ctx context.Context, installed sdk.SDK, scratch string, args []string) (output string, err error) {
	var written bytes.Buffer
	rt, err := New(ctx, Config{CacheDir: c.CacheDir, Stdout: &written, Stderr: &written,
		Folders: []Folder{{Path: scratch, At: csc.ScratchAt, Writable: true}, {Path: string(installed.Root)}}})
	if err != nil {
		return "", err
	}
	// Nothing is to be saved, so the compiler gets no time to finish.
	defer context.AfterFunc(ctx, func() { _ = rt.Close() })()
	status := 0
	compiler, err := rt.Load(ctx, installed.Compiler())
	if err == nil {
		status, err = compiler.Run(ctx, args...)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	err = errors.Join(err, rt.Close())
	if err == nil && status != 0 && !strings.Contains(written.String(), "error ") {
		err = fmt.Errorf("the C# compiler in %s ended with status %d: %s", installed.Dir, status, &written)
	}
	return written.String(), err
}
