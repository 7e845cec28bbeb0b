// The status of each element in chains that are wrong in every way, and the stores that roots come from.
using System;
using System.Formats.Asn1;
using System.Linq;
using System.Net;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

Environment.SetEnvironmentVariable("HOME", Environment.CurrentDirectory);
DateTimeOffset start = new(2020, 1, 1, 0, 0, 0, TimeSpan.Zero);
X509Extension ca = X509BasicConstraintsExtension.CreateForCertificateAuthority();
byte serial = 0;
X509Certificate2 root = Issue("CN=Root", null, 90, ca), middle = Issue("CN=Middle", root, 80, ca), leaf = Issue("CN=Leaf", middle, 70);

Check("good", leaf, [root], [middle]);
Check("intermediate as trusted", leaf, [middle], []);
Check("both trusted", leaf, [root, middle], []);
Check("no root", leaf, [], [middle]);
Check("no intermediate", leaf, [root], []);
Check("untrusted root", leaf, [], [root, middle]);
Check("allowed to be unknown", leaf, [], [root, middle], p => p.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority);
Check("root alone", root, [root], []);
Check("stranger alone", root, [], []);
Check("root's namesake", leaf, [Issue("CN=Root", null, 90, ca)], [middle]);
Check("self-signed namesake", Issue("CN=Root", null, 90, ca), [root], []);
Check("early", leaf, [root], [middle], p => p.VerificationTime = new DateTime(2019, 12, 31, 23, 59, 59, DateTimeKind.Utc));
Check("first second", leaf, [root], [middle], p => p.VerificationTime = start.UtcDateTime);
Check("last second", leaf, [root], [middle], p => p.VerificationTime = start.AddYears(70).UtcDateTime);
Check("late", leaf, [root], [middle], p => p.VerificationTime = new DateTime(2105, 1, 1));
Check("late, no root", leaf, [], [middle], p => p.VerificationTime = new DateTime(2105, 1, 1));
Check("late, ignored", leaf, [root], [middle], p => { p.VerificationTime = new DateTime(2200, 1, 1); p.VerificationFlags = X509VerificationFlags.IgnoreNotTimeValid; });
Check("forged leaf", Forged(leaf), [root], [middle]);
Check("forged middle", leaf, [root], [Forged(middle)]);
Check("forged root", leaf, [Forged(root)], [middle]);
Check("forged stranger", Forged(root), [], []);
Check("renewed middle", leaf, [root], [Issue("CN=Middle", root, 1, ca), middle]);
Check("name in other case", Issue("CN=Leaf", Renamed(middle, "CN=\" MIDDLE \""), 70), [root], [middle]);
X509Certificate2 first = Issue("CN=First", Issue("CN=Second", null, 9, ca), 9, ca);
Check("circle", Issue("CN=Leaf", first, 9), [], [first, Issue("CN=Second", first, 9, ca)]);

X509Certificate2 keyed = Issue("CN=Middle", root, 80, ca, new X509SubjectKeyIdentifierExtension("01", false));
X509Certificate2 rekeyed = Issue("CN=Middle", root, 80, ca, new X509SubjectKeyIdentifierExtension("02", false));
Check("by key", Issue("CN=Leaf", rekeyed, 70, X509AuthorityKeyIdentifierExtension.CreateFromCertificate(rekeyed, true, false)), [root], [keyed, rekeyed]);
Check("by serial", Issue("CN=Leaf", rekeyed, 70, X509AuthorityKeyIdentifierExtension.CreateFromCertificate(rekeyed, false, true)), [root], [middle, rekeyed]);

Under("no constraints", [], []);
Under("end entity", [X509BasicConstraintsExtension.CreateForEndEntity()], []);
Under("may not sign", [ca, new X509KeyUsageExtension(X509KeyUsageFlags.DigitalSignature, true)], []);
Under("unknown critical", [ca, new X509Extension("1.2.3.4", [5, 0], true)], [new X509Extension("1.2.3.4", [5, 0], true)]);
Under("broken middle", [new X509Extension("2.5.29.19", [1], true)], []);
Under("broken leaf", [ca], [new X509Extension("2.5.29.17", [1], false)]);
X509Certificate2 bare = Issue("CN=Bare", null, 90), narrow = Issue("CN=Narrow", null, 90, X509BasicConstraintsExtension.CreateForCertificateAuthority(0));
Check("bare root", Issue("CN=Leaf", bare, 70), [bare], []);
Check("bare alone", bare, [bare], []);
Check("short path", Issue("CN=Leaf", narrow, 70), [narrow], []);
X509Certificate2 tooDeep = Issue("CN=Middle", narrow, 80, ca);
Check("long path", Issue("CN=Leaf", tooDeep, 70), [narrow], [tooDeep]);

Oid server = new("1.3.6.1.5.5.7.3.1"), client = new("1.3.6.1.5.5.7.3.2");
Under("right use", [ca], [new X509EnhancedKeyUsageExtension([server], true)], p => p.ApplicationPolicy.Add(server));
Under("wrong use", [ca, new X509EnhancedKeyUsageExtension([client], false)], [], p => p.ApplicationPolicy.Add(server));
Under("no policy", [ca], [], p => p.CertificatePolicy.Add(new Oid("1.2.3")));

Under("host within", [ca, Limit(0, 2, "shop.test"u8)], [Names(n => n.AddDnsName("WWW.shop.test"))]);
Under("host beside", [ca, Limit(0, 2, "shop.test"u8)], [Names(n => n.AddDnsName("workshop.test"))]);
Under("host above", [ca, Limit(0, 2, ".shop.test"u8)], [Names(n => n.AddDnsName("shop.test"))]);
Under("host excluded", [ca, Limit(1, 2, "shop.test"u8)], [Names(n => n.AddDnsName("a.shop.test"))]);
Under("common name beside", [ca, Limit(0, 2, "shop.test"u8)], [], subject: "CN=bank.test");
Under("wildcard common name within", [ca, Limit(0, 2, "shop.test"u8)], [], subject: "CN=*.shop.test");
Under("address within", [ca, Limit(0, 7, [10, 0, 0, 0, 255, 0, 0, 0])], [Names(n => n.AddIpAddress(IPAddress.Parse("10.1.2.3")))]);
Under("address beside", [ca, Limit(0, 7, [10, 0, 0, 0, 255, 0, 0, 0])], [Names(n => n.AddIpAddress(IPAddress.IPv6Loopback))]);
Under("mail within", [ca, Limit(0, 1, "shop.test"u8)], [Names(n => n.AddEmailAddress("a@shop.test"))]);
Under("mail beside", [ca, Limit(0, 1, "shop.test"u8)], [], subject: "CN=Leaf, E=a@b.shop.test");
Under("URI excluded", [ca, Limit(1, 6, ".shop.test"u8)], [Names(n => n.AddUri(new Uri("spiffe://a.shop.test/till")))]);
Under("URI with no host", [ca, Limit(0, 6, "shop.test"u8)], [Names(n => n.AddUri(new Uri("urn:shop")))]);
foreach (string uri in (string[])["https://user@shop.test/", "https://shop.test/a:b", "https://shop.test?query", "https://shop.test:1/%zz"])
    Under(uri, [ca, Limit(0, 6, "shop.test"u8)], [new X509Extension("2.5.29.17", [0x30, (byte)(uri.Length + 2), 0x86, (byte)uri.Length, .. uri.Select(c => (byte)c)], false)]);
Under("directory within", [ca, Limit(0, 4, new X500DistinguishedName("O=shop").RawData)], [], subject: "CN=Leaf, O=Shop");
Under("directory beside", [ca, Limit(0, 4, new X500DistinguishedName("O=Shop").RawData)], [], subject: "CN=Leaf, O=Shops");

using RSA rsa = RSA.Create(1024);
foreach ((HashAlgorithmName hash, RSASignaturePadding padding) in new[] { (HashAlgorithmName.SHA384, RSASignaturePadding.Pss), (HashAlgorithmName.SHA3_256, RSASignaturePadding.Pkcs1) })
{
    var request = new CertificateRequest("CN=RSA", rsa, hash, padding) { CertificateExtensions = { ca } };
    X509Certificate2 signer = request.CreateSelfSigned(start, start.AddYears(90));
    X509Certificate2 signed = new CertificateRequest("CN=Leaf", rsa, hash, padding).Create(signer, start, start.AddYears(70), [1]);
    Check($"{padding}", signed, [signer], []);
    Check($"{padding} forged", Forged(signed), [signer], []);
}

foreach (X509RevocationMode mode in (X509RevocationMode[])[X509RevocationMode.Online, X509RevocationMode.Offline])
    foreach (X509RevocationFlag flag in Enum.GetValues<X509RevocationFlag>())
        Check($"{mode} {flag}", leaf, [root], [middle], p => { p.RevocationMode = mode; p.RevocationFlag = flag; });
Check("revocation of a part", leaf, [], [middle], p => p.RevocationMode = X509RevocationMode.Online);
Check("revocation of a root", root, [root], [], p => p.RevocationMode = X509RevocationMode.Online);

Check("system", leaf, [], [middle], p => p.TrustMode = X509ChainTrustMode.System);
if (Environment.GetFolderPath(Environment.SpecialFolder.UserProfile) != Environment.CurrentDirectory) throw new Exception("the stores would be the user's own");
Store(StoreName.Root, s => s.Add(X509CertificateLoader.LoadCertificate(root.RawData)));
Store(StoreName.CertificateAuthority, s => s.Add(middle));
Check("user's stores", leaf, [], [], p => p.TrustMode = X509ChainTrustMode.System);
Store(StoreName.Root, s => s.Remove(root));
Check("root removed", leaf, [], [], p => p.TrustMode = X509ChainTrustMode.System);

void Store(StoreName name, Action<X509Store> change)
{
    using var store = new X509Store(name, StoreLocation.CurrentUser, OpenFlags.ReadWrite);
    change(store);
    Console.WriteLine($"{name} has {store.Certificates.Count}");
}

X509Certificate2 Issue(string subject, X509Certificate2 issuer, int years, params X509Extension[] extensions)
{
    var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
    var request = new CertificateRequest(subject, key, HashAlgorithmName.SHA256);
    foreach (X509Extension extension in extensions) request.CertificateExtensions.Add(extension);
    var signer = X509SignatureGenerator.CreateForECDsa(issuer?.GetECDsaPrivateKey() ?? key);
    return request.Create(issuer?.SubjectName ?? request.SubjectName, signer, start, start.AddYears(years), [++serial]).CopyWithPrivateKey(key);
}

X509Certificate2 Renamed(X509Certificate2 c, string subject) => new CertificateRequest(subject, c.GetECDsaPrivateKey(), HashAlgorithmName.SHA256).CreateSelfSigned(start, start.AddYears(1));

void Under(string label, X509Extension[] ofIssuer, X509Extension[] ofLeaf, Action<X509ChainPolicy> adjust = null, string subject = "CN=Leaf")
{
    X509Certificate2 issuer = Issue("CN=Middle", root, 80, ofIssuer);
    Check(label, Issue(subject, issuer, 70, ofLeaf), [root], [issuer], adjust);
}

static X509Certificate2 Forged(X509Certificate2 c) => X509CertificateLoader.LoadCertificate([.. c.RawData[..^1], (byte)(c.RawData[^1] ^ 1)]);

static X509Extension Names(Action<SubjectAlternativeNameBuilder> add)
{
    var names = new SubjectAlternativeNameBuilder();
    add(names);
    return names.Build();
}

static X509Extension Limit(int list, int kind, ReadOnlySpan<byte> name)
{
    var writer = new AsnWriter(AsnEncodingRules.DER);
    using (writer.PushSequence())
    using (writer.PushSequence(new Asn1Tag(TagClass.ContextSpecific, list)))
    using (writer.PushSequence())
        writer.WriteEncodedValue([(byte)(kind == 4 ? 0xA4 : 0x80 + kind), (byte)name.Length, .. name]);
    return new X509Extension("2.5.29.30", writer.Encode(), true);
}

static void Check(string label, X509Certificate2 leaf, X509Certificate2[] trusted, X509Certificate2[] others, Action<X509ChainPolicy> adjust = null)
{
    using var chain = new X509Chain { ChainPolicy = { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = X509RevocationMode.NoCheck } };
    chain.ChainPolicy.CustomTrustStore.AddRange(trusted);
    chain.ChainPolicy.ExtraStore.AddRange(others);
    adjust?.Invoke(chain.ChainPolicy);
    try
    {
        Console.WriteLine($"{label}: {chain.Build(leaf)} "
            + string.Concat(chain.ChainElements.Select(e => $"[{string.Join(" ", e.ChainElementStatus.Select(s => s.Status))}]"))
            + string.Concat(chain.ChainStatus.Select(s => $"; {s.StatusInformation}")));
    }
    catch (CryptographicException) { Console.WriteLine($"{label}: throws"); }
}
