package importer_test

import (
	"errors"
	"os"
	"testing"

	"github.com/vitro/vitro/internal/compiler/backend"
	"github.com/vitro/vitro/internal/compiler/backend/amd64"
	"github.com/vitro/vitro/internal/compiler/backend/disasm"
	"github.com/vitro/vitro/internal/compiler/backend/mir"
	"github.com/vitro/vitro/internal/compiler/importer"
	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/compiler/opt"
	"github.com/vitro/vitro/internal/format/il"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/typesys/types"
)

const seedSource = `
using System;
public struct Pair { public int A; public object B; }
public static class Seed {
    static int counter;
    static int Loop(int[] a, double d) { int s = 0; foreach (int x in a) s += x / 3; return s + (int)d; }
    static object Guarded(Pair p, long n) {
        try { return n > 0 ? p.B : checked((byte)n); }
        catch (Exception e) when (e.Message != null) { throw; }
        finally { counter++; }
    }
    static string Choose(int n, Func<int, int> f) => f(n) switch { 0 => "a", 1 => "b", 2 => "c", _ => null };
    static Pair Copy(ref Pair p, object o) { p.A = o is int i ? i : 0; return new Pair { B = new[] { p } }; }
}`

// onlyCoreLib answers every request for an assembly with CoreLib, and gives methods their own IL.
type onlyCoreLib struct{}

func (onlyCoreLib) Resolve(c *types.Context, name types.AssemblyName) (*types.Assembly, error) {
	c.Record(name, c.Universe().CoreLib)
	return c.Universe().CoreLib, nil
}

func (onlyCoreLib) Body(m *types.Method) *types.Body {
	if !m.HasBody() {
		return nil
	}
	return m.Body()
}

func (onlyCoreLib) Linker(home *types.Assembly, _ *types.Signature) *types.Method {
	pointer := home.Context().Universe().Core.IntPtr
	return home.NewDynamicMethod("Link", &types.Signature{Return: pointer, Params: []*types.Type{pointer}}, nil)
}

func newUniverse(t testing.TB, corelib *metadata.Module) *types.Universe {
	u, err := types.NewUniverse(corelib, onlyCoreLib{})
	if err != nil {
		t.Fatal(err)
	}
	u.HasVectors = true
	return u
}

func open(t testing.TB, path string) *metadata.Module {
	module, err := metadata.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// compile takes a method through both tiers. It may be refused, but must not crash the compiler or give invalid IR.
func compile(t testing.TB, im *importer.Importer, m *types.Method) (err error) {
	defer types.Catch(&err)
	verify := func(pass string, f *ir.Func) {
		if err := f.Verify(); err != nil {
			t.Fatalf("after %s: %v\n%v", pass, err, f)
		}
	}
	for _, optimize := range []bool{false, true} {
		f := im.Import(new(ir.Arena), m, importer.Options{Optimize: optimize, Count: !optimize})
		verify("import", f)
		if optimize {
			new(opt.Optimizer).Run(f, opt.Options{Oracle: im, HasVectors: true, After: verify})
		}
		features := amd64.Features{AVX: true, BMI: true, Vectors: true}
		options := backend.Options{Options: mir.Options{Optimize: optimize}, Verifies: true}
		object := backend.New(&amd64.Target{Features: features}).Compile(f, options)
		for _, in := range disasm.Disassemble(object.Bytes[:object.CodeSize]) {
			if in.Text[:min(3, len(in.Text))] == "db " {
				t.Fatalf("%v: the bytes at %#x are no instruction", m, in.Offset)
			}
		}
	}
	return nil
}

// TestCoreLibCompiles holds the whole pipeline, and the encoder, against a sample of real code.
func TestCoreLibCompiles(t *testing.T) {
	const every = 23
	u := newUniverse(t, open(t, sdktest.Framework(t).CoreLib()))
	im := importer.New(u, onlyCoreLib{})
	rows := u.CoreLib.Module().Rows(metadata.TableMethodDef)
	for i := 0; i < rows.Len(); i += every {
		if m := u.CoreLib.Method(rows.At(i), types.Generics{}); m.HasBody() && !m.IsOpen() {
			if err := compile(t, im, m); err != nil {
				t.Errorf("%v: %v: %v", m, err, errors.Unwrap(err))
			}
		}
	}
}

// FuzzBody gives the methods of a small library other bodies.
func FuzzBody(f *testing.F) {
	u := newUniverse(f, open(f, sdktest.Framework(f).CoreLib()))
	library, err := u.Default.Add(open(f, sdktest.Library(f, "Seed", seedSource)))
	if err != nil {
		f.Fatal(err)
	}
	methods := library.FindType("Seed").Methods()
	for i, m := range methods {
		body := m.IL()
		f.Add(uint8(i), body.Encode())
	}
	f.Fuzz(func(t *testing.T, index uint8, encoded []byte) {
		parsed, err := il.ParseBody(encoded)
		if err != nil {
			return
		}
		model := methods[int(index)%len(methods)]
		body := *model.Body()
		m := library.NewDynamicMethod("Fuzzed", model.Signature(), nil)
		body.Body = parsed
		m.SetBody(&body)
		_ = compile(t, importer.New(u, onlyCoreLib{}), m)
	})
}

// FuzzAssembly loads every type of a damaged file, and compiles every method.
func FuzzAssembly(f *testing.F) {
	corelib := open(f, sdktest.Framework(f).CoreLib())
	seed, err := os.ReadFile(sdktest.Library(f, "Seed", seedSource))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, image []byte) {
		module, err := metadata.OpenBytes(image)
		if err != nil {
			return
		}
		defer module.Close() //nolint:errcheck // It only unmaps.
		u := newUniverse(t, corelib)
		a, err := u.Default.Add(module)
		if err != nil {
			return
		}
		for row := range module.Rows(metadata.TableMethodDef).All() {
			if m, err := types.Try(func() *types.Method { return a.Method(row, types.Generics{}) }); err == nil {
				_ = compile(t, importer.New(u, onlyCoreLib{}), m)
			}
		}
	})
}
