// Reading, describing and storing certificates, and requests and revocation lists.
using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;

DateTimeOffset start = new(1999, 12, 31, 23, 0, 0, TimeSpan.Zero), end = new(2051, 1, 1, 0, 0, 0, TimeSpan.Zero);
using RSA rootKey = RSA.Create(1024);
using ECDsa key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
var request = new CertificateRequest("CN=Root, O=Żółw, C=PL", rootKey, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
request.CertificateExtensions.Add(X509BasicConstraintsExtension.CreateForCertificateAuthority(3));
request.CertificateExtensions.Add(new X509SubjectKeyIdentifierExtension("0A0B", false));
X509Certificate2 root = request.Create(request.SubjectName, X509SignatureGenerator.CreateForRSA(rootKey, RSASignaturePadding.Pss), start, end, [7]).CopyWithPrivateKey(rootKey);

var names = new SubjectAlternativeNameBuilder();
names.AddDnsName("*.shop.test");
names.AddDnsName("żółw.test");
names.AddEmailAddress("post@shop.test");
names.AddIpAddress(IPAddress.Loopback);
names.AddIpAddress(IPAddress.IPv6Loopback);
names.AddUri(new Uri("urn:shop:1"));
names.AddUserPrincipalName("clerk@shop.test");
request = new CertificateRequest("CN=\"Shop, Ltd\", OU=Sales, E=info@shop.test, DC=test", key, HashAlgorithmName.SHA384);
foreach (X509Extension extension in (X509Extension[])[names.Build(), X509BasicConstraintsExtension.CreateForEndEntity(),
    new X509KeyUsageExtension(X509KeyUsageFlags.DigitalSignature | X509KeyUsageFlags.KeyAgreement | X509KeyUsageFlags.DecipherOnly, true),
    new X509EnhancedKeyUsageExtension([new Oid("1.3.6.1.5.5.7.3.1"), new Oid("1.3.6.1.5.5.7.3.3"), new Oid("1.2.3")], false),
    X509AuthorityKeyIdentifierExtension.CreateFromCertificate(root, true, true),
    new X509Extension("2.25.329800735698586629295641978511506172918", [5, 0], false)])
    request.CertificateExtensions.Add(extension);
request = CertificateRequest.LoadSigningRequestPem(request.CreateSigningRequestPem(), HashAlgorithmName.SHA512, CertificateRequestLoadOptions.UnsafeLoadCertificateExtensions);
X509Certificate2 leaf = request.Create(root.SubjectName, X509SignatureGenerator.CreateForRSA(rootKey, RSASignaturePadding.Pkcs1), start, end, [0x80, 1]).CopyWithPrivateKey(key);

foreach (X509Certificate2 c in (X509Certificate2[])[root, leaf])
{
    Console.WriteLine($"v{c.Version} {c.Subject} / {c.Issuer} / {c.SerialNumber} {c.NotBefore:s} {c.NotAfter:s} {c.SignatureAlgorithm.FriendlyName} "
        + $"{c.PublicKey.Oid.FriendlyName} {c.GetKeyAlgorithmParametersString()} {c.GetPublicKey().Length} {c.Thumbprint == Convert.ToHexString(SHA1.HashData(c.RawData))}");
    Console.WriteLine(string.Join("|", Enum.GetValues<X509NameType>().SelectMany(type => new[] { c.GetNameInfo(type, false), c.GetNameInfo(type, true) })));
    Console.WriteLine($"{c.GetRSAPublicKey()?.KeySize} {c.GetECDsaPublicKey()?.KeySize} {c.GetECDiffieHellmanPrivateKey()?.KeySize} {c.ToString(true).Contains("[Private Key]")}");
    foreach (X509Extension e in c.Extensions)
        Console.WriteLine($"  {e.Oid.Value} {e.Oid.FriendlyName} {e.Critical} {e.GetType().Name}: {e.Format(false)}");
}
// These are in no certificate, so nothing is ever fetched.
foreach (X509Extension e in (X509Extension[])[new X509AuthorityInformationAccessExtension(["urn:status"], ["urn:issuer"]),
    CertificateRevocationListBuilder.BuildCrlDistributionPointExtension(["urn:first", "urn:second"]), X509AuthorityKeyIdentifierExtension.CreateFromSubjectKeyIdentifier([1, 2]),
    new("2.5.29.32", Convert.FromHexString("30233006060455" + "1D2000301906022A033013301106082B0601050507020116056120622063"), false),
    new("2.5.29.30", Convert.FromHexString("301AA00A30088206612E74657374A10C300A87080A000000FF000000"), false), new("2.5.29.17", [1, 2], false)])
    Console.WriteLine(e.Format(true));
byte[] moment = Utf8("20240305060708Z"), policy = Der(6, [0x2A, 3]), place = Der(0x86, Utf8("urn:place"));
byte[] directory = Der(0xA4, new X500DistinguishedName("CN=\"Café, a/b+c\", O=\"#1 \"\"x\"\"\", C=PL").RawData);
byte[] otherNames = [.. Der(0xA0, Der(6, [0x2B, 6, 1, 5, 5, 7, 8, 5]), Der(0xA0, Der(12, Utf8("a@b")))), .. Der(0xA0, policy, Der(0xA0, [5, 0]))];
byte[] stamp = [0, 67, 0, .. new byte[32], 0, 0, 1, 0x8E, 1, 2, 3, 4, 0, 0, 4, 3, 0, 20, .. SHA1.HashData([1])];
foreach ((string oid, byte[] value) in new (string, byte[])[] {
    ("2.5.29.15", [3, 1, 0]), ("2.5.29.16", Der(0x30, Der(0x80, moment), Der(0x81, moment))), ("2.5.29.17", Der(0x30)),
    ("2.5.29.17", Der(0x30, directory, otherNames)), ("2.5.29.20", Der(2, [1, .. new byte[16]])), ("2.5.29.21", [10, 1, 4]), ("2.5.29.23", policy),
    ("2.5.29.24", Der(0x18, moment)), ("2.5.29.27", [2, 1, 7]), ("2.5.29.29", Der(0x30, place)), ("2.5.29.33", Der(0x30, Der(0x30, policy, policy), Der(0x30, policy, policy))),
    ("2.5.29.31", Der(0x30, Der(0x30, Der(0xA0, Der(0xA0, place, directory, otherNames)), [0x81, 2, 5, 0x60], Der(0xA2, place)), Der(0x30, Der(0xA2, place)))),
    ("2.5.29.46", Der(0x30, Der(0x30, Der(0xA0, Der(0xA1, Der(0x30, [6, 3, 0x55, 4, 3], Der(12, Utf8("List")))))))),
    ("2.5.29.32", Der(0x30, Der(0x30, policy, Der(0x30, Notice(Der(0x30, Der(12, Utf8("Firm")), Der(0x30, [2, 1, 1, 2, 1, 2])), Der(12, Utf8("Read"))),
        Notice(Der(30, [0, 65])), Notice(), Notice(Der(0x30, Der(12, Utf8("Firm")), Der(0x30, [2, 1, 1]))))))),
    ("2.5.29.33", Der(0x30)), ("2.5.29.36", Der(0x30)), ("2.5.29.37", Der(0x30)), ("1.3.6.1.5.5.7.1.1", Der(0x30)), ("1.3.6.1.5.5.7.1.24", Der(0x30)),
    ("2.5.29.36", Der(0x30, [0x80, 1, 0, 0x81, 1, 2])), ("1.3.6.1.5.5.7.1.11", Der(0x30, Der(0x30, policy, place), Der(0x30, policy, place))),
    ("1.3.6.1.5.5.7.1.24", Der(0x30, [2, 1, 5, 2, 1, 9])), ("1.3.6.1.5.5.7.48.1.5", [5, 0]), ("1.3.6.1.4.1.11129.2.4.3", [5, 0]),
    ("1.3.6.1.4.1.11129.2.4.2", Der(4, [0, 73], stamp, [0, 2, 1, 2])), ("1.3.6.1.4.1.11129.2.4.5", Der(4, [0, 69], stamp[..^1])),
    ("2.16.840.1.113730.1.4", Der(0x16, Utf8("urn:list"))), ("2.16.840.1.113730.1.13", Der(0x16)), ("1.2.3", [5, 0]) })
    Console.WriteLine($"{oid}: [{new AsnEncodedData(oid, value).Format(false)}]");
foreach (string subject in (string[])["O=Only", "OU=Unit, O=Firm, L=Town", "L=Town, C=PL", "CN=First, CN=Second", ""])
    Console.WriteLine($"[{new CertificateRequest(subject, key, HashAlgorithmName.SHA256).CreateSelfSigned(start, end).GetNameInfo(X509NameType.SimpleName, false)}]");
Console.WriteLine(string.Join(" ", ((string[])["A.shop.test", "shop.test", "xn--w-uga1v8h.test", "127.0.0.1", "127.0.0.2"]).Select(host => leaf.MatchesHostname(host))));

X509Certificate2Collection both = [leaf, root];
string pem = leaf.ExportCertificatePem();
byte[] pkcs7 = both.Export(X509ContentType.Pkcs7);
Console.WriteLine($"PKCS #7: {pkcs7.Length - leaf.RawData.Length - root.RawData.Length} {Convert.ToHexString(pkcs7[23..45])[..36]}");
Console.WriteLine(Convert.ToHexString(new X509Certificate2Collection().Export(X509ContentType.Pkcs7)));
(string Label, byte[] Content)[] files = [("DER", leaf.RawData), ("DER and more", [.. leaf.RawData, 1, 2]), ("PEM", Utf8(pem)), ("marked PEM", Utf8("\uFEFF" + pem.ReplaceLineEndings("\r\n"))),
    ("PEM in text", Utf8($"Sklep żółwia\n{key.ExportECPrivateKeyPem()}\n{pem}\n{root.ExportCertificatePem()}\n")), ("PKCS #7", pkcs7), ("PKCS #7 PEM", Utf8(both.ExportPkcs7Pem())),
    ("streamed PKCS #7", [0x30, 0x80, .. pkcs7[4..15], 0xA0, 0x80, 0x30, 0x80, .. pkcs7[23..], 0, 0, 0, 0, 0, 0]), ("PFX", both.Export(X509ContentType.Pfx)),
    ("cut DER", leaf.RawData[..^1]), ("cut PEM", Utf8(pem[..^40])), ("key", key.ExportSubjectPublicKeyInfo()), ("text", Utf8("hello"))];
foreach ((string label, byte[] content) in files)
{
    File.WriteAllBytes("file", content);
    Console.WriteLine($"{label}: {Outcome(() => X509Certificate2.GetCertContentType(content))} {Outcome(() => X509Certificate2.GetCertContentType("file"))} "
        + $"{Outcome(() => X509CertificateLoader.LoadCertificate(content).Equals(leaf))} {Outcome(() => X509CertificateLoader.LoadCertificateFromFile("file").Equals(leaf))} "
#pragma warning disable SYSLIB0057
        + Outcome(() => { X509Certificate2Collection all = []; all.Import("file"); return all.Count; }));
}
Console.WriteLine($"no file: {Outcome(() => X509CertificateLoader.LoadCertificateFromFile("missing"))}");

foreach (Pkcs12ExportPbeParameters wrapping in Enum.GetValues<Pkcs12ExportPbeParameters>())
{
    byte[] pfx = both.ExportPkcs12(wrapping, "secret");
    Console.WriteLine($"{wrapping}: {string.Join(" ", X509CertificateLoader.LoadPkcs12Collection(pfx, "secret").Select(c => $"{c.SerialNumber} {c.HasPrivateKey}").Order())} "
        + Outcome(() => X509CertificateLoader.LoadPkcs12(pfx, "guess")));
}
Console.WriteLine($"another key: {Outcome(() => X509Certificate2.CreateFromPem(pem, ECDsa.Create(ECCurve.NamedCurves.nistP256).ExportECPrivateKeyPem()))}");
Console.WriteLine($"by handle: {new X509Certificate2(leaf.Handle).Equals(leaf)}, found: {both.Find(X509FindType.FindByApplicationPolicy, "1.2.3", false).Count} "
    + $"{both.Find(X509FindType.FindBySubjectKeyIdentifier, "0A0B", false).Count} {both.Find(X509FindType.FindBySubjectName, "shop", true).Count}");

var list = new CertificateRevocationListBuilder();
list.AddEntry(leaf, start, X509RevocationReason.KeyCompromise);
list = CertificateRevocationListBuilder.Load(list.Build(root, 41, end, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1, start), out var number);
Console.WriteLine($"list {number}: {list.RemoveEntry(leaf.SerialNumberBytes.Span)}");

static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text);

static byte[] Der(byte tag, params byte[][] parts)
{
    byte[] body = [.. parts.SelectMany(part => part)];
    return body.Length < 0x80 ? [tag, (byte)body.Length, .. body] : [tag, 0x81, (byte)body.Length, .. body];
}

static byte[] Notice(params byte[][] parts) => Der(0x30, Der(6, [0x2B, 6, 1, 5, 5, 7, 2, 2]), Der(0x30, parts));

static object Outcome(Func<object> action)
{
    try { return action(); }
    catch (Exception e) { return e.GetType().Name; }
}
