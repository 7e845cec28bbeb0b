// Package classdef defines classes at run time whose methods have no IL, so that Go functions can be their bodies.
//
// classdef.go writes the rows of a class, and signatures.go spells types for the module that holds it.
package classdef

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/vitro/vitro/internal/base/mem"
	"github.com/vitro/vitro/internal/format/metadata"
	"github.com/vitro/vitro/internal/runtime/vm"
	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// A Class describes a sealed class with no constructor. Its fields and methods have the order that they have here.
type Class struct {
	Name string
	// Parent is the class that it derives from, or the interface that it implements.
	Parent    *types.Type
	Fields    []*types.Type
	Overrides []*types.Method
}

// Modules holds a runtime's classes, in one module for each load context. So a class is unloaded with its parent.
type Modules struct {
	mu  sync.Mutex
	all map[*types.Context]*module
}

// Define adds a class. It may panic as package types does.
func (ms *Modules) Define(rt *vm.Runtime, c Class) *types.Type {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	context := c.Parent.Context()
	if ms.all[context] == nil {
		if ms.all == nil {
			ms.all = map[*types.Context]*module{}
		}
		ms.all[context] = newModule(rt, context)
	}
	return ms.all[context].define(c)
}

// Forget drops the modules of the contexts that have ended.
func (ms *Modules) Forget() {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	maps.DeleteFunc(ms.all, func(c *types.Context, _ *module) bool { return c.HasEnded() })
}

type (
	cell  = metadata.Cell
	token = metadata.Token
)

type module struct {
	builder  *metadata.Builder
	assembly *types.Assembly
	// types has the rows by which it refers to types, and assemblies those for their assemblies.
	types      map[*types.Type]token
	assemblies map[*types.Assembly]token
}

func newModule(rt *vm.Runtime, context *types.Context) *module {
	b, err := metadata.NewBuilder(metadata.AssemblyName{Name: "Go"}, metadata.DefaultHashAlgorithm)
	if err != nil {
		panic(vm.Failf(contract.OutOfMemoryException, "%v", err))
	}
	b.Charge = func(size mem.Size) { rt.LoaderHeap.ChargeWith(context, size) }
	b.Charge(metadata.BuilderCost)
	return &module{b, context.AddDynamic(b.Module), map[*types.Type]token{}, map[*types.Assembly]token{}}
}

func (m *module) define(c Class) *types.Type {
	// These may need an assembly, and then all is done again. So they come before the class has a row.
	signatures := make([][]byte, len(c.Overrides))
	for i, overridden := range c.Overrides {
		signatures[i] = m.signatureOf(overridden)
	}
	base := c.Parent
	var interfaces []*types.Type
	if c.Parent.IsInterface() {
		base = c.Parent.Universe().Core.Object
		interfaces = append(interfaces, c.Parent)
		interfaces = append(interfaces, c.Parent.Interfaces()...)
	}

	b := m.builder
	flags := metadata.TypePublic | metadata.TypeSealed | metadata.TypeBeforeFieldInit
	class := b.Add(metadata.TableTypeDef, cell(flags), b.String(c.Name), b.String("Go"), cell(m.tokenOf(base)))
	for _, face := range interfaces {
		b.Add(metadata.TableInterfaceImpl, cell(class), cell(m.tokenOf(face)))
	}
	for i, field := range c.Fields {
		signature := m.appendType([]byte{byte(metadata.ConventionField)}, field)
		b.AddMember(class, metadata.TableField, cell(metadata.AccessPrivate), b.String(fmt.Sprint("field", i)), b.Blob(signature))
	}
	for i, overridden := range c.Overrides {
		m.addOverride(class, overridden, signatures[i])
	}
	b.Finish(class)
	defined := m.assembly.Type(class, types.Generics{})
	defined.Trust() // It may implement what is not public.
	return defined
}

func (m *module) addOverride(class token, overridden *types.Method, signature []byte) {
	const flags = metadata.MethodFlags(metadata.AccessPrivate) | metadata.MethodVirtual | metadata.MethodFinal | metadata.MethodNewSlot
	b := m.builder
	name := b.String(strings.Clone(overridden.Name()))
	blob := b.Blob(signature)
	body := b.AddMember(class, metadata.TableMethodDef, 0, cell(metadata.ImplInternalCall), cell(flags), name, blob)
	for i, param := range overridden.Args() {
		paramFlags := param.ParamFlags() & metadata.GenericAllowByRefLike
		b.Add(metadata.TableGenericParam, cell(i), cell(paramFlags), cell(body), b.String(param.Name()))
	}
	declaration := b.Add(metadata.TableMemberRef, cell(m.tokenOf(overridden.Owner())), name, blob)
	m.assembly.BindMember(declaration, overridden.Assembly(), overridden.Token())
	b.Add(metadata.TableMethodImpl, cell(class), cell(body), cell(declaration))
}
