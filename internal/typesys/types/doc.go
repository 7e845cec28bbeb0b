// Package types is the type system: load contexts, assemblies, types, methods and fields, with their layout, dispatch
// tables and casting rules.
//
// A [Universe] holds everything that one runtime has loaded. Its types, methods and fields are interned, so == compares
// them, and each has a small dense ID for side tables. Generics are fully specialized, and a generic definition is the
// same [Type] as its instantiation over its own parameters. The package holds no address and no run-time state.
//
// # Files
//
//	universe.go, context.go, assembly.go       what is loaded, and how assemblies are found
//	speculate.go                               work that must load none
//	type.go, typedef.go, construct.go          a type, its definition, and arrays and instantiations of it
//	members.go, method.go, field.go, body.go   its methods and fields
//	parameter.go, constraints.go               generic parameters
//	resolve.go, signature*.go                  tokens and signatures
//	hierarchy.go, cast.go                      bases, interfaces and casts
//	layout*.go                                 sizes and offsets
//	vtable.go, override.go, dispatch.go        virtual and interface calls
//	validate*.go, access.go                    what may be loaded, and who may use it
//	names.go, guid.go                          what a type is called
//	set.go, table.go, numbers.go               interning, IDs and lazy values
//
// # Laziness
//
// Resolving a token makes only a shell: a name, a kind and type arguments. The base type, interfaces, layout and
// virtual table are each worked out when first asked for. What all instantiations share (member lists, slot numbers,
// overrides) is worked out once, on the definition.
//
// Lazy values are computed with no lock held and published atomically, so racing goroutines may repeat work but always
// agree. Failures are never cached.
//
// # Errors
//
// Almost any question can turn out to need an assembly that is missing or malformed. So functions return plain values
// and panic with an [*Error]; callers recover it at their boundary with [Catch] or [Try].
//
// # Starting again
//
// The package cannot run managed code. When only a managed handler could find an assembly or finish an emitted type, it
// fails with an error that is not final ([Unresolved], [Uncreated]). The caller runs the handlers, and repeats its whole
// operation. So loading must have no lasting effect before it fails:
//
//   - A lazy value is published only when it is complete. Shells and parts that were finished on the way may stay, since
//     the next attempt would make the same ones.
//   - Code that recovers from an error that is not final must not remember what it concluded from it.
//
// TestLoadingStartsAgain holds this, with a resolver that fails each reference once.
package types
