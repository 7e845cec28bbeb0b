// Run it with: vitro examples/hello.cs [NAME...]
string name = args.Length > 0 ? string.Join(' ', args) : "world";
Console.WriteLine($"Hello, {name}, from .NET {Environment.Version.Major} on vitro.");
