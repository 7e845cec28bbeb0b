using System.Net;
using System.Security.Claims;
using Microsoft.AspNetCore.Authorization;
using Microsoft.AspNetCore.DataProtection;
using Microsoft.AspNetCore.Server.Kestrel.Https;
using Microsoft.AspNetCore.SignalR;

static class Server
{
    public static readonly string Socket = Path.GetFullPath("server.sock");

    public static WebApplication Create(Certificates certificates)
    {
        var builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        builder.WebHost.ConfigureKestrel(kestrel =>
        {
            kestrel.Listen(IPAddress.Loopback, 0, listen => listen.UseHttps(certificates.Server, https =>
            {
                https.ClientCertificateMode = ClientCertificateMode.AllowCertificate;
                https.ClientCertificateValidation = (given, _, _) => given.Equals(certificates.Client);
            }));
            kestrel.ListenUnixSocket(Socket);
        });
        builder.Services.AddAuthentication().AddCookie("cookie").AddBearerToken("bearer");
        builder.Services.AddAuthorization();
        builder.Services.AddDataProtection().PersistKeysToFileSystem(new DirectoryInfo("server-keys"));
        builder.Services.AddResponseCompression(compression => compression.EnableForHttps = true);
        builder.Services.AddSignalR();

        var app = builder.Build();
        app.UseResponseCompression();
        app.MapHub<Chat>("/chat");
        app.MapGet("/connection", (HttpContext c) => $"{c.Request.Protocol} {c.Connection.ClientCertificate?.Subject ?? "anonymous"}");
        app.MapGet("/days/{count:int}", (int count, DateOnly from) => new { Until = from.AddDays(count) });
        app.MapGet("/text", () => new string('x', 100_000));
        app.MapGet("/login/{scheme}", (string scheme) =>
            Results.SignIn(new ClaimsPrincipal(new ClaimsIdentity([new Claim(ClaimTypes.Name, "ada")], scheme)), null, scheme));
        app.MapGet("/me", [Authorize(AuthenticationSchemes = "cookie,bearer")] (ClaimsPrincipal user) => user.Identity.Name);
        app.MapGet("/until-stopping", async (HttpResponse response) =>
        {
            await response.Body.FlushAsync();
            await Task.Delay(-1, app.Lifetime.ApplicationStopping).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
            await response.WriteAsync("finished");
        });
        return app;
    }
}

public interface IListener
{
    Task Heard(string text);
}

public class Chat : Hub<IListener>
{
    public async Task<int> Say(string text)
    {
        await Clients.Caller.Heard(text);
        return text.Length;
    }
}
