// Package types is the type system: load contexts, assemblies, types, methods and fields, with their layout, dispatch
// tables and casting rules.
//
// A [Universe] holds everything that one runtime has loaded. Its types, methods and fields are interned, so == compares
// them, and each has a small dense ID for side tables. Generics are fully specialized, and a generic definition is the
// same [Type] as its instantiation over its own parameters. The package holds no address and no run-time state.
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
package types
