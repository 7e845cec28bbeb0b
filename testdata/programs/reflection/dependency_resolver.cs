// AssemblyDependencyResolver finds a plug-in's files by its manifest, or in its folder.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.Loader;

AppContext.SetSwitch("System.Globalization.PredefinedCulturesOnly", false);
string root = Directory.CreateTempSubdirectory().FullName;
foreach (string file in "Plugin.dll Helper.dll Unlisted.dll de/Plugin.resources.dll runtimes/unix/lib/net8.0/Helper.dll runtimes/linux/native/libfast.so libnear.so".Split())
{
    Directory.CreateDirectory(Path.GetDirectoryName(Path.Join(root, file)));
    File.WriteAllText(Path.Join(root, file), "");
}
Show("no manifest", "Plugin.dll");
File.WriteAllText(Path.Join(root, "Plugin.deps.json"), """
    {
      "runtimeTarget": { "name": "net" },
      "targets": { "net": {
        "Plugin/1": { "runtime": { "Plugin.dll": {} }, "resources": { "de/Plugin.resources.dll": { "locale": "de" } } },
        "Helper/1": { "runtime": { "lib/net8.0/Helper.dll": {} }, "runtimeTargets": {
          "runtimes/win/lib/net8.0/Helper.dll": { "rid": "win", "assetType": "runtime" },
          "runtimes/unix/lib/net8.0/Helper.dll": { "rid": "unix", "assetType": "runtime" },
          "runtimes/linux/native/libfast.so": { "rid": "linux", "assetType": "native" } } } } },
      "libraries": {
        "Plugin/1": { "type": "project", "serviceable": false, "sha512": "" },
        "Helper/1": { "type": "package", "serviceable": false, "sha512": "" } }
    }
    """);
Show("manifest", "Plugin.dll");
Directory.CreateDirectory(Path.Join(root, "links"));
File.CreateSymbolicLink(Path.Join(root, "links/Other.dll"), "../Plugin.dll");
Show("link", "links/Other.dll");
Show("missing", "Missing.dll");
File.WriteAllText(Path.Join(root, "Plugin.deps.json"), "{ broken");
Show("broken", "Plugin.dll");
Directory.Delete(root, recursive: true);

void Show(string label, string main)
{
    Console.Write($"{label}:");
    try
    {
        var resolver = new AssemblyDependencyResolver(Path.Join(root, main));
        foreach (string name in (string[])["Plugin", "HELPER", "Unlisted", "System.Runtime", "Plugin.resources, Culture=de", "Plugin.resources, Culture=fr"])
            Console.Write($" {resolver.ResolveAssemblyToPath(new AssemblyName(name))?[root.Length..] ?? "-"}");
        foreach (string name in (string[])["fast", "near"])
            Console.Write($" {resolver.ResolveUnmanagedDllToPath(name)?[root.Length..] ?? "-"}");
        Console.WriteLine();
    }
    catch (InvalidOperationException e)
    {
        Console.WriteLine($" {System.Text.RegularExpressions.Regex.Match(e.Message, @"code (-\d+)").Groups[1]} {e.Message.Contains("Plugin.deps.json")}");
    }
}
