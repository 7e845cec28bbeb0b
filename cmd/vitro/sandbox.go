package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/embed/bridge"
	"github.com/vitro/vitro/internal/embed/isolate"
	"github.com/vitro/vitro/internal/runtime/gc"
)

// sandboxFlags say what a program in a sandbox is granted.
type sandboxFlags struct {
	isOn                   bool
	read, write, variables []string
	addresses              addressesFlag
}

func (s *sandboxFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.isOn, "sandbox", false, "give the program only the standard streams, its own files and what is allowed")
	flags.StringArrayVar(&s.read, "allow-read", nil, "let a sandbox read in `DIR`")
	flags.StringArrayVar(&s.write, "allow-write", nil, "let a sandbox read and write in `DIR`")
	flags.Var(&s.addresses, "allow-net", "let a sandbox connect and listen there; without a port, on any; * allows all")
	flags.StringSliceVar(&s.variables, "allow-env", nil, "let a sandbox see the variable `NAME`")
}

// check keeps anybody from believing that a program is confined when it is not.
func (s *sandboxFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"allow-read", "allow-write", "allow-net", "allow-env"} {
		if cmd.Flags().Changed(name) && !s.isOn {
			return fmt.Errorf("--%s needs --sandbox; without that, a program may do all that you may", name)
		}
	}
	for _, name := range []string{"stats", "launch-profile"} {
		if cmd.Flags().Changed(name) && s.isOn {
			return fmt.Errorf("--%s cannot be combined with --sandbox", name)
		}
	}
	return nil
}

// runInSandbox is runToEnd for a program that is not trusted.
func (p *programFlags) runInSandbox(ctx context.Context, grants *sandboxFlags, path string, args []string) error {
	found, err := p.resolveUntrusted(ctx, path)
	if err != nil {
		return err
	}
	hints := newHints()
	program := isolate.Program{Args: args, JIT: p.config.JIT, Refused: hints.refused}
	program.Heap = gc.Config{Stress: p.stress.interval, StressCycles: p.stress.isConcurrent}
	program.Dir, _ = os.Getwd() // Without one, it starts in the first folder that it has.
	program.App, err = p.describeUntrusted(found)
	if err != nil {
		return err
	}
	config := p.sandboxConfig()
	config.Stdin = os.Stdin
	config.Stdout = os.Stdout
	config.Stderr = os.Stderr
	config.Env = append(grants.environment(), p.launching.environment...)
	config.Folders, err = grants.folders()
	if err != nil {
		return err
	}
	config.Network = grants.addresses.isAll
	if !config.Network {
		network := allowedNetwork{grants.addresses, hints}
		config.Dial = network.dial
		program.Listen = network.listen
	}
	status, err := p.runWithinLimits(ctx, config, program)
	if err != nil {
		return err
	}
	return exitStatus(status)
}

func (p *programFlags) sandboxConfig() isolate.Config {
	settings := bridge.Settings{CacheDir: p.config.CacheDir, MaxMemory: int64(p.config.MaxMemory)}
	return isolate.Config{Settings: settings, MaxProcessorTime: p.processorTime}
}

func (p *programFlags) runWithinLimits(ctx context.Context, config isolate.Config, program isolate.Program) (int, error) {
	if p.timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, p.timeout)
		defer cancel()
	}
	status, err := isolate.Run(ctx, config, program)
	limit, isLimit := errors.AsType[*isolate.LimitError](err)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return 0, timeout{p.timeoutError()}
	case !isLimit:
		return status, err
	case limit.Field == "MaxProcessorTime":
		return 0, timeout{p.processorTimeError()}
	case limit.Field == "MaxMemory":
		return 0, fmt.Errorf("the program was stopped for taking more memory than %s; --max-memory sets that", limit.Allowed)
	}
	return 0, fmt.Errorf("the program was stopped for starting more than %s threads", limit.Allowed)
}

// resolveUntrusted runs nothing that a program has brought. A project's build can run any command.
func (p *programFlags) resolveUntrusted(ctx context.Context, path string) (resolved, error) {
	const advice = "which can run any command outside the sandbox; if you trust it, build it, and give --sandbox the .dll"
	switch {
	case project.IsSolutionFile(path) || project.IsProjectFile(path) || isFolder(path):
		return resolved{}, fmt.Errorf("%s: a project needs MSBuild, %s", path, advice)
	case csc.IsSource(path):
		p.isUntrusted = true
		found, err := p.compile(ctx, path)
		if errors.Is(err, csc.ErrNeedsMSBuild) {
			err = fmt.Errorf("%s: its directives or the flags need MSBuild, %s", path, advice)
		}
		return found, err
	}
	if err := sdk.CheckFile(path); err != nil {
		return resolved{}, err
	}
	if file, _ := app.OpenSingleFile(path); file != nil { // Loading reports a file that is broken.
		return resolved{}, fmt.Errorf("%s: a single-file program cannot run in a sandbox; give it the .dll", path)
	}
	return resolved{path: path}, nil
}

// describeUntrusted never takes a class library that the program has brought, since the host runs a part of it.
func (p *programFlags) describeUntrusted(found resolved) (*app.App, error) {
	framework, err := sdk.FindFramework(p.framework)
	if err != nil {
		return nil, err
	}
	p.hosting.KeepsFramework = true
	p.hosting.IsUntrusted = true
	described, err := p.hosting.Load(found.path, framework)
	if err == nil && described.Framework.Dir != framework.Dir {
		return nil, fmt.Errorf("%s: it asks for the class library in %s; name that with --framework", found.path, described.Framework.Dir)
	}
	return described, err
}

func (s *sandboxFlags) environment() (all []string) {
	for _, name := range s.variables {
		if value, ok := os.LookupEnv(name); ok {
			all = append(all, name+"="+value)
		}
	}
	return all
}

// folders puts the writable ones first, since the first of two at one place counts.
func (s *sandboxFlags) folders() (all []bridge.Folder, err error) {
	for _, flag := range []struct {
		name  string
		paths []string
	}{{"--allow-write", s.write}, {"--allow-read", s.read}} {
		for _, path := range splitFolders(flag.paths) {
			if !isFolder(path) {
				return nil, fmt.Errorf("%s=%s: no such folder", flag.name, path)
			}
			folder, err := bridge.Folder{Path: path, Writable: flag.name == "--allow-write"}.Resolve()
			if err != nil {
				return nil, err
			}
			// What may be written may be read, so a second grant takes nothing away.
			if folder.Writable || !isInWritable(folder, all) {
				all = append(all, folder)
			}
		}
	}
	return all, nil
}

func isInWritable(folder bridge.Folder, others []bridge.Folder) bool {
	for _, other := range others {
		if other.Writable && strings.HasPrefix(folder.At+"/", other.At+"/") {
			return true
		}
	}
	return false
}

// splitFolders takes a list with commas apart, unless it is the name of one folder.
func splitFolders(lists []string) (paths []string) {
	for _, list := range lists {
		if isFolder(list) {
			paths = append(paths, list)
		} else {
			paths = append(paths, strings.Split(list, ",")...)
		}
	}
	return paths
}
