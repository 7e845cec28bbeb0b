package types

import (
	"iter"
	"strings"

	"github.com/vitro/vitro/internal/metadata"
)

// An Assembly is a module that has been loaded into a context.
type Assembly struct {
	context   *Context
	module    *metadata.Module
	name      AssemblyName
	id        AssemblyID
	isCoreLib bool

	// What the rows of the module's tables have resolved to.
	definitions, references, params table[Type]
	assemblies                      table[Assembly]
	typeSpecs                       table[metadata.TypeSig]
	methodSpecs                     table[[]metadata.TypeSig]
	methodRows                      table[Method]
	fieldRows                       table[Field]
	boundMembers                    table[boundMember]
	memberRefs                      table[memberRef]
}

func (c *Context) newAssembly(module *metadata.Module) *Assembly {
	name, ok := module.Assembly()
	if !ok {
		panic(&Error{Kind: BadImage, Message: "The module was expected to contain an assembly manifest."})
	}
	return &Assembly{context: c, module: module, name: NameOf(name), isCoreLib: c.u.CoreLib == nil}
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

// Bind makes target what an AssemblyRef of a's means, as Reflection.Emit knows without a search.
func (a *Assembly) Bind(token metadata.Token, target *Assembly) {
	// Whoever has seen the binding then finds the count changed, as does whoever looked for it too early.
	a.context.u.boundReferences.Add(1)
	a.assemblies.put(token.Row(), target)
	a.context.u.boundReferences.Add(1)
}
