// Issuers, revocation lists and OCSP responses, fetched from a server of this program's own on the loopback interface.
using System;
using System.Collections.Concurrent;
using System.Formats.Asn1;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

Environment.SetEnvironmentVariable("HOME", Environment.CurrentDirectory);
if (Environment.GetFolderPath(Environment.SpecialFolder.UserProfile) != Environment.CurrentDirectory) throw new Exception("the caches would be the user's own");
HttpClient.DefaultProxy = new WebProxy();
var served = new ConcurrentDictionary<string, byte[]>();
var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
new Thread(Serve) { IsBackground = true }.Start();

DateTimeOffset now = DateTimeOffset.FromUnixTimeSeconds(DateTimeOffset.UtcNow.ToUnixTimeSeconds()), past = now.AddHours(-2), soon = now.AddHours(2);
X509Extension ca = X509BasicConstraintsExtension.CreateForCertificateAuthority();
byte count = 0;
X509Certificate2 root = Issue("CN=Root", null, ca), impostor = Issue("CN=Root", null, ca), middle = Issue("CN=Middle", root, ca);

served["middle"] = middle.RawData;
served["stranger"] = impostor.RawData;
foreach (string path in (string[])["missing", "stranger", "middle"])
    Check($"issuer from {path}", Issue("CN=Leaf", middle, new X509AuthorityInformationAccessExtension(null, [Url(path)])), X509RevocationMode.NoCheck);

WithList("listed as good", _ => List(root, soon));
WithList("listed as revoked", leaf => List(root, soon, leaf));
WithList("list in PEM", leaf => Encoding.ASCII.GetBytes(PemEncoding.WriteString("X509 CRL", List(root, soon, leaf))));
WithList("old list", _ => List(root, now.AddHours(-1)));
WithList("revoked in an old list", leaf => List(root, now.AddHours(-1), leaf));
WithList("forged list", _ => List(impostor, soon));
WithList("revoked in a forged list", leaf => List(impostor, soon, leaf));
WithList("another's list", _ => List(middle, soon));
WithList("no list", _ => [1, 2, 3]);

X509Certificate2 deputy = Issue("CN=Deputy", root, new X509EnhancedKeyUsageExtension([new Oid("1.3.6.1.5.5.7.3.9")], false));
const int Good = 0, Revoked = 1, Unknown = 2;
WithResponse("good", leaf => Response(leaf, Good, root, soon));
WithResponse("revoked", leaf => Response(leaf, Revoked, root, soon));
WithResponse("unknown", leaf => Response(leaf, Unknown, root, soon));
WithResponse("old response", leaf => Response(leaf, Good, root, now.AddHours(-1)));
WithResponse("about another", _ => Response(middle, Good, root, soon));
WithResponse("forged response", leaf => Response(leaf, Good, impostor, soon));
WithResponse("from a deputy", leaf => Response(leaf, Good, deputy, soon));
WithResponse("from the leaf itself", leaf => Response(leaf, Good, leaf, soon));

foreach (int status in (int[])[Good, Revoked])
{
    X509Certificate2 leaf = Issue("CN=shop.test", root, new X509AuthorityInformationAccessExtension([Url($"staple{status}")], null));
    served[$"staple{status}"] = Response(leaf, status, root, soon);
    var options = new SslServerAuthenticationOptions { ServerCertificateContext = SslStreamCertificateContext.Create(leaf, [root]), AllowTlsResume = false };
    // The server fetches its response in the background. The client is offline, so it knows only what is stapled.
    string outcome;
    for (int tries = 0; (outcome = await Stapled(options)).Contains("Unknown") && tries < 200; tries++) await Task.Delay(50);
    Console.WriteLine($"stapled: [{outcome}]");
}

async Task<string> Stapled(SslServerAuthenticationOptions options)
{
    using var door = new TcpListener(IPAddress.Loopback, 0);
    door.Start();
    using var socket = new TcpClient();
    socket.Connect((IPEndPoint)door.LocalEndpoint);
    using SslStream client = new(socket.GetStream()), server = new(door.AcceptTcpClient().GetStream());
    string statuses = null;
    await Task.WhenAll(server.AuthenticateAsServerAsync(options), client.AuthenticateAsClientAsync(new SslClientAuthenticationOptions
    {
        TargetHost = "shop.test",
        CertificateChainPolicy = Policy(X509RevocationMode.Offline),
        RemoteCertificateValidationCallback = (_, _, chain, _) => (statuses = Statuses(chain)) is not null,
    }));
    return statuses;
}

void WithList(string label, Func<X509Certificate2, byte[]> make) =>
    Fetch(label, path => CertificateRevocationListBuilder.BuildCrlDistributionPointExtension([Url(path)]), make);

void WithResponse(string label, Func<X509Certificate2, byte[]> make) => Fetch(label, path => new X509AuthorityInformationAccessExtension([Url(path)], null), make);

void Fetch(string label, Func<string, X509Extension> pointer, Func<X509Certificate2, byte[]> make)
{
    string path = $"status{count}";
    X509Certificate2 leaf = Issue($"CN={path}", root, pointer(path));
    served[path] = make(leaf);
    Check(label, leaf, X509RevocationMode.Offline, X509RevocationMode.Online, X509RevocationMode.Offline);
}

void Check(string label, X509Certificate2 leaf, params X509RevocationMode[] modes) => Console.WriteLine($"{label}: " + string.Join(", ", modes.Select(mode =>
{
    using var chain = new X509Chain { ChainPolicy = Policy(mode) };
    return $"{chain.Build(leaf)} [{Statuses(chain)}]";
})));

static string Statuses(X509Chain chain) => string.Join(" ", chain.ChainStatus.Select(s => s.Status));

X509ChainPolicy Policy(X509RevocationMode mode) => new() { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = mode, CustomTrustStore = { root } };

string Url(string path) => $"http://{listener.LocalEndpoint}/{path}";

void Serve()
{
    while (true)
    {
        using TcpClient client = listener.AcceptTcpClient();
        var reader = new StreamReader(client.GetStream());
        byte[] body = served.TryGetValue(reader.ReadLine().Split(' ', '/')[2], out byte[] found) ? found : [];
        while (reader.ReadLine() is { Length: > 0 }) { }
        client.GetStream().Write([.. Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {body.Length}\r\n\r\n"), .. body]);
    }
}

X509Certificate2 Issue(string subject, X509Certificate2 issuer, X509Extension extension)
{
    var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
    var request = new CertificateRequest(subject, key, HashAlgorithmName.SHA256) { CertificateExtensions = { extension } };
    return request.Create(issuer?.SubjectName ?? request.SubjectName, Signer(issuer?.GetECDsaPrivateKey() ?? key), past, soon, [++count]).CopyWithPrivateKey(key);
}

static X509SignatureGenerator Signer(ECDsa key) => X509SignatureGenerator.CreateForECDsa(key);

byte[] List(X509Certificate2 issuer, DateTimeOffset until, params X509Certificate2[] revoked)
{
    var list = new CertificateRevocationListBuilder();
    foreach (X509Certificate2 c in revoked) list.AddEntry(c, past, X509RevocationReason.Superseded);
    return list.Build(issuer.SubjectName, Signer(issuer.GetECDsaPrivateKey()), 1, until, HashAlgorithmName.SHA256, X509AuthorityKeyIdentifierExtension.CreateFromSubjectKeyIdentifier([1]), past);
}

byte[] Response(X509Certificate2 about, int status, X509Certificate2 signer, DateTimeOffset until)
{
    byte[] id = Der(0x30, Der(0x30, Oid("1.3.14.3.2.26"), [5, 0]), Der(4, SHA1.HashData(root.SubjectName.RawData)), Der(4, SHA1.HashData(root.GetPublicKey())), Der(2, about.SerialNumberBytes.ToArray()));
    byte[] answer = Der(0x30, id, status == Revoked ? Der(0xA1, Time(past)) : Der(0x80 + status), Time(past), Der(0xA0, Time(until)));
    byte[] data = Der(0x30, Der(0xA1, signer.SubjectName.RawData), Time(past), Der(0x30, answer));
    byte[] basic = Der(0x30, data, Der(0x30, Oid("1.2.840.10045.4.3.2")), Der(3, [0], Signer(signer.GetECDsaPrivateKey()).SignData(data, HashAlgorithmName.SHA256)),
        signer == root ? [] : Der(0xA0, Der(0x30, signer.RawData)));
    return Der(0x30, [10, 1, 0], Der(0xA0, Der(0x30, Oid("1.3.6.1.5.5.7.48.1.1"), Der(4, basic))));
}

static byte[] Time(DateTimeOffset time) => Der(24, Encoding.ASCII.GetBytes($"{time:yyyyMMddHHmmss}Z"));

#pragma warning disable SYSLIB0031
static byte[] Oid(string dotted) => CryptoConfig.EncodeOID(dotted);

static byte[] Der(int tag, params byte[][] parts)
{
    var writer = new AsnWriter(AsnEncodingRules.DER);
    writer.WriteOctetString(parts.SelectMany(part => part).ToArray());
    return [(byte)tag, .. writer.Encode()[1..]];
}
