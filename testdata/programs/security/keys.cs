// RSA, ECDSA, ECDH and DSA: every padding, every form of a key, and keys that are broken.
using System;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

byte[] message = "pay 10 to account 42"u8.ToArray();
HashAlgorithmName[] hashes = [HashAlgorithmName.MD5, HashAlgorithmName.SHA1, HashAlgorithmName.SHA256, HashAlgorithmName.SHA384,
    HashAlgorithmName.SHA512, HashAlgorithmName.SHA3_256, HashAlgorithmName.SHA3_384, HashAlgorithmName.SHA3_512];
PbeParameters[] wrappings = [new(PbeEncryptionAlgorithm.Aes128Cbc, HashAlgorithmName.SHA512, 10), new(PbeEncryptionAlgorithm.TripleDes3KeyPkcs12, HashAlgorithmName.SHA1, 10)];

using RSA rsa = RSA.Create(), reader = RSA.Create();
// Made for this test, and used for nothing else.
rsa.ImportFromPem("""
-----BEGIN RSA PRIVATE KEY-----
MIIEoQIBAAKCAQEAx/zPRgzc/GKpeA4k7ekAr7HqSq7S0dv/XIkvzeLxGMVMPdZB
LyNCKpKslxx9usrjzZO4cfGMKmPRPDXWQDAZ7rymPz0aI39/ZQeVY9aHeWioNgtf
7oZi/0jI6i3CH0BJT3WCKWTHZXT4ARiA5x8cus94u9RNib3chNiCEfWMz6NX1u20
ZvdZ+OjxrTi8N2I3t91KAo/bEQTmB9214WEVMLbl1mTyvAJ0XwgZa0bAt+Hh3uRc
Z4g/2LIRdslhL5VOYJy2TZeWwv/TDGD7DApD9V0ZwHzoywxE+Vt9Q5mA5OA3wZPW
4OGEK2XTQh9eR30WxrUgVrvT+BARKx5timCQjQIDAQABAoH/IDOSLyk8AD8rdk8R
Z+n2+bxzhrtnFnkYE6ifniDXF9Jxt65huFL9JqUpRYdQ5+XpKWFyALvBE/9qXfFV
Wxt77nO1Pk5n4asBijAk+4Kn3I6Bj2rMMrmxgoc4bv4CE2cjhG9HDNyA4zOWwMxO
57pbbKY8OQT+abuRph3YQkSgfU+hln959TYmL10fJ84riAIb76UMJwbkzH9+Kbpa
5JYOiuKZ3BvQ7T8LdfjkcBoivgTOFiCpsTvoVIbfSG5uouJ1WRzLlzL+BR3s+X9c
qu9LgDJFirpYJiXiuPjer18CggnVik5pNNjHudA1MIANpR2CeaXXY61VFjK6K9nt
KkCxAoGBAPnMtxvYTbebKAGqV3wVb3yuoMmRr6CS9Gh2NmJlKceKNEbhSA4xSRJw
HU6RuLZa5xHrlJEKzfoJjCDTRb96+XlpXZRI5X0O/1NoMzwzUJRYWjNjjNVR4ABm
ekyXtsHwmOvYmgoISfuL0iFN8DYelUbR7vWBwSZEq6DiDj1+rqFjAoGBAMzzk51P
SxgfzE2rRpVQkCivX7V509j+DNlM4hUOKps7uX4XA5Re/pfavfna9lfhpHSPQIzw
MgldlANXCdin/FKa/YX8n7THdXYNODTuBkYDA6jWmXHJRQZseUthbtbY2W//YFih
19AddcZEgrMGc/3oOZxqRjZskUNeLm/QRSFPAoGAQovh3/4gviAMaV0qzziaqbmP
xgMUqY9coxOS62WN2sWbpaJQYs+IauwJMqwpbBMNab27p2QceVbfyMLf2uH04f5K
2r0MveMn691fgNMezVY4OWZ010NnjFPAkvT7z/C7nGDosHGC3AtkoFC2BITjOaml
oiu9++bhXgu6xXEhLocCgYBhYHGIUn5ZbfJCDNiyZN65lemhbcrL1JkCPddFLb/s
lYnicMjQm/nW6KVOq0xUIO9kOhPvYshDTuTeWWJiQB5QmTdPi+HNoN8cQdesvlLY
vOHmPGAXggt7q9pNiHODPPDCl9GNCwhg5z5n/3Eh4jUGNGn6+Tt27EpwebUShx/x
XQKBgQDApzky0vY+08+WNTJzz/JO0u9PA0BaSRK17NuUE2m0XVv3Xr3SAQXbSHLl
yRbpvMJtOGScBwOYr1XNFErfeN+ajKJ9V23MntEtnDat82YPi2xkrvfN4YE7eR3F
2HwKYo4CGQ3gjKDdPvt+oD4e81A9VTZ6uSzD7QWncEJY/Oy20g==
-----END RSA PRIVATE KEY-----
""");
reader.ImportRSAPublicKey(rsa.ExportRSAPublicKey(), out _);
foreach (HashAlgorithmName hash in hashes)
{
    byte[] plain = rsa.SignData(message, hash, RSASignaturePadding.Pkcs1), salted = rsa.SignData(message, hash, RSASignaturePadding.Pss);
    Console.WriteLine($"{hash}: {Digest(plain)} {reader.VerifyData(message, plain, hash, RSASignaturePadding.Pkcs1)} "
        + $"{reader.VerifyData(message, salted, hash, RSASignaturePadding.Pss)} {reader.VerifyData(message, plain, hash, RSASignaturePadding.Pss)} "
        + rsa.Decrypt(reader.Encrypt(message, RSAEncryptionPadding.CreateOaep(hash)), RSAEncryptionPadding.CreateOaep(hash)).SequenceEqual(message));
}
Console.WriteLine(string.Join(" ", new[] { rsa.ExportRSAPrivateKeyPem(), rsa.ExportPkcs8PrivateKeyPem(), rsa.ExportRSAPublicKeyPem(),
    rsa.ExportSubjectPublicKeyInfoPem(), rsa.ToXmlString(true), rsa.ToXmlString(false) }.Select(text => Digest(Encoding.UTF8.GetBytes(text)))));
Try("PKCS #1 text", () => rsa.Decrypt(reader.Encrypt(message, RSAEncryptionPadding.Pkcs1), RSAEncryptionPadding.Pkcs1).SequenceEqual(message));
Try("empty text", () => rsa.Decrypt(reader.Encrypt([], RSAEncryptionPadding.OaepSHA1), RSAEncryptionPadding.OaepSHA1).Length);
Try("long text", () => reader.Encrypt(new byte[246], RSAEncryptionPadding.Pkcs1));
Try("text above the modulus", () => rsa.Decrypt(Enumerable.Repeat((byte)255, 256).ToArray(), RSAEncryptionPadding.OaepSHA1));
Try("other padding", () => rsa.Decrypt(reader.Encrypt(message, RSAEncryptionPadding.OaepSHA1), RSAEncryptionPadding.OaepSHA256));
Try("public decrypts", () => reader.Decrypt(new byte[256], RSAEncryptionPadding.OaepSHA1));
Try("public exports", () => reader.ExportParameters(true));
Try("short hash signed", () => rsa.SignHash(new byte[31], HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1));
Try("short hash salted", () => rsa.SignHash(new byte[31], HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
Try("short hash verified", () => rsa.VerifyHash(new byte[31], new byte[256], HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1));
Try("no signature", () => rsa.VerifyData(message, new byte[0], HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
Try("no room", () => rsa.TrySignData(message, new byte[255], HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1, out _));
Try("XML", () => { using RSA copy = RSA.Create(); copy.FromXmlString(rsa.ToXmlString(true)); return Digest(copy.ExportRSAPrivateKey()); });
Try("CSP", () =>
{
    using RSACryptoServiceProvider first = new(), second = new();
    first.ImportParameters(rsa.ExportParameters(true));
    second.ImportCspBlob(first.ExportCspBlob(true));
    return $"{second.PublicOnly} {Digest(second.SignData(message, "SHA256"))}";
});
Try("wrong factor", () => { RSAParameters p = rsa.ExportParameters(true); p.P[5] ^= 1; return RSA.Create(p).KeySize; });
Try("zero modulus", () => RSA.Create(new RSAParameters { Modulus = new byte[256], Exponent = [1, 0, 1] }).KeySize);
foreach (byte exponent in new byte[] { 1, 2, 3 })
    Try($"exponent {exponent}", () => RSA.Create(new RSAParameters { Modulus = rsa.ExportParameters(false).Modulus, Exponent = [exponent] }).KeySize);
Try("cut short", () => { reader.ImportPkcs8PrivateKey(rsa.ExportPkcs8PrivateKey()[..^9], out _); return "read"; });
Try("handle", () => { using var handle = new RSAOpenSsl(rsa.ExportParameters(true)).DuplicateKeyHandle(); return new RSAOpenSsl(handle).KeySize; });
foreach (int bits in (int[])[512, 1032])
    Try($"{bits} bits", () => { using RSA made = RSA.Create(bits); return made.SignData(message, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1).Length; });
Forms(rsa, RSA.Create);

foreach (ECCurve curve in (ECCurve[])[ECCurve.NamedCurves.nistP256, ECCurve.CreateFromFriendlyName("secp384r1"), ECCurve.CreateFromValue("1.3.132.0.35")])
{
    int size = (ECDsa.Create(curve).KeySize + 7) / 8;
    using ECDsa signer = ECDsa.Create(new ECParameters { Curve = curve, D = Secret(size, 1) });
    ECParameters named = signer.ExportParameters(true), spelled = signer.ExportExplicitParameters(true);
    using ECDsa twin = ECDsa.Create(spelled), verifier = ECDsa.Create(signer.ExportParameters(false));
    Console.WriteLine($"{named.Curve.Oid.FriendlyName} {named.Curve.Oid.Value} {Digest(signer.ExportECPrivateKey())} {Digest(signer.ExportPkcs8PrivateKey())} "
        + $"{Digest(signer.ExportSubjectPublicKeyInfo())} {twin.ExportParameters(false).Curve.IsPrime} {Digest(twin.ExportPkcs8PrivateKey())}");
    Try("hashes", () => hashes.All(hash => verifier.VerifyData(message, twin.SignData(message, hash), hash)));
    Try("zeros", () => verifier.VerifyData(message, new byte[2 * size], HashAlgorithmName.SHA256));
    Try("not DER", () => verifier.VerifyData(message, message, HashAlgorithmName.SHA256, DSASignatureFormat.Rfc3279DerSequence));
    Try("public signs", () => verifier.SignData(message, HashAlgorithmName.SHA256));
    Try("public exports", () => verifier.ExportParameters(true));
    Try("public spells", () => verifier.ExportExplicitParameters(true));
    Try("off the curve", () => ECDsa.Create(named with { D = null, Q = named.Q with { Y = named.Q.X } }).KeySize);
    Try("other secret", () => ECDsa.Create(named with { D = Secret(size, 2) }).KeySize);
    Try("zero secret", () => ECDsa.Create(new ECParameters { Curve = curve, D = new byte[size] }).KeySize);
    Try("made on numbers", () => ECDsa.Create(spelled.Curve).KeySize);
    Forms(signer, ECDsa.Create);

    using ECDiffieHellman one = ECDiffieHellman.Create(named), other = ECDiffieHellman.Create(new ECParameters { Curve = curve, D = Secret(size, 2) });
    Console.WriteLine(string.Join(" ", new[] { one.DeriveRawSecretAgreement(other.PublicKey), other.DeriveKeyMaterial(one.PublicKey),
        one.DeriveKeyFromHmac(other.PublicKey, HashAlgorithmName.SHA384, null, message, null), one.DeriveKeyTls(other.PublicKey, message, new byte[64]),
        ECDiffieHellman.Create(spelled).DeriveRawSecretAgreement(other.PublicKey), other.PublicKey.ExportSubjectPublicKeyInfo() }.Select(Digest)));
    Try("public agrees", () => ECDiffieHellman.Create(one.ExportParameters(false)).DeriveKeyMaterial(other.PublicKey));
    Try("as RSA", () => { reader.ImportSubjectPublicKeyInfo(signer.ExportSubjectPublicKeyInfo(), out _); return "read"; });
}
Try("defaults", () => $"{ECDsa.Create().ExportParameters(false).Curve.Oid.FriendlyName} {ECDiffieHellman.Create().PublicKey.ExportParameters().Q.X.Length}");
Try("two curves", () => ECDiffieHellman.Create(ECCurve.NamedCurves.nistP256).DeriveKeyMaterial(ECDiffieHellman.Create().PublicKey));
Try("no such curve", () => ECDsa.Create(ECCurve.CreateFromValue("1.2.3.4")));

using DSA dsa = DSA.Create(1024);
Try("DSA", () => $"{dsa.KeySize} " + hashes[1..5].All(hash => DSA.Create(dsa.ExportParameters(false)).VerifyData(message, dsa.SignData(message, hash), hash)));
Try("DSA altered", () => dsa.VerifyData(message[1..], dsa.SignData(message, HashAlgorithmName.SHA1), HashAlgorithmName.SHA1));
Forms(dsa, DSA.Create);

using RC2 rc2 = RC2.Create();
foreach (int size in (int[])[5, 16])
{
    rc2.Key = Secret(size, 3);
    byte[] sealedText = rc2.EncryptCbc(message, new byte[8]);
    Console.WriteLine($"RC2 {Digest(sealedText)} {Digest(rc2.EncryptEcb(message, PaddingMode.Zeros))} {rc2.DecryptCbc(sealedText, new byte[8]).SequenceEqual(message)}");
}
foreach (string oid in (string[])["2.5.29.17", "1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.48.1", "1.3.101.112", "1.2.643.100.1", "2.23.42.0.0", "1.3", "1.2.3.4", "nonsense"])
    Console.WriteLine($"{oid}: {new Oid(oid).FriendlyName}");
Console.WriteLine($"{new Oid("TLS Web Client Authentication").Value} {new Oid("keyUsage").Value} {new Oid("SM2-SM3").Value} [{new Oid("RC2-ECB").Value}]");

void Forms(AsymmetricAlgorithm key, Func<AsymmetricAlgorithm> create)
{
    foreach (PbeParameters wrapping in wrappings)
    {
        using AsymmetricAlgorithm copy = create();
        copy.ImportFromEncryptedPem(key.ExportEncryptedPkcs8PrivateKeyPem("żółw", wrapping).ReplaceLineEndings("\r\n"), "żółw");
        Try($"{wrapping.EncryptionAlgorithm}", () => copy.ExportPkcs8PrivateKey().SequenceEqual(key.ExportPkcs8PrivateKey()));
    }
}

static byte[] Secret(int size, int step) => Enumerable.Range(0, size).Select(i => (byte)(i * step)).ToArray();

static string Digest(byte[] data) => Convert.ToHexString(SHA256.HashData(data))[..10];

static void Try(string label, Func<object> action)
{
    try { Console.WriteLine($"{label}: {action()}"); }
    catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}"); }
}
