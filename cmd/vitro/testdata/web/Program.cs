// With no arguments this starts a server on the loopback interface, and prints what its own clients get from it.
// "protect" and "unprotect" exchange secrets with another runtime, through the working folder.
using System.Security.Cryptography.X509Certificates;
using Microsoft.AspNetCore.DataProtection;
using Microsoft.AspNetCore.Identity;

if (args.Length == 0)
{
    var certificates = new Certificates();
    await using WebApplication server = Server.Create(certificates);
    await server.StartAsync();
    await new Client(server, certificates).TryAll();
    return;
}

if (args[0] == "protect")
    File.WriteAllBytes("keys.pfx", new Certificates().Server.Export(X509ContentType.Pfx, "password"));
X509Certificate2 certificate = X509CertificateLoader.LoadPkcs12FromFile("keys.pfx", "password");
IDataProtector protector = DataProtectionProvider.Create(new DirectoryInfo("keys"), certificate).CreateProtector("test");
var hasher = new PasswordHasher<string>();
if (args[0] == "protect")
{
    File.WriteAllLines("secrets", [protector.Protect("größe"), hasher.HashPassword("ada", "größe")]);
    return;
}
string[] secrets = File.ReadAllLines("secrets");
Console.WriteLine($"{protector.Unprotect(secrets[0])} {hasher.VerifyHashedPassword("ada", secrets[1], "größe")}");
