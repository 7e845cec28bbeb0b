package csc

import (
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// Hosted is what a program needs to drive the compiler as a library, so that it compiles as for a console program.
type Hosted struct {
	// Library is the path of the compiler's assembly for C#.
	Library string
	// Options are those of a command line. The result holds its own PDB.
	Options []string
	// Usings is C# that is compiled along with the source.
	Usings string
	// References and Generators are the paths of the class library's reference assemblies and source generators.
	References, Generators []string
}

// Host describes an SDK's compiler.
func Host(installed sdk.SDK) (Hosted, error) {
	references, err := assembliesIn(installed.ReferenceDir)
	if err != nil {
		return Hosted{}, err
	}
	generators, err := assembliesIn(generatorDir(installed))
	return Hosted{
		Library: filepath.Join(filepath.Dir(installed.Compiler()), "Microsoft.CodeAnalysis.CSharp.dll"),
		Options: []string{"-optimize+", "-unsafe+", "-deterministic", "-debug:embedded", "-warn:0", "-nullable:annotations",
			"-define:RELEASE;" + strings.Join(symbols(), ";")},
		Usings:     implicitUsings,
		References: references,
		Generators: generators,
	}, err
}
