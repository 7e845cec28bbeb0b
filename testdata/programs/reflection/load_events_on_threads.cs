// The thread that loads an assembly hears of it, before its call returns, while other threads load and compile.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;
using System.Threading;

var heard = new ThreadLocal<List<Assembly>>(() => []);
AppDomain.CurrentDomain.AssemblyLoad += (_, e) => heard.Value.Add(e.LoadedAssembly);

var builder = new PersistedAssemblyBuilder(new("Plugin"), typeof(object).Assembly);
builder.DefineDynamicModule("Plugin");
var image = new MemoryStream();
builder.Save(image);

int missed = 0;
Thread[] threads = [.. Enumerable.Range(0, 4).Select(_ => new Thread(Load))];
foreach (Thread thread in threads) thread.Start();
foreach (Thread thread in threads) thread.Join();
Console.WriteLine($"missed {missed}");

void Load()
{
    for (int i = 0; i < 200; i++)
    {
        heard.Value.Clear();
        Assembly loaded = i % 2 == 0
            ? new AssemblyLoadContext(null).LoadFromStream(new MemoryStream(image.ToArray()))
            : AssemblyBuilder.DefineDynamicAssembly(new($"Made{i}"), AssemblyBuilderAccess.Run);
        if (heard.Value.Count(a => a.FullName == loaded.FullName) != 1) Interlocked.Increment(ref missed);
    }
}
