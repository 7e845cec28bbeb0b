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
	"github.com/vitro/vitro/internal/typesys/lookup"
)

type compileRequest struct {
	Source string `json:"source"`
	// IsProgram asks for the user's program: its assembly, or this source in the place of its file.
	IsProgram bool `json:"isProgram"`
}

type compileResponse struct {
	// Build names the assembly in later requests. It is "" if there are Errors.
	Build   string       `json:"build"`
	Methods []string     `json:"methods"`
	Errors  []diagnostic `json:"errors"`
}

type diagnostic struct {
	// Line is zero for an error that has no place.
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (s *Server) compile(ctx context.Context, request compileRequest) (r compileResponse, err error) {
	assembly := s.Program
	if s.isSource() || !request.IsProgram {
		assembly, r.Errors, err = s.build(ctx, request)
		if err != nil || r.Errors != nil {
			return r, err
		}
	}
	r.Build = fmt.Sprintf("%x", sha256.Sum256([]byte(assembly)))
	s.builds.Store(r.Build, assembly)
	h, err := s.open(r.Build, engine.Config{})
	if err != nil {
		return r, err
	}
	defer discard(h)
	var made []string
	for _, t := range lookup.Types(h.Main) {
		for _, m := range t.Methods() {
			// What the compiler made up comes last, but for top-level statements.
			switch name := lookup.Title(m); {
			case !m.HasBody():
			case m.IsConstructor() || strings.Contains(t.Name()+m.Name(), "<") && m.Name() != "<Main>$":
				made = append(made, name)
			default:
				r.Methods = append(r.Methods, name)
			}
		}
	}
	r.Methods = append(r.Methods, made...)
	return r, nil
}

func (s *Server) build(ctx context.Context, request compileRequest) (assembly string, _ []diagnostic, err error) {
	s.building.Lock()
	defer s.building.Unlock()
	file := filepath.Join(os.TempDir(), "Program.cs")
	if request.IsProgram {
		file = s.Program
	}
	unit, err := csc.SourceProgram(file, []byte(request.Source))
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
