// Record runs C# programs on .NET, and writes what each prints into the .out file beside it. Package recorded describes
// their headers.
//
//	go run ./internal/testing/record FILE.cs...
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/testing/recorded"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: make record FILE=testdata/programs/GROUP/NAME.cs")
	}
	compiler, err := csc.DefaultCompiler()
	if err != nil {
		log.Fatal(err)
	}
	for _, path := range os.Args[1:] {
		written, err := record(context.Background(), compiler, path)
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		fmt.Println("wrote", written)
	}
}

// record returns the file that it wrote. It runs the program twice, to refuse one whose output changes from run to run.
func record(ctx context.Context, compiler csc.Compiler, path string) (string, error) {
	p, err := recorded.Load(path)
	if err != nil {
		return "", err
	}
	assembly, err := compiler.Compile(ctx, p.Unit())
	if err != nil {
		return "", err
	}
	var outputs [2]string
	for i := range outputs {
		result, err := p.Run(ctx, compiler.SDK.Dotnet(), assembly)
		if err != nil {
			return "", err
		}
		if err := p.CheckHeaders(result); err != nil {
			return "", err
		}
		outputs[i] = result.Stdout
	}
	if outputs[0] != outputs[1] {
		return "", errors.New("two runs on .NET print different things; look for clocks, addresses, hash codes and threads that race")
	}
	return p.OutputFile(), os.WriteFile(p.OutputFile(), []byte(outputs[0]), 0o666)
}
