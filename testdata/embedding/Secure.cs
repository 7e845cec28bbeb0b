// What a guest can do with roots, handshakes and options that cannot be honoured.
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Pipelines;
using System.Net.Http;
using System.Net.Security;
using System.Reflection;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;

public static class Secure
{
    static readonly X509Certificate2 Identity = new CertificateRequest("CN=shop.test", ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256)
        .CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
    static readonly List<Task> Stalled = [];

    public static string Pem() => Identity.ExportCertificatePem();

    public static int Roots() => new X509Store(StoreName.Root, StoreLocation.LocalMachine, OpenFlags.ReadOnly).Certificates.Count;

    public static bool Trusts(string pem) => new X509Chain { ChainPolicy = { RevocationMode = X509RevocationMode.NoCheck } }.Build(X509Certificate2.CreateFromPem(pem));

    public static string Load(string path) => X509CertificateLoader.LoadCertificateFromFile(path).Subject;

    public static Task<string> Get(string url) => new HttpClient().GetStringAsync(url);

    public static long Objects() => (long)typeof(RSA).Assembly.GetType("Interop+Crypto")
        .GetMethod("GetOpenSslAllocationCount", BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null);

    public static void Stall(int count)
    {
        for (int i = 0; i < count; i++) Stalled.Add(new SslStream(Pair().Near).AuthenticateAsClientAsync("shop.test"));
    }

    // Makes connections that succeed, that are refused and that are given up.
    public static async Task Connect(int count)
    {
        for (int i = 0; i < count; i++)
        {
            await Talk(new() { ApplicationProtocols = [new("a")], ClientCertificates = [Identity] }, new() { ApplicationProtocols = [new("a")], ClientCertificateRequired = true });
            try { await Talk(new() { ApplicationProtocols = [new("a")] }, new() { ApplicationProtocols = [new("b")] }); }
            catch (AuthenticationException) { }
            using var abandoned = new SslStream(Pair().Near);
            _ = abandoned.AuthenticateAsClientAsync("shop.test");
        }
        Collect();
    }

    static void Collect()
    {
        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    public static string Refusal(string option)
    {
        try
        {
            (option switch
            {
                "unknown suite" => Talk(new() { CipherSuitesPolicy = new([TlsCipherSuite.TLS_DHE_RSA_WITH_AES_128_GCM_SHA256]) }, new()),
                "client's suite" => Talk(new() { CipherSuitesPolicy = new([TlsCipherSuite.TLS_CHACHA20_POLY1305_SHA256]) }, new()),
                "late certificate" => Talk(new(), new(), server => server.NegotiateClientCertificateAsync()),
                "curve" => Task.FromResult(ECDsa.Create(ECCurve.NamedCurves.brainpoolP256r1)),
                "huge key" => Task.FromResult(RSA.Create(new RSAParameters { Modulus = [1, .. new byte[2048]], Exponent = [3] })),
                _ => throw new ArgumentException(option),
            }).GetAwaiter().GetResult();
            return "accepted";
        }
        catch (Exception e) { return $"{e.GetType().Name}: {e.GetBaseException().Message}"; }
    }

    static async Task Talk(SslClientAuthenticationOptions ofClient, SslServerAuthenticationOptions ofServer, Func<SslStream, Task> then = null)
    {
        (Stream near, Stream far) = Pair();
        using SslStream client = new(near, false, (_, _, _, _) => true), server = new(far, false, (_, _, _, _) => true);
        (ofClient.TargetHost, ofServer.ServerCertificate) = ("shop.test", Identity);
        Task serving = server.AuthenticateAsServerAsync(ofServer);
        await client.AuthenticateAsClientAsync(ofClient);
        await serving;
        await (then?.Invoke(server) ?? server.WriteAsync(new byte[1]).AsTask());
        await client.ReadExactlyAsync(new byte[1]);
    }

    static (Stream Near, Stream Far) Pair()
    {
        Pipe there = new(), back = new();
        return (new Duplex(back.Reader.AsStream(), there.Writer.AsStream()), new Duplex(there.Reader.AsStream(), back.Writer.AsStream()));
    }

    sealed class Duplex(Stream input, Stream output) : MemoryStream
    {
        public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken token) => input.ReadAsync(buffer, token);
        public override ValueTask WriteAsync(ReadOnlyMemory<byte> buffer, CancellationToken token) => output.WriteAsync(buffer, token);
    }
}
