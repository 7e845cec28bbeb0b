package explore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/vitro/vitro/internal/dotnet/csc"
	"github.com/vitro/vitro/internal/dotnet/sdk"
	"github.com/vitro/vitro/internal/runtime/engine"
)

type compileRequest struct {
	Source string `json:"source"`
	// IsProgram asks for the user's program: its assembly, or this source in the place of its file.
	IsProgram bool `json:"isProgram"`
}

type compileResponse struct {
	// Build names the assembly in later requests. It is "" if there are Errors.
	Build   string         `json:"build"`
	Methods []listedMethod `json:"methods"`
	Errors  []diagnostic   `json:"errors"`
}

type diagnostic struct {
	// Line is zero for an error that has no place.
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

// A build is an assembly that the page has been told of.
type build struct {
	assembly string
	// source is the file that the page's text stood for, or "" if the user gave an assembly.
	source string
}

func (s *Server) buildNamed(name string) (build, error) {
	b, ok := s.builds.Load(name)
	if !ok {
		return build{}, errors.New("there is no such build; reload the page")
	}
	return b.(build), nil
}

func (s *Server) compile(ctx context.Context, request compileRequest) (r compileResponse, err error) {
	b := build{assembly: s.Program}
	if s.isSource() || !request.IsProgram {
		b.source = filepath.Join(os.TempDir(), "Program.cs")
		if request.IsProgram {
			b.source = s.Program
		}
		b.assembly, r.Errors, err = s.assemble(ctx, b.source, request.Source)
		if err != nil || r.Errors != nil {
			return r, err
		}
	}
	r.Build = fmt.Sprintf("%x", sha256.Sum256([]byte(b.assembly)))
	s.builds.Store(r.Build, b)
	h, err := s.open(b, engine.Config{})
	if err != nil {
		return r, err
	}
	defer discard(h)
	r.Methods = listMethods(h.Main)
	return r, nil
}

func (s *Server) assemble(ctx context.Context, file, source string) (assembly string, _ []diagnostic, err error) {
	s.building.Lock()
	defer s.building.Unlock()
	unit, err := csc.SourceProgram(file, []byte(source))
	if err != nil {
		return "", []diagnostic{{Message: err.Error()}}, nil
	}
	compiler := csc.Compiler{CacheDir: s.scratch}
	compiler.SDK, err = sdk.DefaultRoots().FindSDK()
	if err != nil {
		return "", nil, err
	}
	assembly, err = compiler.Compile(ctx, unit)
	rejection, isRejected := errors.AsType[*csc.Error](err)
	if isRejected && strings.Contains(rejection.Diagnostics, csc.NeedsLibrary) {
		assembly, err = compiler.Compile(ctx, unit.AsLibrary())
		rejection, isRejected = errors.AsType[*csc.Error](err)
	}
	if isRejected {
		return "", diagnostics(rejection.Diagnostics), nil
	}
	return assembly, nil, err
}

func diagnostics(output string) (all []diagnostic) {
	placed := regexp.MustCompile(`^.*?\((\d+),(\d+)\): error (.*)`)
	for line := range strings.Lines(output) {
		d := diagnostic{Message: strings.TrimSpace(line)}
		if parts := placed.FindStringSubmatch(d.Message); parts != nil {
			d.Line, _ = strconv.Atoi(parts[1])
			d.Column, _ = strconv.Atoi(parts[2])
			d.Message = parts[3]
		}
		all = append(all, d)
	}
	return all
}
