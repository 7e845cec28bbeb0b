package types

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vitro/vitro/internal/format/metadata"
)

// An Assembly is a module that has been loaded into a context.
type Assembly struct {
	context   *Context
	module    *metadata.Module
	name      AssemblyName
	id        AssemblyID
	isCoreLib bool
	// isFramework spares the class library the checks of definitions and of access.
	isFramework bool
	// isPrevalidated spares ASP.NET Core the checks of definitions too, which read every method of a type.
	isPrevalidated bool
	friendships    atomic.Pointer[friendships]

	// What the rows of the module's tables have resolved to.
	definitions, references, params table[Type]
	assemblies                      table[Assembly]
	methodDefs                      table[methodDef]
	fieldRows                       table[Field]
	boundMembers                    table[boundMember]
	memberRefs                      table[memberRef]
}

func (c *Context) newAssembly(module *metadata.Module) *Assembly {
	name, ok := module.Assembly()
	if !ok {
		panic(&Error{Kind: BadImage, Message: "The module was expected to contain an assembly manifest."})
	}
	a := &Assembly{context: c, module: module, name: NameOf(name), isCoreLib: c.u.CoreLib == nil}
	a.isFramework = a.isCoreLib || module.Path() != "" && filepath.Dir(module.Path()) == filepath.Dir(c.u.CoreLib.module.Path())
	a.isPrevalidated = a.isFramework || filepath.Base(filepath.Dir(filepath.Dir(module.Path()))) == "Microsoft.AspNetCore.App"
	return a
}

// ID returns a's number in its universe.
func (a *Assembly) ID() AssemblyID { return a.id }

// Name returns a's identity.
func (a *Assembly) Name() AssemblyName { return a.name }

// String returns a's display name.
func (a *Assembly) String() string { return a.name.String() }

// Module returns a's metadata.
func (a *Assembly) Module() *metadata.Module { return a.module }

// Context returns the load context that a belongs to.
func (a *Assembly) Context() *Context { return a.context }

// IsCoreLib reports whether a defines System.Object.
func (a *Assembly) IsCoreLib() bool { return a.isCoreLib }

// IsFramework reports whether a is part of the class library.
func (a *Assembly) IsFramework() bool { return a.isFramework }

// Global returns the type that owns a's global members and its module initializer.
func (a *Assembly) Global() *Type { return a.definition(metadata.GlobalType, 0) }

func (a *Assembly) hasAttribute(parent metadata.Token, namespace, name string) bool {
	_, ok := a.module.FindAttribute(parent, namespace, name)
	return ok
}

// WrapsExceptions reports whether a's handlers see a thrown object that is no exception as a RuntimeWrappedException.
func (a *Assembly) WrapsExceptions() bool {
	attribute, ok := a.module.FindAttribute(metadata.AssemblyToken, "System.Runtime.CompilerServices", "RuntimeCompatibilityAttribute")
	return ok && strings.HasSuffix(string(attribute.Value), "WrapNonExceptionThrows\x01")
}

// IsDebugBuild reports whether a asks that its code not be optimized, as that of the Debug configuration does.
func (a *Assembly) IsDebugBuild() bool {
	// The argument is a DebuggingModes, in which this is 0x100, or else two flags of which it is the second.
	const disablesOptimizations = 3
	attribute, ok := a.module.FindAttribute(metadata.AssemblyToken, "System.Diagnostics", "DebuggableAttribute")
	return ok && len(attribute.Value) > disablesOptimizations && attribute.Value[disablesOptimizations]&1 != 0
}

// FindType returns the type that a defines or forwards under a name such as "Namespace.Outer+Inner", or nil.
func (a *Assembly) FindType(fullName string) *Type {
	names := strings.Split(fullName, "+")
	return a.FindNested(names[0], names[1:])
}

// FindNested is FindType for a name that has been taken apart.
func (a *Assembly) FindNested(outermost string, nested []string) *Type {
	namespace, name := SplitName(outermost)
	t := a.topLevel(namespace, name, 0)
	for _, inner := range nested {
		if t == nil {
			return nil
		}
		t = t.nested(SplitName(inner))
	}
	return t
}

// SplitName parts a type's name from its namespace.
func SplitName(fullName string) (namespace, name string) {
	dot := strings.LastIndexByte(fullName, '.')
	if dot > 0 && fullName[dot-1] == '.' {
		dot--
	}
	if dot <= 0 {
		return "", fullName
	}
	return fullName[:dot], fullName[dot+1:]
}

// qualify is the inverse of SplitName.
func qualify(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// Forwarded returns the type that an ExportedType row of a's leads to, or nil if the row is no top-level forwarder.
func (a *Assembly) Forwarded(row metadata.Token) *Type {
	exported := a.module.ExportedType(row)
	if exported.Implementation.Table() != metadata.TableAssemblyRef {
		return nil
	}
	t := a.topLevel(exported.Namespace, exported.Name, 0)
	if t == nil {
		panic(a.Referenced(exported.Implementation).MissingType(qualify(exported.Namespace, exported.Name)))
	}
	return t
}

// FindIgnoringCase is FindNested for names in any case.
func (a *Assembly) FindIgnoringCase(outermost string, nested []string) *Type {
	isNamed := func(module *metadata.Module, row metadata.Token, name string) bool {
		return strings.EqualFold(qualify(module.TypeName(row)), name)
	}
	t := a.topLevelIgnoringCase(outermost)
	for _, name := range nested {
		if t == nil {
			return nil
		}
		home := t.def.assembly
		rows := slices.Collect(t.def.assembly.module.NestedTypes(t.def.token).All())
		index := slices.IndexFunc(rows, func(row metadata.Token) bool { return isNamed(home.module, row, name) })
		if index < 0 {
			return nil
		}
		t = home.definition(rows[index], 0)
	}
	return t
}

func (a *Assembly) topLevelIgnoringCase(fullName string) *Type {
	if row, ok := a.module.FindTypeIgnoringCase(fullName); ok {
		return a.definition(row, 0)
	}
	for row := range a.module.ExportedTypesIgnoringCase(fullName) {
		if e := a.module.ExportedType(row); e.Implementation.Table() == metadata.TableAssemblyRef {
			return a.topLevel(e.Namespace, e.Name, 0)
		}
	}
	return nil
}

func (a *Assembly) topLevel(namespace, name string, forwards int) *Type {
	if token, ok := a.module.FindType(namespace, name); ok {
		return a.definition(token, 0)
	}
	token, ok := a.module.FindExportedType(namespace, name)
	if !ok || forwards > MaxSignatureDepth {
		return nil
	}
	target := a.module.ExportedType(token).Implementation
	if target.Table() != metadata.TableAssemblyRef {
		return nil
	}
	return a.Referenced(target).topLevel(namespace, name, forwards+1)
}

func (t *Type) nested(namespace, name string) *Type {
	a := t.def.assembly
	if token, ok := a.module.FindNestedType(t.def.token, namespace, name); ok {
		return a.definition(token, 0)
	}
	return nil
}

// Referenced returns the assembly that an AssemblyRef of a's means.
func (a *Assembly) Referenced(token metadata.Token) *Assembly {
	if found := a.assemblies.get(token.Row()); found != nil {
		return found
	}
	found, err := a.context.Load(NameOf(a.module.AssemblyRef(token)), a)
	if err != nil {
		panic(err)
	}
	a.Bind(token, found)
	return a.Bound(token)
}

// Bound returns what an AssemblyRef of a's has been found to mean, or nil.
func (a *Assembly) Bound(token metadata.Token) *Assembly { return a.assemblies.get(token.Row()) }

// AllBound yields the AssemblyRefs that have a meaning so far.
func (a *Assembly) AllBound() iter.Seq2[metadata.Token, *Assembly] {
	return func(yield func(metadata.Token, *Assembly) bool) {
		for token := range a.module.Rows(metadata.TableAssemblyRef).All() {
			if target := a.Bound(token); target != nil && !yield(token, target) {
				return
			}
		}
	}
}

// BoundReferences grows whenever an AssemblyRef gets its meaning.
func (u *Universe) BoundReferences() int { return int(u.boundReferences.Load()) }

// AddReference adds an AssemblyRef to a's module, which must be one that is being built, and binds it.
func (a *Assembly) AddReference(target *Assembly) metadata.Token {
	b := a.module.Builder()
	name := target.name
	var cells []metadata.Cell
	for _, part := range name.Version {
		cells = append(cells, metadata.Cell(part))
	}
	cells = append(cells, 0, b.Blob([]byte(name.PublicKeyToken)), b.String(name.Name), b.String(name.Culture))
	row := b.Add(metadata.TableAssemblyRef, cells...)
	a.Bind(row, target)
	return row
}

// Bind makes target what an AssemblyRef of a's means, as Reflection.Emit knows without a search.
func (a *Assembly) Bind(token metadata.Token, target *Assembly) {
	// Whoever has seen the binding then finds the count changed, as does whoever looked for it too early.
	a.context.u.boundReferences.Add(1)
	a.assemblies.put(token.Row(), target)
	a.context.u.boundReferences.Add(1)
}

// ShownPath returns the path of its file as the program is to see it, or "" if it has none.
func (a *Assembly) ShownPath() string {
	if show := a.context.u.ShownPath; show != nil {
		return show(a.module.Path())
	}
	return a.module.Path()
}
