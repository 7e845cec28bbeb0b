// Package build makes one executable of a program: the running vitro, and a bundle.
package build

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vitro/vitro/internal/bundle"
	"github.com/vitro/vitro/internal/executable"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/sdk"
	"github.com/vitro/vitro/internal/sdk/app"
)

// Config says what to build.
type Config struct {
	App    *app.App
	Output string
	// Include names assemblies that no reference reaches, or their files.
	Include     []string
	IncludesAll bool
	// Trains runs the program with Args, and keeps the code that it used.
	Trains bool
	Args   []string
	// Log receives the progress, and at the end what takes the space.
	Log io.Writer
}

// Run builds. If it fails, whatever was at the output's path is still there.
func (c Config) Run() error {
	runtime, err := executable.ReadRuntime()
	if err != nil {
		return err
	}
	output, err := c.createBeside()
	if err != nil {
		return sdk.FileError(c.Output, err)
	}
	defer os.Remove(output.Name()) //nolint:errcheck // It is gone if all went well.
	b, err := c.makeBundle()
	if err != nil {
		return errors.Join(err, output.Close())
	}
	payload, err := b.Encode()
	if err != nil {
		return errors.Join(err, output.Close())
	}
	c.logf("Writing %s", c.Output)
	start := runtime.With(len(payload))
	_, startErr := output.Write(start)
	_, payloadErr := output.Write(payload)
	if err = cmp.Or(startErr, payloadErr, output.Sync(), output.Close()); err == nil {
		err = os.Rename(output.Name(), c.Output)
	}
	if err != nil {
		return sdk.FileError(c.Output, err)
	}
	c.reportSizes(b, len(start), len(payload))
	return nil
}

// createBeside makes the file that is to become the output, first of all so that a wrong path fails at once.
func (c Config) createBeside() (*os.File, error) {
	if old, err := os.Stat(c.Output); err == nil {
		if main, err := os.Stat(c.App.Main); !old.Mode().IsRegular() {
			return nil, errors.New("not a regular file; name the file to write")
		} else if err == nil && os.SameFile(old, main) {
			return nil, errors.New("it is the program itself; name another file to write")
		}
	}
	return os.OpenFile(filepath.Join(filepath.Dir(c.Output), ".vitro-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
}

func (c Config) logf(format string, args ...any) { _, _ = fmt.Fprintf(c.Log, format+"\n", args...) }

func (c Config) makeBundle() (*bundle.Bundle, error) {
	c.logf("Gathering the assemblies of %s", filepath.Base(c.App.Main))
	g := newGatherer(c.App)
	if err := g.gather(c.Include, c.IncludesAll); err != nil {
		return nil, err
	}
	config := host.Config{App: g.App(), Bundle: g.Bundle, IsBuilding: true, Stderr: os.Stderr, Environment: os.Environ()}
	h, err := host.New(config)
	if err != nil {
		return nil, err
	}
	if c.Trains {
		c.logf("Training")
		err = c.train(h)
	} else {
		c.logf("Compiling what the entry point reaches")
		err = walk(h)
	}
	if errors.Is(err, host.ErrNoEntryPoint) {
		err = fmt.Errorf("%s: %w", c.App.Main, host.ErrNoEntryPoint)
	}
	h.SaveCode()
	return g.Bundle, err
}

func (c Config) train(h *host.Host) error {
	outcome, err := h.Run(c.Args)
	if err == nil && outcome.Err != nil {
		return fmt.Errorf("the training run failed: %w", outcome.Err)
	}
	return err
}

func (c Config) reportSizes(b *bundle.Bundle, runtime, payload int) {
	const mostListed = 5
	row := func(size int, what string) { c.logf("%8.1f MB  %s", float64(size)/1e6, what) }
	row(runtime, "the runtime")
	files := slices.SortedFunc(maps.Keys(b.Files), func(x, y string) int { return cmp.Or(len(b.Files[y])-len(b.Files[x]), cmp.Compare(x, y)) })
	rest := payload - b.CodeSize()
	for _, file := range files[:min(len(files), mostListed)] {
		row(len(b.Files[file]), filepath.Base(file))
		rest -= len(b.Files[file])
	}
	if len(files) > mostListed {
		row(rest, fmt.Sprintf("%d smaller files", len(files)-mostListed))
	}
	row(b.CodeSize(), "compiled code")
	row(runtime+payload, "in all")
}
