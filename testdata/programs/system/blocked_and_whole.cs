// Disposing ends the calls that are blocked on a socket or pipe. A datagram goes whole, and a copy has its source's time.
using System;
using System.IO;
using System.IO.Pipes;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;

var listener = Unix(SocketType.Stream, "listener");
listener.Listen();
var client = Unix(SocketType.Stream, "client");
client.Connect(listener.LocalEndPoint);
using var served = listener.Accept();
Ends("receive", client, () => client.Receive(new byte[1]));
var sender = Unix(SocketType.Stream, "sender");
sender.Connect(listener.LocalEndPoint);
using var unread = listener.Accept();
Ends("send", sender, () => sender.Send(new byte[8 << 20]));
Ends("accept", listener, () => listener.Accept());

using var server = new NamedPipeServerStream(Path.GetFullPath("pipe"));
var pipe = new NamedPipeClientStream(Path.GetFullPath("pipe"));
pipe.Connect();
server.WaitForConnection();
Ends("pipe", pipe, () => pipe.ReadByte());

var pieces = Enumerable.Range(0, 1100).Select(i => new ArraySegment<byte>([(byte)i])).ToList();
using var udp = new Socket(SocketType.Dgram, ProtocolType.Udp);
udp.Bind(new IPEndPoint(IPAddress.Loopback, 0));
udp.Connect(udp.LocalEndPoint);
try { udp.Send(pieces); }
catch (SocketException e) { Console.WriteLine($"datagram: {e.SocketErrorCode}, {udp.Available} bytes arrived"); }
Console.WriteLine($"most pieces: {udp.Send(pieces[..1024])} {udp.Receive(new byte[2000])}");
using var tcp = new TcpListener(IPAddress.Loopback, 0);
tcp.Start();
using var stream = new TcpClient();
stream.Connect((IPEndPoint)tcp.LocalEndpoint);
Console.WriteLine($"stream: {stream.Client.Send(pieces)}");

foreach (int size in new[] { 0, 5, 300_000 })
foreach (var time in new[] { new DateTime(2020, 1, 2, 3, 4, 5).AddTicks(1234567), new DateTime(1960, 1, 1).AddTicks(9) })
{
    byte[] content = [.. Enumerable.Range(0, size).Select(i => (byte)(i % 251))];
    File.WriteAllBytes("from", content);
    File.SetLastWriteTimeUtc("from", time);
    File.Copy("from", "to", true);
    Console.WriteLine($"copy of {size}: {File.GetLastWriteTimeUtc("to"):o} {File.ReadAllBytes("to").SequenceEqual(content)}");
}
File.Copy("/proc/version", "version");
Console.WriteLine($"copy of a file with no length: {File.ReadAllText("version") == File.ReadAllText("/proc/version")}");

static Socket Unix(SocketType type, string path)
{
    var socket = new Socket(AddressFamily.Unix, type, ProtocolType.Unspecified);
    socket.Bind(new UnixDomainSocketEndPoint(path));
    return socket;
}

static void Ends(string label, IDisposable what, Action block)
{
    var blocked = new Thread(() =>
    {
        try { block(); }
        catch (Exception e) when (e is SocketException or IOException or ObjectDisposedException) { }
    });
    blocked.Start();
    blocked.Join(60);
    what.Dispose();
    blocked.Join();
    Console.WriteLine($"{label}: ended");
}
