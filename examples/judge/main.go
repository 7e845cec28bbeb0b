// Judge compiles programs that it does not trust, and runs each against some cases in a sandbox.
//
// The task is to add up the numbers on a line. With no arguments it judges the submissions beside this file.
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"
	"time"

	"github.com/vitro/vitro"
)

//go:embed submissions
var samples embed.FS

type testCase struct{ input, output string }

var cases = []testCase{{"1 2 3", "6"}, {"2000000000 2000000000", "4000000000"}}

func main() {
	submissions, err := fs.Sub(samples, "submissions")
	if err != nil {
		log.Fatal(err)
	}
	if len(os.Args) > 1 {
		submissions = os.DirFS(os.Args[1])
	}
	names, _ := fs.Glob(submissions, "*.cs") // The pattern is well formed.
	for _, name := range names {
		source, err := fs.ReadFile(submissions, name)
		if err != nil {
			log.Fatal(err)
		}
		verdict, err := judge(context.Background(), string(source))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", name, verdict)
	}
}

// judge fails only if the judge is at fault, as on a kernel that has no Landlock.
func judge(ctx context.Context, source string) (verdict string, err error) {
	compiling, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	assembly, err := vitro.Compiler{Isolated: true}.Compile(compiling, source)
	if _, isRejected := errors.AsType[*vitro.CompileError](err); isRejected {
		return "does not compile", nil
	} else if err != nil {
		return "", err
	}
	for i, c := range cases {
		fault, err := try(ctx, assembly, c)
		if fault != "" || err != nil {
			return fmt.Sprintf("%s in case %d", fault, i+1), err
		}
	}
	return "accepted", nil
}

// try returns "" if the program gives the right answer. Each case has a runtime of its own, so none can learn from another.
func try(ctx context.Context, assembly []byte, c testCase) (fault string, err error) {
	var output bytes.Buffer
	rt, err := vitro.New(ctx, vitro.Config{
		Isolated: true, MaxMemory: 64 << 20, MaxThreads: 8, MaxProcessorTime: time.Second, MaxOutput: 1 << 10,
		Stdin: strings.NewReader(c.input), Stdout: &output,
	})
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	program, runErr := rt.LoadBytes(ctx, assembly)
	if runErr == nil {
		_, runErr = program.Run(ctx)
	}
	// Until then, a thread of the program's could still be writing.
	if err := rt.Close(); err != nil {
		return "", err
	}
	return faultOf(runErr, strings.TrimSpace(output.String()) == c.output), nil
}

func faultOf(err error, isRight bool) string {
	if limit, ok := errors.AsType[*vitro.LimitError](err); ok {
		return "over " + limit.Limit
	}
	if thrown, ok := errors.AsType[*vitro.Exception](err); ok {
		return fmt.Sprintf("threw %q", thrown.Type) // The program chose that text.
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "too slow"
	case err != nil:
		return "crashed"
	case !isRight:
		return "wrong answer"
	}
	return ""
}
