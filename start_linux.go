package vitro

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vitro/vitro/internal/embed/bridge"
	_ "github.com/vitro/vitro/internal/embed/gomethod/enable" // Go values implement interfaces.
	"github.com/vitro/vitro/internal/embed/isolate"
)

// checkSystem says why no runtime can be made on this system.
func checkSystem() error { return nil }

func (rt *Runtime) start(ctx context.Context, config Config) error {
	settings := config.settingsFor(rt)
	if err := settings.Check(); err != nil {
		return err
	}
	if config.Isolated && config.Debug != nil {
		return fmt.Errorf("%w: a runtime that has Config.Isolated cannot have Config.Debug", errors.ErrUnsupported)
	}
	if config.Isolated {
		isolated, err := isolate.New(ctx, config.isolation(settings))
		rt.api = isolated
		return err
	}
	if config.MaxProcessorTime != 0 || config.MaxOutput != 0 {
		return errors.New("Config.MaxProcessorTime and Config.MaxOutput need Config.Isolated")
	}
	shared, err := settings.Share()
	if err != nil {
		return err
	}
	opened, err := settings.Open(shared)
	if err != nil {
		return err
	}
	rt.local, err = bridge.New(ctx, opened)
	rt.api = rt.local
	if err != nil || config.Debug == nil {
		return err
	}
	return rt.offerDebugger(ctx, *config.Debug)
}

func (c Config) settingsFor(rt *Runtime) bridge.Settings {
	s := bridge.Settings{
		Facade: facade, Owner: rt,
		Framework: c.Framework, Bundle: c.Bundle, CacheDir: c.CacheDir,
		MaxMemory: cmp.Or(c.MaxMemory, DefaultMaxMemory), MaxThreads: cmp.Or(c.MaxThreads, DefaultMaxThreads),
		MaxOpenFiles: c.MaxOpenFiles, MaxBytesWritten: c.MaxBytesWritten, Grace: cmp.Or(c.Grace, DefaultGrace),
		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Env: c.Env,
		Network: c.Network, Dial: c.Dial, Processes: c.Processes, NativeLibraries: c.NativeLibraries,
		Now: c.Now, Random: c.Random, Imports: c.Imports,
	}
	for _, f := range c.Folders {
		s.Folders = append(s.Folders, bridge.Folder(f))
	}
	return s
}

func (c Config) isolation(settings bridge.Settings) isolate.Config {
	return isolate.Config{Settings: settings, MaxProcessorTime: c.MaxProcessorTime, MaxOutput: c.MaxOutput}
}
