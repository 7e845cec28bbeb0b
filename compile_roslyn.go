package vitro

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vitro/vitro/internal/dotnet/csc"
)

// compilerGrace is how long the compiler gets to notice that a compilation was cancelled. Nobody waits for that.
const compilerGrace = 10 * time.Second

const isolatedCompilerMemory = 1 << 30

// A compileJob is what one assembly is made of.
type compileJob struct {
	name       string
	sources    map[string]string
	references [][]byte
}

// A roslyn is the SDK's C# compiler, loaded as a library. Its objects are immutable, so compilations may run at once.
type roslyn struct {
	rt             *Runtime
	csharp, common *Assembly
	// empty is a compilation of the usings alone. It keeps the class library's symbols, which take most of the time to read.
	empty                     *Object
	parseOptions, emitOptions *Object
	generatorDriver           func() (*Object, error)
}

func startRoslyn(key compilerKey) (*roslyn, error) {
	hosted, err := csc.Host(key.sdk)
	if err != nil {
		return nil, err
	}
	// It outlives the compilation that it is started for.
	ctx := context.Background()
	config := Config{CacheDir: key.cacheDir, Grace: compilerGrace, Folders: []Folder{{Path: string(key.sdk.Root)}}}
	if key.isIsolated {
		config.Isolated = true
		config.MaxMemory = isolatedCompilerMemory
	}
	rt, err := New(ctx, config)
	if err != nil {
		return nil, err
	}
	r := &roslyn{rt: rt}
	r.generatorDriver = sync.OnceValues(func() (*Object, error) { return r.loadGenerators(ctx, hosted.Generators) })
	if err := r.prepare(ctx, hosted); err != nil {
		r.close()
		return nil, fmt.Errorf("starting the C# compiler in %s: %w", key.sdk.Dir, err)
	}
	return r, nil
}

func (r *roslyn) close() { _ = r.rt.Close() } // It has nothing to lose.

func (r *roslyn) prepare(ctx context.Context, hosted csc.Hosted) (err error) {
	r.csharp, err = r.rt.Load(ctx, hosted.Library)
	if err != nil {
		return err
	}
	r.common, err = r.rt.Load(ctx, strings.Replace(hosted.Library, ".CSharp.dll", ".dll", 1))
	if err != nil {
		return err
	}
	c := calls{ctx: ctx}
	parser := c.static(r.csharp, "CSharpCommandLineParser::Default")
	arguments := c.method(parser, "Parse", hosted.Options, "/", (*string)(nil))
	r.parseOptions = c.method(arguments, "ParseOptions")
	r.emitOptions = c.method(arguments, "EmitOptions")
	var references []*Object
	for _, path := range hosted.References {
		references = append(references, c.static(r.common, "MetadataReference::CreateFromFile", path))
	}
	usings := []*Object{r.parse(&c, "Generated.g.cs", hosted.Usings)}
	r.empty = c.static(r.csharp, "CSharpCompilation::Create", "Empty", usings, references, c.method(arguments, "CompilationOptions"))
	c.method(r.empty, "Assembly")
	return c.err
}

// analyzerLoader is Roslyn's IAnalyzerAssemblyLoader. The class library's generators need only the compiler and each other.
type analyzerLoader struct{ core *Assembly }

func (analyzerLoader) AddDependencyLocation(string) {}

func (l analyzerLoader) LoadFromPath(ctx context.Context, path string) (*Object, error) {
	c := calls{ctx: ctx}
	return c.static(l.core, "System.Reflection.Assembly::LoadFrom", path), c.err
}

func (r *roslyn) loadGenerators(ctx context.Context, paths []string) (*Object, error) {
	c := calls{ctx: ctx}
	var generators []*Object
	for _, path := range paths {
		file := c.static(r.common, "AnalyzerFileReference::.ctor", path, analyzerLoader{r.common})
		generators = append(generators, c.items(c.method(file, "GetGenerators", "C#"))...)
	}
	driver := c.static(r.csharp, "CSharpGeneratorDriver::Create", generators, Omitted(), r.parseOptions)
	return driver, c.err
}

func (r *roslyn) parse(c *calls, name, source string) *Object {
	const sha256 = 2 // of SourceHashAlgorithm
	utf8 := c.static(r.common, "System.Text.Encoding::UTF8")
	text := c.static(r.common, "SourceText::From", []byte(source), len(source), utf8, sha256)
	return c.static(r.csharp, "CSharpSyntaxTree::ParseText", text, r.parseOptions, name)
}

// An outputKind is Roslyn's.
type outputKind int32

const (
	consoleApplication outputKind = 0
	library            outputKind = 2
)

func (r *roslyn) compile(ctx context.Context, job compileJob) ([]byte, error) {
	c := calls{ctx: ctx}
	defer c.release()
	compilation := c.method(r.empty, "WithAssemblyName", job.name)
	for i, image := range job.references {
		name := fmt.Sprintf("References[%d]", i)
		reference := c.static(r.common, "MetadataReference::CreateFromStream", bytes.NewReader(image), Omitted(), Omitted(), name)
		compilation = c.method(compilation, "AddReferences(MetadataReference[])", []*Object{reference})
	}
	var trees []*Object
	for _, name := range slices.Sorted(maps.Keys(job.sources)) {
		trees = append(trees, r.parse(&c, name, job.sources[name]))
	}
	compilation = c.method(compilation, "AddSyntaxTrees(SyntaxTree[])", trees)

	// Each of the class library's generators completes a partial declaration, and loading them takes long.
	var complaints []string
	if job.mentions("partial") {
		compilation, complaints = r.generate(&c, compilation)
	}
	// Only the compiler can tell a program from a library. It says so before it does much work.
	likely, other := library, consoleApplication
	if job.mentions("Main") {
		likely, other = other, likely
	}
	assembly, diagnostics := r.emit(&c, compilation, likely)
	if slices.ContainsFunc(diagnostics, isAboutOutputKind) {
		assembly, diagnostics = r.emit(&c, compilation, other)
	}
	diagnostics = append(complaints, diagnostics...)
	switch {
	case c.err != nil:
		return nil, c.err
	case len(diagnostics) > 0:
		return nil, &CompileError{Diagnostics: diagnostics}
	}
	return assembly, nil
}

func (j compileJob) mentions(word string) bool {
	for _, source := range j.sources {
		if strings.Contains(source, word) {
			return true
		}
	}
	return false
}

func isAboutOutputKind(diagnostic string) bool {
	return strings.Contains(diagnostic, csc.NeedsProgram) || strings.Contains(diagnostic, csc.NeedsLibrary)
}

// generate adds the source generators' output to a compilation, and returns their errors.
func (r *roslyn) generate(c *calls, compilation *Object) (completed *Object, complaints []string) {
	driver, err := r.generatorDriver()
	c.err = errors.Join(c.err, err)
	var diagnostics *Object
	c.method(driver, "RunGeneratorsAndUpdateCompilation", compilation, &completed, &diagnostics)
	c.held = append(c.held, completed, diagnostics)
	return completed, errorsAmong(c, diagnostics)
}

func (r *roslyn) emit(c *calls, compilation *Object, kind outputKind) (assembly []byte, diagnostics []string) {
	options := c.method(c.method(compilation, "Options"), "WithOutputKind", kind)
	compilation = c.method(compilation, "WithOptions", options)
	var image imageWriter
	result := c.method(compilation, "Emit", &image, Omitted(), Omitted(), Omitted(), Omitted(), r.emitOptions)
	return image.finish(), errorsAmong(c, c.method(result, "Diagnostics"))
}

// An imageWriter takes an assembly from a compiler that may be hostile.
type imageWriter struct {
	mu         sync.Mutex
	image      []byte
	isFinished bool
}

func (w *imageWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isFinished || len(w.image)+len(data) > isolatedCompilerMemory {
		return 0, errors.New("the assembly is larger than 1 GB, or has been taken")
	}
	w.image = append(w.image, data...)
	return len(data), nil
}

func (w *imageWriter) finish() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isFinished = true
	image := w.image
	w.image = nil
	return image
}

func errorsAmong(c *calls, diagnostics *Object) (lines []string) {
	const errorSeverity = int32(3)
	for _, diagnostic := range c.items(diagnostics) {
		if c.value(diagnostic, "Severity") == errorSeverity {
			lines = append(lines, fmt.Sprint(c.value(diagnostic, "ToString")))
		}
	}
	return lines
}

// calls makes calls until one fails, and holds the handles that they give.
type calls struct {
	ctx  context.Context //nolint:containedctx // It lives for one compilation.
	err  error
	held []*Object
}

func (c *calls) static(a *Assembly, name string, args ...any) *Object {
	var result any
	if c.err == nil {
		result, c.err = a.Call(c.ctx, name, args...)
	}
	return c.hold(result)
}

func (c *calls) method(o *Object, name string, args ...any) *Object {
	return c.hold(c.value(o, name, args...))
}

func (c *calls) value(o *Object, name string, args ...any) (result any) {
	if c.err == nil {
		result, c.err = o.Call(c.ctx, name, args...)
	}
	return result
}

func (c *calls) items(sequence *Object) (items []*Object) {
	if c.err == nil {
		c.err = sequence.Decode(c.ctx, &items)
	}
	c.held = append(c.held, items...)
	return items
}

func (c *calls) hold(result any) *Object {
	o, _ := result.(*Object)
	c.held = append(c.held, o)
	return o
}

// release spares the compiler's heap the wait for Go's collector.
func (c *calls) release() {
	for _, o := range c.held {
		o.Release()
	}
}
