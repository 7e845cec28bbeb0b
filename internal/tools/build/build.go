// Package build makes one executable of a program: the running vitro, and a bundle. Or it makes the bundle alone.
//
// gather.go collects the assemblies, and content.go chooses the program's other files. walk.go chooses the methods to compile
// ahead, build.go writes the file, and report.go tells the user what is in it.
package build

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vitro/vitro/internal/classlib/native/globalization"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/dotnet/project"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/host/bundle"
	"github.com/vitro/vitro/internal/tools/elfcopy"
)

// Config says what to build.
type Config struct {
	App *app.App
	// Source is the absolute path of the project or the C# file that App was made from, or "".
	Source string
	// IsPublished says that the SDK has just published App into a folder of its own.
	IsPublished bool
	Output      string
	// IsBundle leaves the runtime out, and lets the program be a library.
	IsBundle bool
	// Include names assemblies that no reference reaches, or their files.
	Include     []string
	IncludesAll bool
	// Content names files and folders to add. Exclude has patterns for those to leave out.
	Content, Exclude []string
	// Trains runs the program with Args, and keeps the code that it used.
	Trains bool
	Args   []string
	// Log receives the progress, and at the end what takes the space.
	Log io.Writer
}

// Run builds. If it fails, whatever was at the output's path is still there.
func (c Config) Run() (err error) {
	var runtime *elfcopy.Image
	if !c.IsBundle {
		runtime, err = elfcopy.ReadSelf()
		if err != nil {
			return err
		}
	}
	// A wrong path is to fail at once, and a training run may change the working folder.
	c.Output, err = filepath.Abs(c.Output)
	if err == nil {
		err = c.write(func(string) error { return nil })
	}
	if err != nil {
		return sdk.FileError(c.Output, err)
	}
	g := newGatherer(c.App)
	b, err := c.makeBundle(g)
	if err != nil {
		return err
	}
	payload, err := b.Encode()
	if err != nil {
		return err
	}
	c.logf("Writing %s", c.Output)
	var start []byte
	if !c.IsBundle {
		if !c.IncludesAll && !g.asksForNames {
			runtime.Omit(globalization.Details())
		}
		start = runtime.Prefix(len(payload))
	}
	if err := c.write(func(finished string) error { return os.Rename(finished, c.Output) }, start, payload); err != nil {
		return sdk.FileError(c.Output, err)
	}
	c.reportSizes(b, len(start), len(payload))
	return nil
}

// write fills a file beside the output, and gives its path to a function.
func (c Config) write(publish func(path string) error, parts ...[]byte) error {
	file, err := c.createBeside()
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // It is gone if it was renamed.
	for _, part := range parts {
		_, writeErr := file.Write(part)
		err = cmp.Or(err, writeErr)
	}
	err = cmp.Or(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return publish(file.Name())
}

// createBeside creates a temporary file in the output's folder, unless the output must not be replaced.
func (c Config) createBeside() (*os.File, error) {
	if old, err := os.Stat(c.Output); err == nil {
		if !old.Mode().IsRegular() {
			return nil, errors.New("not a regular file; name the file to write")
		}
		if main, err := os.Stat(c.App.Main); err == nil && os.SameFile(old, main) {
			return nil, errors.New("it is the program itself; name another file to write")
		}
	}
	mode := os.FileMode(0o777)
	if c.IsBundle {
		mode = 0o666
	}
	path := filepath.Join(filepath.Dir(c.Output), ".vitro-"+rand.Text())
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func (c Config) isFromOneFile() bool { return c.Source != "" && !project.IsProjectFile(c.Source) }

func (c Config) logf(format string, args ...any) { _, _ = fmt.Fprintf(c.Log, format+"\n", args...) }

func (c Config) makeBundle(g *gatherer) (*bundle.Bundle, error) {
	c.logf("Gathering the assemblies of %s", filepath.Base(c.App.Main))
	if err := c.fill(g); err != nil {
		return nil, err
	}
	config := host.Config{App: g.App(), Bundle: g.Bundle, Stderr: os.Stderr, Environment: os.Environ()}
	if c.Trains && !c.IsBundle {
		config = host.ExecutableConfig(g.Bundle, filepath.Dir(c.Output))
	}
	config.IsBuilding = true
	h, err := host.New(config)
	if err != nil {
		return nil, err
	}
	if c.Trains {
		c.logf("Training")
		err = c.train(h)
	} else {
		c.logf("Compiling what is likeliest to run")
		err = c.walk(h, g.Bundle)
	}
	if errors.Is(err, host.ErrNoEntryPoint) {
		err = fmt.Errorf("%s: %w", c.App.Main, host.ErrNoEntryPoint)
	}
	h.SaveCode()
	if err != nil {
		return nil, err
	}
	return g.Bundle, deflateUnused(g.Bundle, h)
}

// fill puts all of the program's files in the bundle.
func (c Config) fill(g *gatherer) error {
	if err := g.gather(c.Include); err != nil {
		return err
	}
	chosen, err := c.chooseContent(g)
	if err != nil {
		return err
	}
	if err := g.addContent(chosen.files); err != nil {
		return err
	}
	if c.IncludesAll {
		if err := g.addAll(g.source.Assemblies()); err != nil {
			return err
		}
	}
	g.finish()
	c.reportContent(g, chosen)
	return nil
}

// deflateUnused compresses the frameworks' assemblies that the compiled code had no need of, and the program's data. A file stays
// in memory once it is unpacked, so large data is left as it is.
func deflateUnused(b *bundle.Bundle, h *host.Host) error {
	const leastData, mostData = 4 << 10, 4 << 20
	for path, content := range b.Files {
		isUnused := !isOwn(path) && h.Runtime.Types.Default.Loaded(simpleName(path)) == nil
		isData := isOwn(path) && !isCode(path) && len(content) >= leastData && len(content) <= mostData
		if isUnused || isData {
			if err := b.Deflate(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Config) train(h *host.Host) error {
	outcome, err := h.Run(c.Args)
	if err == nil && outcome.Err != nil {
		return fmt.Errorf("the training run failed: %w", outcome.Err)
	}
	return err
}
