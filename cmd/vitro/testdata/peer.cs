// One end of a connection, or of an exchange of files. The tests run it on vitro and on .NET.
using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading.Tasks;

HttpClient.DefaultProxy = new WebProxy();
byte[] message = "pay 10 to account 42"u8.ToArray();
HashAlgorithmName hash = HashAlgorithmName.SHA256;
switch (args[0])
{
    case "make": Make(); break;
    case "check": Check(args[1..]); break;
    case "get": foreach (string url in args[1..]) Console.WriteLine(await Get(url)); break;
    case "serve": await Serve(args[1], args[2] == "asks"); break;
}

// Writes a root, an identity under it for each kind of key, and what each key has signed, sealed or agreed.
void Make()
{
    DateTimeOffset start = DateTimeOffset.UtcNow.AddDays(-1), end = start.AddDays(2);
    using ECDsa rootKey = ECDsa.Create(ECCurve.NamedCurves.nistP384), ec = ECDsa.Create(ECCurve.NamedCurves.nistP256);
    using RSA rsa = RSA.Create(2048);
    var request = new CertificateRequest("CN=Root", rootKey, hash) { CertificateExtensions = { X509BasicConstraintsExtension.CreateForCertificateAuthority() } };
    X509Certificate2 root = request.CreateSelfSigned(start, end);
    File.WriteAllText("root.pem", root.ExportCertificatePem());
    var names = new SubjectAlternativeNameBuilder();
    names.AddIpAddress(IPAddress.Loopback);
    foreach ((string name, AsymmetricAlgorithm key) in new (string, AsymmetricAlgorithm)[] { ("rsa", rsa), ("ec", ec) })
    {
        request = new CertificateRequest(new X500DistinguishedName($"CN={name}"), new PublicKey(key), hash) { CertificateExtensions = { names.Build() } };
        string pem = request.Create(root.SubjectName, X509SignatureGenerator.CreateForECDsa(rootKey), start, end, [(byte)name.Length]).ExportCertificatePem();
        File.WriteAllText($"{name}.pem", $"{pem}\n{key.ExportPkcs8PrivateKeyPem()}\n");
        File.WriteAllText($"{name}.key", key.ExportEncryptedPkcs8PrivateKeyPem("secret", new(PbeEncryptionAlgorithm.Aes256Cbc, hash, 1000)));
        File.WriteAllBytes($"{name}.pfx", Identity(name).ExportPkcs12(key == rsa ? Pkcs12ExportPbeParameters.Pkcs12TripleDesSha1 : default, "secret"));
    }
    File.WriteAllBytes("pss", rsa.SignData(message, hash, RSASignaturePadding.Pss));
    File.WriteAllBytes("pkcs1", rsa.SignData(message, hash, RSASignaturePadding.Pkcs1));
    File.WriteAllBytes("oaep", rsa.Encrypt(message, RSAEncryptionPadding.OaepSHA256));
    File.WriteAllBytes("ecdsa", ec.SignData(message, hash));
    using var other = ECDiffieHellman.Create(ECCurve.NamedCurves.nistP256);
    File.WriteAllText("other.pem", other.ExportSubjectPublicKeyInfoPem());
    File.WriteAllBytes("agreed", other.DeriveKeyMaterial(Identity("ec").GetECDiffieHellmanPublicKey().PublicKey));
}

void Check(string[] identities)
{
    using RSA rsa = RSA.Create();
    using ECDiffieHellman own = ECDiffieHellman.Create(), other = ECDiffieHellman.Create();
    rsa.ImportFromEncryptedPem(File.ReadAllText("rsa.key"), "secret");
    own.ImportFromEncryptedPem(File.ReadAllText("ec.key"), "secret");
    other.ImportFromPem(File.ReadAllText("other.pem"));
    Console.Write($"{rsa.VerifyData(message, File.ReadAllBytes("pss"), hash, RSASignaturePadding.Pss)} "
        + $"{rsa.SignData(message, hash, RSASignaturePadding.Pkcs1).SequenceEqual(File.ReadAllBytes("pkcs1"))} "
        + $"{rsa.Decrypt(File.ReadAllBytes("oaep"), RSAEncryptionPadding.OaepSHA256).SequenceEqual(message)} "
        + $"{Identity("ec").GetECDsaPublicKey().VerifyData(message, File.ReadAllBytes("ecdsa"), hash)} "
        + own.DeriveKeyMaterial(other.PublicKey).SequenceEqual(File.ReadAllBytes("agreed")));
    foreach (X509Certificate2 identity in identities.Select(file => X509CertificateLoader.LoadPkcs12FromFile(file, "secret")))
        Console.Write($", {identity.Subject} {identity.HasPrivateKey} {new X509Chain { ChainPolicy = { RevocationMode = X509RevocationMode.NoCheck } }.Build(identity)}");
}

static X509Certificate2 Identity(string name) => X509Certificate2.CreateFromPemFile($"{name}.pem");

async Task<string> Get(string url)
{
    using var client = new HttpClient(new SocketsHttpHandler { SslOptions = { ClientCertificates = [Identity("ec")] } }) { DefaultRequestVersion = HttpVersion.Version20 };
    try
    {
        if (url.StartsWith("wss:"))
        {
            using var socket = new ClientWebSocket { Options = { RemoteCertificateValidationCallback = (_, _, _, errors) => errors == SslPolicyErrors.None } };
            socket.Options.SetRequestHeader("Origin", url);
            await socket.ConnectAsync(new Uri(url), default);
            await socket.SendAsync(message, WebSocketMessageType.Text, true, default);
            byte[] echo = new byte[100];
            return Encoding.UTF8.GetString(echo, 0, (await socket.ReceiveAsync(echo, default)).Count);
        }
        HttpResponseMessage first = await client.GetAsync(url);
        string body = await first.Content.ReadAsStringAsync();
        string[] more = await Task.WhenAll(Enumerable.Range(0, 3).Select(_ => client.GetStringAsync(url)));
        return more.All(again => again.Length == body.Length) ? $"{first.Version} {body.TrimEnd()}" : "cut short";
    }
    catch (HttpRequestException failure) { return $"{failure.HttpRequestError}"; }
}

// Tells each client what was agreed. It asks for a certificate after the handshake if the path is /late.
static async Task Serve(string version, bool asksAtOnce)
{
    using var listener = new TcpListener(IPAddress.Loopback, 0);
    listener.Start();
    Console.WriteLine($"ACCEPT {listener.LocalEndpoint}");
    var options = new SslServerAuthenticationOptions
    {
        ServerCertificate = Identity("rsa"),
        ApplicationProtocols = [SslApplicationProtocol.Http11],
        AllowRenegotiation = true,
        RemoteCertificateValidationCallback = (_, _, _, errors) => (errors & ~SslPolicyErrors.RemoteCertificateNotAvailable) == 0,
        EnabledSslProtocols = Enum.Parse<SslProtocols>(version),
        ClientCertificateRequired = asksAtOnce,
    };
    while (true) _ = Answer(await listener.AcceptTcpClientAsync());

    async Task Answer(TcpClient client)
    {
        await using var tls = new SslStream(client.GetStream());
        await tls.AuthenticateAsServerAsync(options);
        var reader = new StreamReader(tls);
        string request = await reader.ReadLineAsync();
        while (await reader.ReadLineAsync() is { Length: > 0 }) { }
        if (request.Contains("/late")) await tls.NegotiateClientCertificateAsync();
        string body = $"{tls.SslProtocol} {tls.NegotiatedApplicationProtocol} {tls.RemoteCertificate?.Subject}".PadRight(100_000);
        await tls.WriteAsync(Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}"));
        await tls.ShutdownAsync();
    }
}
