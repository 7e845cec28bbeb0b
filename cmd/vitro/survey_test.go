package main

import (
	"fmt"
	"math/bits"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/runtime/engine"
)

const surveyingName = "surveying-vitro"

// surveyingMain runs generated programs, and prints "PASS SEED" on standard error for each pass that changes one.
func surveyingMain() {
	var program programFlags
	cmd := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		program.config.JIT.Guide = surveyor{regexp.MustCompile(`Program::P(\d+)\b`)}
		h, err := program.load(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return runToEnd(h, nil, false)
	})
	program.addCompiler(cmd, engine.Auto)
	os.Exit(report(os.Stderr, cmd, cmd.Execute()))
}

// A surveyor watches the passes on each method whose name has a seed in it.
type surveyor struct{ name *regexp.Regexp }

func (s surveyor) Plan(target ir.Entity, _ int) engine.Plan {
	match := s.name.FindStringSubmatch(target.String())
	if match == nil {
		return engine.Plan{}
	}
	var last uint64
	isTold := map[string]bool{}
	tell := func(pass string) {
		if !isTold[pass] {
			isTold[pass] = true
			fmt.Fprintln(os.Stderr, pass, match[1])
		}
	}
	return engine.Plan{After: func(step string, f *ir.Func) {
		before := last
		last = fingerprint(f)
		if last == before {
			return
		}
		tell(step)
		if step == "vectorize" {
			tell("bounds") // That also runs as a part of it.
		}
	}}
}

// fingerprint hashes all that a pass can change in a function.
func fingerprint(f *ir.Func) (hash uint64) {
	mix := func(numbers ...int64) {
		for _, n := range numbers {
			hash = bits.RotateLeft64((hash^uint64(n))*0x9E3779B97F4A7C15, 29)
		}
	}
	mix(int64(len(f.Handlers)))
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			mix(int64(succ.ID))
		}
		for _, v := range b.Values {
			mix(int64(v.ID), int64(v.Op), int64(v.Mem), int64(v.Cond), int64(v.Flags), v.Int)
			for _, arg := range v.Args {
				mix(int64(arg.ID))
			}
		}
	}
	return hash
}
