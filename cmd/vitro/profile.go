package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/base/linux"
	"github.com/vitro/vitro/internal/base/linux/signals"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/footprint"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/runtime/engine/profiler"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/tools/listing"
	"github.com/vitro/vitro/internal/tools/profile"
	"github.com/vitro/vitro/internal/typesys/lookup"
	"github.com/vitro/vitro/internal/typesys/types"
)

// endingSignals end a profile, which is then still printed.
var endingSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

type profileRun struct {
	programFlags
	isCPU            bool
	output, jsonFile string
	shown, guarded   []string
	top              uint
	running          processFlags
}

func profileCommand() *cobra.Command {
	p := profileRun{programFlags: programFlags{needsMachineCode: true}}
	cmd := &cobra.Command{
		Use:   "profile [flags] [PROGRAM] [ARG...]",
		Short: "Run a program, and show what it allocates or where it spends its time",
		Example: "  vitro profile app.cs\n" +
			"  vitro profile --fail-if-allocates 'Player::get_Score' app.cs\n" +
			"  vitro profile --cpu -o cpu.pprof app.dll\n" +
			"  vitro profile --pid 4711 --seconds 5",
		Args: p.checkArguments,
		RunE: action(p.run),
	}
	endFlagsAtProgram(cmd)
	flags := cmd.Flags()
	p.addFramework(cmd)
	p.addCompiler(cmd, engine.Auto)
	p.addBuilding(cmd, preferRelease)
	p.addLaunching(cmd)
	p.addLimits(cmd)
	p.addProcess(cmd)
	flags.Bool("alloc", false, "count every allocation (the default)")
	flags.BoolVar(&p.isCPU, "cpu", false, "sample where the processor's time goes")
	flags.StringVarP(&p.output, "output", "o", "", "write the profile to `FILE`, for go tool pprof")
	flags.StringVar(&p.jsonFile, "json", "", "write the tables and the call tree to `FILE`, in place of standard error")
	flags.StringArrayVar(&p.shown, "method", nil, "also list `METHOD`, even if it cost nothing")
	flags.StringArrayVar(&p.guarded, "fail-if-allocates", nil, "exit with 1 if `METHOD` or its callees allocated")
	flags.UintVar(&p.top, "top", 15, "list `N` rows in each table")
	cmd.MarkFlagsMutuallyExclusive("alloc", "cpu")
	cmd.MarkFlagsMutuallyExclusive("fail-if-allocates", "cpu")
	return cmd
}

func (p *profileRun) run(cmd *cobra.Command, args []string) (err error) {
	if p.running.process != "" {
		return p.runOnProcess(cmd)
	}
	defer types.Catch(&err)
	defer p.removeScratch()
	footprint.Manage(p.config.MaxMemory)
	path, args := p.splitProgram(cmd, args)
	if err := prepareOutputs(path, &p.output, &p.jsonFile); err != nil {
		return err
	}
	p.config.JIT.CountsAllocations = !p.isCPU
	p.config.CacheDir, _ = sdk.CacheDir() // With no folder, code is compiled each time.
	h, args, err := p.startProgram(cmd.Context(), path, args)
	if err != nil {
		return err
	}
	shown, err := methodsNamed(h, p.shown)
	if err != nil {
		return err
	}
	guarded, err := methodsNamed(h, p.guarded)
	if err != nil {
		return err
	}
	taken, ending, err := p.measure(h, args)
	if err != nil {
		return err
	}
	report := taken.Report()
	compiled := slices.Collect(maps.Keys(h.Engine.Compiled()))
	for _, m := range slices.Concat(shown, guarded) {
		row := profile.Row{Name: lookup.Title(m)}
		row.Self, row.Total = taken.CostOf(m)
		if !slices.ContainsFunc(compiled, func(c *types.Method) bool { return c.Typical() == m.Typical() }) {
			row.Name += ", which never ran"
		}
		report.Asked = append(report.Asked, row)
	}
	if err := p.write(taken, report, path); err != nil {
		return err
	}
	for _, row := range report.Asked[len(shown):] {
		if row.Total.Count > 0 {
			cmd.PrintErrf("vitro: %s allocated %s\n", listing.Escape(row.Name), report.Unit.Format(row.Total.Amount))
			if errors.Is(ending, exitStatus(0)) {
				ending = exitStatus(1)
			}
		}
	}
	return ending
}

func methodsNamed(h *host.Host, patterns []string) (all []*types.Method, err error) {
	for _, pattern := range patterns {
		found, err := lookup.Finder{Program: h.Main}.Methods(pattern)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// measure also returns how the run ended, as runToEnd gives it.
func (p *profileRun) measure(h *host.Host, args []string) (taken *profile.Profile, ending, err error) {
	const period = time.Millisecond
	var sampler *profiler.Sampler
	if p.isCPU {
		sampler, err = h.Engine.StartSampler(period)
		if err != nil {
			return nil, nil, fmt.Errorf("the profiling timer: %w", err)
		}
	}
	for _, number := range endingSignals {
		signal := number.(syscall.Signal)
		signals.Precede(signal, func() {}, func() { h.Runtime.End(vm.KilledBy(signal)) })
	}
	began := time.Now()
	used := linux.ProcessorTime()
	stop := p.startClock(h)
	ending = runToEnd(h, args, false)
	stop()
	if hasVitroFailed(ending) {
		return nil, nil, ending
	}
	if !p.isCPU {
		return profile.OfAllocations(h.Engine.Allocations(), time.Since(began)), ending, nil
	}
	used = linux.ProcessorTime() - used
	elapsed := time.Since(began)
	samples, err := sampler.Stop()
	return profile.OfSamples(samples, used, elapsed), ending, err
}

func (p *profileRun) write(taken *profile.Profile, report profile.Report, program string) error {
	var pprof bytes.Buffer
	var err error
	if p.output != "" {
		err = taken.WritePprof(&pprof, program)
	}
	if p.jsonFile != "" {
		report.Tree = taken.Tree()
	}
	return errors.Join(err, p.writeFiles(report, pprof.Bytes()))
}

// writeFiles prints the tables, unless they go to a file.
func (p *profileRun) writeFiles(report profile.Report, pprof []byte) (err error) {
	if p.output != "" {
		err = os.WriteFile(p.output, pprof, 0o666)
	}
	if p.jsonFile == "" {
		return errors.Join(err, report.Tables(int(p.top)).Print(os.Stderr, wantsColour(os.Stderr)))
	}
	var text bytes.Buffer
	return errors.Join(err, json.NewEncoder(&text).Encode(report), os.WriteFile(p.jsonFile, text.Bytes(), 0o666))
}
