using System.IO.Compression;
using System.Net;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Runtime.InteropServices;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Text.Json;

class Client(WebApplication server, Certificates certificates)
{
    // SignalR's handshake and one call. A record separator ends each message.
    const string HubCall = """{"protocol":"json","version":1}""" + "\x1e"
        + """{"type":1,"invocationId":"1","target":"Say","arguments":["hi"]}""" + "\x1e";

    readonly Uri address = new(server.Urls.First());

    public async Task TryAll()
    {
        HttpClient http = Connect(Handler());
        await TryConnections();
        await Show("minimal API", http.GetAsync("/days/2?from=2024-02-28"));
        await Show("bad argument", http.GetAsync("/days/2?from=never"));
        await TryAuthentication();
        await TryCompression(http, "gzip", packed => new GZipStream(packed, CompressionMode.Decompress));
        await TryCompression(http, "br", packed => new BrotliStream(packed, CompressionMode.Decompress));
        await TryHub(http);
        await TryShutdown(http);
    }

    SocketsHttpHandler Handler(X509Certificate2 own = null) => new()
    {
        UseProxy = false,
        AllowAutoRedirect = false,
        SslOptions =
        {
            ClientCertificates = own == null ? null : [own],
            RemoteCertificateValidationCallback = (_, given, _, _) => given.Equals(certificates.Server),
        },
    };

    HttpClient Connect(SocketsHttpHandler handler) => new(handler) { BaseAddress = address, DefaultRequestVersion = HttpVersion.Version20 };

    static async Task Show(string what, Task<HttpResponseMessage> request)
    {
        using HttpResponseMessage response = await request;
        Console.WriteLine($"{what}: {(int)response.StatusCode} {await response.Content.ReadAsStringAsync()}".TrimEnd());
    }

    async Task TryConnections()
    {
        await Show("TLS", Connect(Handler()).GetAsync("/connection"));
        await Show("client certificate", Connect(Handler(certificates.Client)).GetAsync("/connection"));
        try { await Show("wrong certificate", Connect(Handler(certificates.Server)).GetAsync("/connection")); }
        catch (HttpRequestException) { Console.WriteLine("wrong certificate: refused"); }

        SocketsHttpHandler local = Handler();
        local.ConnectCallback = async (_, cancel) =>
        {
            var socket = new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified);
            await socket.ConnectAsync(new UnixDomainSocketEndPoint(Server.Socket), cancel);
            return new NetworkStream(socket, ownsSocket: true);
        };
        await Show("Unix socket", new HttpClient(local).GetAsync("http://localhost/connection"));
    }

    async Task TryAuthentication()
    {
        HttpClient browser = Connect(Handler()), program = Connect(Handler());
        await Show("not signed in", browser.GetAsync("/me"));
        await browser.GetAsync("/login/cookie");
        await Show("cookie", browser.GetAsync("/me"));
        string token = (await program.GetFromJsonAsync<JsonElement>("/login/bearer")).GetProperty("accessToken").GetString();
        program.DefaultRequestHeaders.Authorization = new("Bearer", token);
        await Show("bearer token", program.GetAsync("/me"));
        program.DefaultRequestHeaders.Authorization = new("Bearer", token[..^8] + "AAAAAAAA");
        await Show("altered token", program.GetAsync("/me"));
    }

    static async Task TryCompression(HttpClient http, string encoding, Func<Stream, Stream> unpack)
    {
        HttpResponseMessage response = await http.SendAsync(new(HttpMethod.Get, "/text") { Headers = { { "Accept-Encoding", encoding } } });
        string text = new StreamReader(unpack(await response.Content.ReadAsStreamAsync())).ReadToEnd();
        Console.WriteLine($"{response.Content.Headers.ContentEncoding}: {text.Length}");
    }

    async Task TryHub(HttpClient http)
    {
        async Task<string> Negotiate()
        {
            HttpResponseMessage response = await http.PostAsync("/chat/negotiate?negotiateVersion=1", null);
            return $"/chat?id={(await response.Content.ReadFromJsonAsync<JsonElement>()).GetProperty("connectionToken")}";
        }

        using var socket = new ClientWebSocket();
        await socket.ConnectAsync(new Uri($"wss://{address.Authority}{await Negotiate()}"), new HttpMessageInvoker(Handler()), default);
        await socket.SendAsync(Encoding.UTF8.GetBytes(HubCall), WebSocketMessageType.Text, true, default);
        byte[] buffer = new byte[4096];
        await ShowHub("WebSockets", async () => Encoding.UTF8.GetString(buffer, 0, (await socket.ReceiveAsync(buffer, default)).Count));

        string path = await Negotiate();
        var request = new HttpRequestMessage(HttpMethod.Get, path) { Headers = { { "Accept", "text/event-stream" } } };
        using HttpResponseMessage stream = await http.SendAsync(request, HttpCompletionOption.ResponseHeadersRead);
        var events = new StreamReader(await stream.Content.ReadAsStreamAsync());
        await http.PostAsync(path, new StringContent(HubCall));
        await ShowHub("server-sent events", async () => (await events.ReadLineAsync()).Replace("data: ", "").TrimStart(':'));

        path = await Negotiate();
        await http.GetAsync(path);
        await http.PostAsync(path, new StringContent(HubCall));
        await ShowHub("long polling", () => http.GetStringAsync(path));
        await http.DeleteAsync(path);
    }

    static async Task ShowHub(string transport, Func<Task<string>> receive)
    {
        string received = "";
        while (!received.Contains("result"))
            received += await receive();
        IEnumerable<string> messages = received.Split('\x1e').Where(message => message.Contains("Heard") || message.Contains("result"));
        Console.WriteLine($"{transport}: {string.Join(' ', messages)}");
    }

    async Task TryShutdown(HttpClient http)
    {
        const int Terminate = 15;
        HttpResponseMessage underway = await http.GetAsync("/until-stopping", HttpCompletionOption.ResponseHeadersRead);
        kill(Environment.ProcessId, Terminate);
        await Task.WhenAll(server.WaitForShutdownAsync(), Show("request during SIGTERM", Task.FromResult(underway)));
        Console.WriteLine($"the socket's file is left: {File.Exists(Server.Socket)}");
    }

    [DllImport("libc")]
    static extern int kill(int process, int signal);
}
