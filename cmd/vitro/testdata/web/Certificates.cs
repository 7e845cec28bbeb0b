using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

class Certificates
{
    public X509Certificate2 Server { get; } = Create("localhost");
    public X509Certificate2 Client { get; } = Create("ada");

    static X509Certificate2 Create(string name) =>
        new CertificateRequest($"CN={name}", RSA.Create(2048), HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1)
            .CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
}
