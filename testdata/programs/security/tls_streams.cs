// SslStream at both ends of a pipe: what is agreed, who is refused, and peers that stall or send garbage.
using System;
using System.IO;
using System.IO.Pipelines;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Security.Authentication;
using System.Security.Authentication.ExtendedProtection;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;
using Client = System.Net.Security.SslClientAuthenticationOptions;
using Server = System.Net.Security.SslServerAuthenticationOptions;

X509Certificate2 root = Issue("CN=Root", null), middle = Issue("CN=Middle", root), user = Issue("CN=User", middle);
X509Certificate2 shop = Issue("CN=Shop", middle, "shop.test", "*.shop.test", "f*.part.test", "*.test", "10.0.0.1", "żółw.example");
using RSA rsaKey = RSA.Create(2048);
X509Certificate2 rsa = new CertificateRequest("CN=shop.test", rsaKey, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1)
    .Create(root.SubjectName, X509SignatureGenerator.CreateForECDsa(root.GetECDsaPrivateKey()), DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1), [9]).CopyWithPrivateKey(rsaKey);
var context = SslStreamCertificateContext.Create(shop, [middle], offline: true);

foreach (SslProtocols version in (SslProtocols[])[SslProtocols.Tls12, SslProtocols.Tls13])
{
    Task Case(string label, Action<Client, Server> adjust, bool showsServer = true) => Connect($"{version} {label}", (c, s) => { c.EnabledSslProtocols = version; adjust(c, s); }, showsServer);
    await Case("plain", (c, s) => { });
    await Case("resumed", (c, s) => { });
    await Case("RSA", (c, s) => { s.ServerCertificateContext = null; s.ServerCertificate = rsa; });
    await Case("protocols", (c, s) => { c.ApplicationProtocols = [new("a"), new("b"), new("c")]; s.ApplicationProtocols = [new("c"), new("b")]; });
    await Case("no common protocol", (c, s) => { c.ApplicationProtocols = [SslApplicationProtocol.Http11]; s.ApplicationProtocols = [SslApplicationProtocol.Http2]; });
    await Case("protocols on one side", (c, s) => s.ApplicationProtocols = [new("c")]);
    await Case("mutual", (c, s) => { s.ClientCertificateRequired = true; c.ClientCertificateContext = SslStreamCertificateContext.Create(user, [middle], offline: true); });
    foreach (string label in version == SslProtocols.Tls12 ? ["listed", "listed again"] : (string[])["listed"])
        await Case(label, (c, s) => { s.ClientCertificateRequired = true; c.ClientCertificates = [rsa]; });
    await Case("not asked", (c, s) => c.ClientCertificates = [user]);
    await Case("none to show", (c, s) => { s.ClientCertificateRequired = true; c.AllowTlsResume = false; });
    await Case("no intermediate", (c, s) => { s.ClientCertificateRequired = true; c.ClientCertificates = [user]; c.AllowTlsResume = false; });
    await Case("selected", (c, s) =>
    {
        s.ClientCertificateRequired = true;
        s.ServerCertificateContext = SslStreamCertificateContext.Create(shop, [middle], true, SslCertificateTrust.CreateForX509Collection([root], sendTrustInHandshake: true));
        c.LocalCertificateSelectionCallback = (_, host, _, remote, issuers) =>
        {
            Console.WriteLine($"  for {host} {remote?.Subject} [{string.Join(", ", issuers)}]");
            return remote is null ? null : rsa;
        };
    });
    await Case("policy", (c, s) => c.CipherSuitesPolicy = s.CipherSuitesPolicy =
        new([TlsCipherSuite.TLS_CHACHA20_POLY1305_SHA256, TlsCipherSuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]));
    await Case("policies apart", (c, s) =>
    {
        c.CipherSuitesPolicy = new([TlsCipherSuite.TLS_AES_128_GCM_SHA256, TlsCipherSuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]);
        s.CipherSuitesPolicy = new([TlsCipherSuite.TLS_AES_256_GCM_SHA384, TlsCipherSuite.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384]);
    }, showsServer: false);
}
// In TLS 1.2, an end that has no policy keeps to .NET's own suites.
foreach (string name in (string[])["AES_128_GCM_SHA256", "AES_128_CBC_SHA256", "AES_128_CBC_SHA", "AES_256_CBC_SHA", "CHACHA20_POLY1305_SHA256"])
{
    var only = new CipherSuitesPolicy([Enum.Parse<TlsCipherSuite>("TLS_ECDHE_ECDSA_WITH_" + name)]);
    await Connect($"client with {name}", (c, s) => { c.EnabledSslProtocols = SslProtocols.Tls12; c.CipherSuitesPolicy = only; }, showsServer: false);
    await Connect($"server with {name}", (c, s) => { s.EnabledSslProtocols = SslProtocols.Tls12; s.CipherSuitesPolicy = only; }, showsServer: false);
}
using (X509Certificate2 twoLines = Issue("CN=\"one\ntwo\"", root))
    Console.WriteLine($"a name of two lines: {twoLines.GetNameInfo(X509NameType.SimpleName, false).Length}");
foreach (string host in (string[])["SHOP.test", "a.shop.test", "a.b.shop.test", "fa.part.test", "other.test", "Shop", "10.0.0.1", "10.0.0.2", "żółw.example", ""])
    await Connect($"[{host}]", (c, s) => { c.TargetHost = host; c.RemoteCertificateValidationCallback = (_, _, _, errors) => errors == SslPolicyErrors.None; });
await Connect("by name", (c, s) => { s.ServerCertificateContext = null; s.ServerCertificateSelectionCallback = (_, name) => name == "shop.test" ? rsa : null; });
await Connect("untrusted", (c, s) =>
{
    c.CertificateChainPolicy = null;
    c.RemoteCertificateValidationCallback = (_, _, chain, errors) =>
    {
        Console.WriteLine($"  {errors} {chain.ChainElements.Count} {chain.ChainPolicy.ExtraStore.Count} {chain.ChainStatus.Single().Status}");
        return true;
    };
});
await Connect("expired", (c, s) => c.CertificateChainPolicy.VerificationTime = DateTime.Now.AddDays(2));
await Connect("revocation unknown", (c, s) => c.CertificateChainPolicy.RevocationMode = X509RevocationMode.Online);
await Connect("versions apart", (c, s) => { c.EnabledSslProtocols = SslProtocols.Tls12; s.EnabledSslProtocols = SslProtocols.Tls13; });
await Connect("no PSS", (c, s) => { s.ServerCertificateContext = null; s.ServerCertificate = rsa; c.AllowRsaPssPadding = false; c.AllowTlsResume = false; }, showsServer: false);
await Connect("no PKCS #1", (c, s) => { s.ServerCertificateContext = null; s.ServerCertificate = rsa; c.AllowRsaPkcs1Padding = false; });
#pragma warning disable SYSLIB0039, SYSLIB0040
await Connect("TLS 1.0", (c, s) => c.EnabledSslProtocols = s.EnabledSslProtocols = SslProtocols.Tls, showsServer: false);
await Connect("no encryption", (c, s) => c.EncryptionPolicy = EncryptionPolicy.NoEncryption, showsServer: false);

foreach (byte[] garbage in (byte[][])[[], [.. "GET / HTTP/1.1\r\n\r\n"u8], [22, 3, 3, 0, 40, 1, 0, 0, 36, .. new byte[36]], [22, 3, 3, 0, 4, 2, 255, 255, 255], [21, 3, 3, 0, 2, 2, 40], [23, 3, 3, 0, 1, 0], [22, 3, 3, 0, 9, 1]])
    foreach (bool isServer in (bool[])[false, true])
    {
        (Duplex near, Duplex far) = Duplex.Pair();
        await far.WriteAsync(garbage);
        far.Output.Complete();
        using var tls = new SslStream(near);
        Console.Write(await Outcome(() => isServer ? tls.AuthenticateAsServerAsync(shop) : tls.AuthenticateAsClientAsync("shop.test")) + (isServer ? "\n" : " "));
    }
using (var stalled = new SslStream(Duplex.Pair().Near))
    Console.WriteLine("stalled: " + await Outcome(() => stalled.AuthenticateAsClientAsync(new Client { TargetHost = "shop.test" }, new CancellationTokenSource(20).Token)));

(Duplex left, Duplex right) = Duplex.Pair();
using SslStream one = new(left), other = new(right);
await Task.WhenAll(one.AuthenticateAsClientAsync(new Client { TargetHost = "shop.test", CertificateChainPolicy = Policy(), EnabledSslProtocols = SslProtocols.Tls12 }), other.AuthenticateAsServerAsync(new Server { ServerCertificateContext = context }));
Console.WriteLine($"bindings: {Binding(one, ChannelBindingKind.Unique) == Binding(other, ChannelBindingKind.Unique)} {Binding(one, ChannelBindingKind.Endpoint).Length}");
byte[] bulk = RandomNumberGenerator.GetBytes(300_000), received = new byte[bulk.Length];
await Task.WhenAll(Task.Run(() => one.Write(bulk)), other.ReadExactlyAsync(received).AsTask());
await left.WriteAsync((byte[])[23, 3, 3, 0, 40, .. new byte[40]]);
Console.WriteLine($"bulk: {received.SequenceEqual(bulk)}, forged record: {await Outcome(() => other.ReadAsync(received).AsTask())}");

async Task Connect(string label, Action<Client, Server> adjust, bool showsServer = true)
{
    Client clientOptions = new() { TargetHost = "shop.test", CertificateChainPolicy = Policy() };
    Server serverOptions = new() { ServerCertificateContext = context, CertificateChainPolicy = Policy() };
    adjust(clientOptions, serverOptions);
    (Duplex near, Duplex far) = Duplex.Pair();
    string[] ends = await Task.WhenAll(Talk(near, tls => tls.AuthenticateAsClientAsync(clientOptions)), Talk(far, tls => tls.AuthenticateAsServerAsync(serverOptions)));
    Console.WriteLine($"{label}: {ends[0]}" + (showsServer ? $" | {ends[1]}" : ""));
}

// Each end writes, shuts down, and reads to the end.
static async Task<string> Talk(Duplex stream, Func<SslStream, Task> authenticate)
{
    using var tls = new SslStream(stream);
    string outcome = await Outcome(() => authenticate(tls));
    if (outcome != "done") return outcome;
    await tls.WriteAsync("hello"u8.ToArray());
    await tls.ShutdownAsync();
    string heard = await new StreamReader(tls).ReadToEndAsync();
    return $"{tls.SslProtocol} {tls.NegotiatedCipherSuite} {tls.TargetHostName} [{tls.NegotiatedApplicationProtocol}] "
        + $"{tls.LocalCertificate?.Subject}/{tls.RemoteCertificate?.Subject} {tls.IsMutuallyAuthenticated} {heard}";
}

static async Task<string> Outcome(Func<Task> action)
{
    try { await action(); return "done"; }
    catch (OperationCanceledException) { return "cancelled"; }
    catch (Exception e) { return e.GetType().Name; }
}

static string Binding(SslStream tls, ChannelBindingKind kind)
{
    using ChannelBinding binding = tls.TransportContext.GetChannelBinding(kind);
    return System.Runtime.InteropServices.Marshal.PtrToStringAnsi(binding.DangerousGetHandle() + 32, 10) + binding.Size;
}

X509ChainPolicy Policy() => new() { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = X509RevocationMode.NoCheck, CustomTrustStore = { root } };

static X509Certificate2 Issue(string subject, X509Certificate2 issuer, params string[] hosts)
{
    var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
    var request = new CertificateRequest(subject, key, HashAlgorithmName.SHA256);
    var names = new SubjectAlternativeNameBuilder();
    foreach (string host in hosts)
        if (IPAddress.TryParse(host, out IPAddress address)) names.AddIpAddress(address); else names.AddDnsName(host);
    request.CertificateExtensions.Add(hosts.Length > 0 ? names.Build() : X509BasicConstraintsExtension.CreateForCertificateAuthority());
    return request.Create(issuer?.SubjectName ?? request.SubjectName, X509SignatureGenerator.CreateForECDsa(issuer?.GetECDsaPrivateKey() ?? key),
        DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1), [1]).CopyWithPrivateKey(key);
}

sealed class Duplex(PipeReader input, PipeWriter output) : Stream
{
    readonly Stream reading = input.AsStream(), writing = output.AsStream();

    public static (Duplex Near, Duplex Far) Pair()
    {
        Pipe there = new(), back = new();
        return (new(back.Reader, there.Writer), new(there.Reader, back.Writer));
    }

    public PipeWriter Output => output;
    public override bool CanRead => true;
    public override bool CanWrite => true;
    public override bool CanSeek => false;
    public override long Length => throw new NotSupportedException();
    public override long Position { get => Length; set => Seek(value, 0); }
    public override long Seek(long offset, SeekOrigin origin) => Length;
    public override void SetLength(long value) => Seek(value, 0);
    public override void Flush() { }
    public override int Read(byte[] buffer, int offset, int count) => reading.Read(buffer, offset, count);
    public override void Write(byte[] buffer, int offset, int count) => writing.Write(buffer, offset, count);
    public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken token = default) => reading.ReadAsync(buffer, token);
    public override ValueTask WriteAsync(ReadOnlyMemory<byte> buffer, CancellationToken token = default) => writing.WriteAsync(buffer, token);
    protected override void Dispose(bool disposing) => output.Complete();
}
