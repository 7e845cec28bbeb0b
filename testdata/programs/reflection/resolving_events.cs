// Who is asked for an assembly, a type or a resource, in which order, and what becomes of their answers and exceptions.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

var domain = AppDomain.CurrentDomain;
var log = new List<string>();
Func<AssemblyName, Assembly> inDefault = null, inDomain = null;
AssemblyLoadContext.Default.Resolving += (_, name) => Note("default", name.Name, inDefault?.Invoke(name));
domain.AssemblyResolve += (_, e) =>
    Note($"domain for {e.RequestingAssembly?.GetName().Name}", e.Name, inDomain?.Invoke(new AssemblyName(e.Name)));
domain.AssemblyLoad += (_, e) =>
{
    string name = e.LoadedAssembly.GetName().Name;
    if (name.StartsWith("Seen") || name is "System.Formats.Tar" or "System.Net.Mail" or "System.Web.HttpUtility")
        log.Add("loaded " + name);
    if (name == "SeenAndRefused")
        throw new FormatException();
};

Ask("nobody has it", () => Context().LoadFromAssemblyName(new("A")));
Ask("nobody has it, in the default context", () => Assembly.Load("A, Version=1.2"));
Ask("asked again by name", () => Twice(Context(), c => c.LoadFromAssemblyName(new("A"))));
Ask("asked again for a reference", () => Twice(Into(Context(), User("B")), a => a.GetType("T", true)));
Ask("found at the second asking", () =>
{
    int asked = 0;
    return Twice(Into(Context(resolving: (c, n) => asked++ > 0 ? Into(c, Library(n.Name)) : null), User("B")), a => a.GetType("T", true));
});
Ask("thrown at the first asking", () =>
{
    int asked = 0;
    var context = Context(resolving: (c, n) => asked++ > 0 ? Into(c, Library(n.Name)) : throw new FormatException());
    return Twice(context, c => c.LoadFromAssemblyName(new("B")));
});
Ask("an answer is kept", () => Twice(Context(load: (_, n) => Into(new("other"), Library(n.Name))), c => c.LoadFromAssemblyName(new("C"))));
Ask("the default's handler serves all", () =>
{
    inDefault = n => Into(AssemblyLoadContext.Default, Library(n.Name));
    return Home(Into(Context(), User("D")).GetType("T", true).BaseType.Assembly);
});
Ask("the domain's handler", () =>
{
    inDomain = n => Into(new("other"), Library(n.Name));
    return Twice(Into(Context(), User("E")), a => Home(a.GetType("T", true).BaseType.Assembly));
});
Ask("the domain's handler gives another name", () =>
{
    inDomain = _ => Into(new("other"), Library("Other"));
    return Twice("F", Assembly.Load);
});
Ask("the domain's handler gives a dynamic assembly", () =>
{
    inDomain = n => AssemblyBuilder.DefineDynamicAssembly(n, AssemblyBuilderAccess.Run);
    return Assembly.Load("G");
});
Ask("the domain's handler gives a collectible one", () =>
{
    inDomain = n => Into(new("other", true), Library(n.Name));
    return Assembly.Load("H");
});
Ask("the domain's handler misses a file", () =>
{
    inDomain = _ => throw new FileNotFoundException();
    return Assembly.Load("I");
});
Ask("Load gives a dynamic assembly", () =>
    Context(load: (_, n) => AssemblyBuilder.DefineDynamicAssembly(n, AssemblyBuilderAccess.Run)).LoadFromAssemblyName(new("J")));
Ask("Load gives a collectible one", () => Context(load: (_, n) => Into(new("other", true), Library(n.Name))).LoadFromAssemblyName(new("J")));
Ask("Load gives an older one", () => Context(load: (c, n) => Into(c, Library(n.Name))).LoadFromAssemblyName(new("J, Version=9.0")));
Ask("an older one is loaded", () =>
{
    var context = Context();
    Into(context, Library("J"));
    return context.LoadFromAssemblyName(new("J, Version=9.0"));
});
Ask("the framework's is too old", () => Assembly.Load("System.Linq, Version=99.0"));
Ask("another key", () => Assembly.Load("System.Linq, PublicKeyToken=0123456789abcdef").GetName().Name);
Ask("a satellite", () => Context().LoadFromAssemblyName(new("J.resources, Culture=neutral")));
foreach (var thrown in new Exception[]
{
    new FormatException("text"), new FileNotFoundException("text"), new DirectoryNotFoundException("text"), new FileLoadException("text"),
    new BadImageFormatException("text"), new OutOfMemoryException("text"), new UnauthorizedAccessException("text"), new TypeLoadException("text"),
})
{
    Ask("Resolving throws " + thrown.GetType().Name, () => Context(resolving: (_, _) => throw thrown).LoadFromAssemblyName(new("K")));
    Ask("and for an optional type", () =>
    {
        using (Context(resolving: (_, _) => throw thrown).EnterContextualReflection())
            return Type.GetType("T, K", false);
    });
}
Ask("the file's name", () =>
{
    try { return Context(load: (_, _) => throw new FormatException()).LoadFromAssemblyName(new("K, Version=1.0.0.0")); }
    catch (FileLoadException e) { return $"{e.FileName} {e.HResult:X}"; }
});
Ask("an optional type whose base is missing", () => Into(Context(), User("L")).GetType("T", false));
Ask("all types", () =>
{
    try { return Into(Context(), User("L")).GetTypes(); }
    catch (ReflectionTypeLoadException e) { return $"{e.Types.Length} {e.Types[0] is null} {Describe(e.LoaderExceptions[0])}"; }
});
Ask("exported types", () => Into(Context(), User("L")).GetExportedTypes());

Ask("the event for bytes", () => Into(Context(), Library("SeenBytes")).GetName().Name);
Ask("the event for a builder", () => AssemblyBuilder.DefineDynamicAssembly(new("SeenBuilder"), AssemblyBuilderAccess.Run).GetName().Name);
Ask("the event's handler throws", () => Into(Context(), Library("SeenAndRefused")).GetName().Name);
Ask("the event by name", () => Twice("System.Formats.Tar", name => Assembly.Load(name).GetName().Name));
Ask("the event through a forwarder", () => Type.GetType("System.Web.HttpUtility, System.Web").Name);
Ask("the event comes before the code", Mail);

Ask("the same bytes twice", () =>
{
    var (context, image) = (Context(), Library("M"));
    return Into(context, image) == Into(context, image);
});
Ask("another build", () =>
{
    var context = Context();
    return Into(context, Library("M")) == Into(context, Library("M"));
});
Ask("another build of the framework's", () => Into(AssemblyLoadContext.Default, Library("System.Net.Ping")));
Ask("another CoreLib", () => Context().LoadFromAssemblyPath(typeof(object).Assembly.Location));
Ask("a reference assembly", () => Into(Context(), Library("N", mark: typeof(ReferenceAssemblyAttribute))));
Ask("no assembly", () => Into(Context(), new byte[100]));
Ask("another processor's", () => Into(Context(), Image("N", _ => { }, Machine.IA64)));
Ask("a missing file", () => Context().LoadFromAssemblyPath("/no/such.dll"));
Ask("a folder", () => Context().LoadFromAssemblyPath("/"));
Ask("from bytes, its module and files", () => Into(Context(), Library("O")).GetModule("O"));
Ask("its own file", () =>
{
    using var file = typeof(Uri).Assembly.GetFile("System.Private.Uri.dll");
    return $"{Path.GetFileName(file.Name)} {typeof(Uri).Assembly.GetFile("other")}";
});
Ask("a file with no name", () => typeof(Uri).Assembly.GetFile(null));
Ask("a file with an empty name", () => typeof(Uri).Assembly.GetFile(""));

var holder = Into(AssemblyLoadContext.Default, Image("Holder", m =>
    m.AddManifestResource(ManifestResourceAttributes.Public, m.GetOrAddString("note"), default, 0)));
var pointer = Into(AssemblyLoadContext.Default, Image("Pointer", m =>
{
    m.AddManifestResource(ManifestResourceAttributes.Public, m.GetOrAddString("note"), Reference(m, "Holder"), 0);
    var file = m.AddAssemblyFile(m.GetOrAddString("beside.txt"), default, false);
    m.AddManifestResource(ManifestResourceAttributes.Public, m.GetOrAddString("linked"), file, 0);
}));
var bare = Into(AssemblyLoadContext.Default, Library("Bare"));
Ask("an embedded resource", () => Resource(holder, "note"));
Ask("another assembly's resource", () => Resource(pointer, "note"));
Ask("a linked resource's place", () => pointer.GetManifestResourceInfo("linked") is { } info ? $"{info.ResourceLocation} {info.FileName}" : null);
Ask("a linked resource", () => pointer.GetManifestResourceStream("linked"));
domain.ResourceResolve += (_, e) => Note("resource for " + e.RequestingAssembly.GetName().Name, e.Name,
    e.Name == "throws" ? throw new FormatException() : e.RequestingAssembly == holder ? null : holder);
Ask("a resource by the event", () => Resource(bare, "note"));
Ask("a resource that nobody has", () => Resource(bare, "other"));
Ask("the resource's handler throws", () => Resource(bare, "throws"));

var forwarder = Into(Context(), Image("Forwarder", m =>
{
    const TypeAttributes forwards = (TypeAttributes)0x200000;
    var toBare = Reference(m, "Bare");
    m.AddExportedType(forwards, default, m.GetOrAddString("T"), toBare, 0);
    m.AddExportedType(forwards, m.GetOrAddString("N"), m.GetOrAddString("Lacking"), toBare, 0);
    m.AddExportedType(forwards, m.GetOrAddString("N"), m.GetOrAddString("Far"), Reference(m, "Absent"), 0);
    m.AddExportedType(forwards, m.GetOrAddString("N"), m.GetOrAddString("Loop"), Reference(m, "Forwarder"), 0);
}));
foreach (string name in new[] { "T", "N.Lacking", "N.Far", "N.Loop" })
{
    Ask("forwarded " + name, () => forwarder.GetType(name, true).Assembly.GetName().Name);
    Ask("optional, in any case", () => forwarder.GetType(name.ToLowerInvariant(), false, true));
}
Ask("forwarded types", () =>
{
    try { return forwarder.GetForwardedTypes(); }
    catch (ReflectionTypeLoadException e)
    {
        return string.Join(" ", e.Types.Select(t => t?.Name ?? "-").Concat(e.LoaderExceptions.Select(x => x?.GetType().Name ?? "-")));
    }
});

Func<string, Assembly> typeFinder = null;
domain.TypeResolve += (_, e) => Note("type for " + e.RequestingAssembly?.GetName().Name, e.Name, typeFinder?.Invoke(e.Name));
Ask("a type that nobody has", () => Type.GetType("T"));
Ask("a type of one assembly", () => holder.GetType("T"));
typeFinder = _ => bare;
Ask("a type by the event", () => Type.GetType("T").Assembly.GetName().Name);
foreach (bool isCreated in new[] { false, true })
    Ask("a field's type is not created yet", () =>
    {
        var module = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
        var outer = module.DefineType("N.Outer", TypeAttributes.Public);
        var inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic | TypeAttributes.Sealed, typeof(ValueType));
        outer.DefineField("field", inner, FieldAttributes.Public);
        typeFinder = _ => isCreated ? inner.CreateType().Assembly : null;
        return outer.CreateType().GetField("field").FieldType;
    });
Ask("a callee's type is not created yet", () =>
{
    var module = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.Run).DefineDynamicModule("Made");
    TypeBuilder caller = module.DefineType("Caller"), callee = module.DefineType("N.Callee");
    var il = caller.DefineMethod("Make", MethodAttributes.Public | MethodAttributes.Static, typeof(object), []).GetILGenerator();
    il.Emit(OpCodes.Newobj, callee.DefineDefaultConstructor(MethodAttributes.Public));
    il.Emit(OpCodes.Ret);
    typeFinder = _ => callee.CreateType().Assembly;
    return caller.CreateType().GetMethod("Make").Invoke(null, null);
});

[MethodImpl(MethodImplOptions.NoInlining)]
object Mail()
{
    log.Add("running");
    return new System.Net.Mail.MailAddress("a@b.example").User;
}

Assembly Note(string who, string name, Assembly answer)
{
    log.Add($"{who} {name}");
    return answer;
}

void Ask(string name, Func<object> probe)
{
    Show(name, probe);
    if (log.Count > 0)
        Console.WriteLine($"{name}, heard: {string.Join("; ", log)}");
    log.Clear();
    inDefault = inDomain = null;
}

AssemblyLoadContext Context(Finder load = null, Finder resolving = null)
{
    var context = new Own((c, name) => name.Name.StartsWith("System") ? null : Note("Load", name.Name, load?.Invoke(c, name)));
    context.Resolving += (c, name) => Note("own", name.Name, resolving?.Invoke(c, name));
    return context;
}

static string Twice<T>(T subject, Func<T, object> probe) => string.Join(", then ", Enumerable.Range(0, 2).Select(_ =>
{
    try { return probe(subject); }
    catch (Exception e) { return Describe(e); }
}));

static string Resource(Assembly assembly, string name)
{
    var info = assembly.GetManifestResourceInfo(name);
    using var stream = assembly.GetManifestResourceStream(name);
    return $"{info?.ResourceLocation} in {info?.ReferencedAssembly?.GetName().Name}, {stream?.Length} bytes";
}

static string Home(Assembly assembly) => AssemblyLoadContext.GetLoadContext(assembly).Name;

static Assembly Into(AssemblyLoadContext context, byte[] image) => context.LoadFromStream(new MemoryStream(image));

static byte[] User(string of) => Library(of + "User", Into(new("scratch"), Library(of)).GetType("T"));

static byte[] Library(string name, Type parent = null, Type mark = null)
{
    var builder = new PersistedAssemblyBuilder(new(name) { Version = new(1, 0, 0, 0) }, typeof(object).Assembly);
    if (mark != null)
        builder.SetCustomAttribute(new(mark.GetConstructor([]), []));
    builder.DefineDynamicModule(name).DefineType("T", TypeAttributes.Public, parent).CreateType();
    var image = new MemoryStream();
    builder.Save(image);
    return image.ToArray();
}

static AssemblyReferenceHandle Reference(MetadataBuilder m, string name) =>
    m.AddAssemblyReference(m.GetOrAddString(name), new(1, 0, 0, 0), default, default, 0, default);

static byte[] Image(string name, Action<MetadataBuilder> fill, Machine machine = Machine.I386)
{
    var m = new MetadataBuilder();
    m.AddModule(0, m.GetOrAddString(name), m.GetOrAddGuid(Guid.NewGuid()), default, default);
    m.AddAssembly(m.GetOrAddString(name), new(1, 0, 0, 0), default, default, 0, 0);
    m.AddTypeDefinition(0, default, m.GetOrAddString("<Module>"), default,
        MetadataTokens.FieldDefinitionHandle(1), MetadataTokens.MethodDefinitionHandle(1));
    fill(m);
    BlobBuilder resources = new(), image = new();
    resources.WriteInt32(4);
    resources.WriteUTF8("text");
    new ManagedPEBuilder(new(machine, imageCharacteristics: Characteristics.Dll), new(m), new(), managedResources: resources).Serialize(image);
    return image.ToArray();
}

static void Show(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe() ?? "null"}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {Describe(e)}"); }
}

static string Describe(Exception e) => e.GetType().Name + (e.InnerException is null ? "" : " < " + Describe(e.InnerException));

delegate Assembly Finder(AssemblyLoadContext context, AssemblyName name);

class Own(Finder load) : AssemblyLoadContext("own")
{
    protected override Assembly Load(AssemblyName name) => load(this, name);
}
