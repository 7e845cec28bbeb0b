// Package typestest gives tests a universe of types, with no runtime around it.
package typestest

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/testing/sdktest"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A World is a universe with its resolver. It also stands in for the runtime that the importer asks for bodies.
type World struct {
	*types.Universe
	// IsReluctant makes each request for an assembly fail as [types.Unresolved], until [Retry] has answered it.
	IsReluctant bool
	// Restarts counts the requests that Retry has answered.
	Restarts int

	t       testing.TB
	folders []string
}

// New returns a world that looks for assemblies beside some files, in that order, and then in the framework.
func New(t testing.TB, files ...string) *World {
	t.Helper()
	framework := sdktest.Framework(t)
	w := &World{t: t}
	for _, file := range files {
		w.folders = append(w.folders, filepath.Dir(file))
	}
	w.folders = append(w.folders, framework.Dir)
	corelib, err := w.open(framework.CoreLib())
	if err != nil {
		t.Fatal(err)
	}
	w.Universe, err = types.NewUniverse(corelib, w)
	if err != nil {
		t.Fatal(err)
	}
	w.HasVectors = true
	return w
}

func (w *World) open(path string) (*metadata.Module, error) {
	module, err := metadata.Open(path)
	if err == nil {
		w.t.Cleanup(func() { _ = module.Close() }) // It only unmaps.
	}
	return module, err
}

// find returns neither an assembly nor an error if there is no file of that name.
func (w *World) find(simpleName string) (*types.Assembly, error) {
	for _, folder := range w.folders {
		module, err := w.open(filepath.Join(folder, simpleName+".dll"))
		if err == nil {
			return w.Default.Add(module)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, nil
}

// Assembly loads an assembly by its simple name.
func (w *World) Assembly(simpleName string) *types.Assembly {
	w.t.Helper()
	a, err := w.find(simpleName)
	if a == nil {
		w.t.Fatalf("cannot load %s: %v", simpleName, err)
	}
	return a
}

// Resolve implements [types.Resolver].
func (w *World) Resolve(_ *types.Context, name types.AssemblyName) (*types.Assembly, error) {
	if w.IsReluctant {
		return nil, nil
	}
	return w.find(name.Name)
}

// Body returns a method's own IL, or nil.
func (*World) Body(m *types.Method) *types.Body {
	if !m.HasBody() {
		return nil
	}
	return m.Body()
}

// Linker returns a method with the signature that the importer expects, and no body.
func (w *World) Linker(home *types.Assembly, _ *types.Signature) *types.Method {
	pointer := w.Core.IntPtr
	return home.NewDynamicMethod("Link", &types.Signature{Return: pointer, Params: []*types.Type{pointer}}, nil)
}

// Retry runs an operation as the runtime does: when it fails for an assembly, that is found and the operation starts again.
func Retry[T any](w *World, operation func() T) (T, error) {
	for {
		result, err := types.Try(operation)
		failure, _ := errors.AsType[*types.Error](err)
		if failure == nil || failure.Kind != types.Unresolved {
			return result, err
		}
		found, _ := w.find(failure.Assembly.Name)
		if found == nil || !found.Name().Satisfies(failure.Assembly) {
			return result, err
		}
		failure.Context.Record(failure.Assembly, found)
		w.Restarts++
	}
}
