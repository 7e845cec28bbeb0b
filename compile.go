package vitro

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Compile compiles C# with the zero [Compiler].
func Compile(ctx context.Context, source string) ([]byte, error) {
	return Compiler{}.Compile(ctx, source)
}

// A Compiler runs the C# compiler of the installed .NET 10 SDK, in a runtime of its own. The zero value works, and is safe for
// concurrent use. The first compilation takes seconds. The process then keeps that runtime, until it has been idle for two minutes.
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
	// Isolated is as in [Config], and is for source that is not trusted. Such compilations share a compiler with each other, which has
	// 1 GB and can read only the SDK. It reads the CacheDir, and cannot add to it.
	Isolated bool
}

// A CompileError is the compiler's rejection of the source.
type CompileError struct {
	// Diagnostics has a line for each error, such as "Source.cs(3,9): error CS1002: ; expected".
	Diagnostics []string
}

func (e *CompileError) Error() string {
	return "the C# does not compile:\n" + strings.Join(e.Diagnostics, "\n")
}

// Compile returns an assembly's bytes, for [Runtime.LoadBytes], or a [*CompileError].
func (c Compiler) Compile(ctx context.Context, source string) (assembly []byte, err error) {
	return c.CompileFiles(ctx, map[string]string{cmp.Or(c.Name, "Source") + ".cs": source})
}

// CompileFS is CompileFiles for all the .cs files of a file system, at any depth.
func (c Compiler) CompileFS(ctx context.Context, files fs.FS) (assembly []byte, err error) {
	sources := map[string]string{}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".cs" {
			return err
		}
		text, err := fs.ReadFile(files, name)
		sources[name] = string(text)
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.CompileFiles(ctx, sources)
}

// CompileFiles makes one assembly of several sources. Diagnostics and stack traces name each by its key.
func (c Compiler) CompileFiles(ctx context.Context, sources map[string]string) (assembly []byte, err error) {
	if err := checkSystem(); err != nil {
		return nil, err
	}
	if strings.ContainsAny(c.Name, `/\:,;="'`) {
		return nil, fmt.Errorf("%q cannot be the name of an assembly", c.Name)
	}
	if len(sources) == 0 {
		return nil, errors.New("there is no C# file to compile")
	}
	installed, err := sdk.DefaultRoots().FindSDK()
	if err != nil {
		return nil, err
	}
	job := compileJob{name: c.Name, sources: sources, references: c.References}
	if job.name == "" {
		job.name = fmt.Sprintf("Source%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", sources)))
	}
	return warmCompilers.compile(ctx, compilerKey{sdk: installed, cacheDir: c.CacheDir, isIsolated: c.Isolated}, job)
}
