package csc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/sdk"
)

// ScratchAt is where a compiler that runs on vitro sees its working folder. That keeps its output the same from run to run.
const ScratchAt = "/source"

// Prepare fills a scratch folder with what it takes to compile one source into NAME.dll there, with its PDB inside. It
// returns the compiler's arguments, but for the target.
func Prepare(installed sdk.SDK, scratch, name, file, source string, references [][]byte) ([]string, error) {
	arguments, err := Compiler{SDK: installed}.classLibraryArguments(Unit{Generators: true})
	arguments = append(arguments, "-nologo", "-noconfig", "-optimize+", "-unsafe+", "-deterministic", "-debug:embedded", "-warn:0",
		"-nullable:annotations", "-define:RELEASE;"+strings.Join(symbols(), ";"), "-pathmap:"+ScratchAt+"=.",
		"-out:"+quote(name+".dll"), "Generated.g.cs", quote("./"+file))
	contents := map[string][]byte{file: []byte(source), "Generated.g.cs": []byte(implicitUsings)}
	for i, reference := range references {
		file := fmt.Sprintf("References[%d].ref", i)
		contents[file] = reference
		arguments = append(arguments, "-reference:"+file)
	}
	for file, content := range contents {
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, file), content, 0o600)
		}
	}
	return arguments, err
}
