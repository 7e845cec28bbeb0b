// What compression does at the edges of a stream: input that is cut short or goes on, headers, options, and reuse.
using System;
using System.Buffers;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Net.WebSockets;
using System.Text;
using System.Threading;

byte[] text = Encoding.ASCII.GetBytes(string.Join(",", Enumerable.Range(0, 900).Select(i => i * i % 97)));
byte[] noise = new byte[3000];
new Random(1).NextBytes(noise);

// One block with fixed codes, of "hello, hello, hello!", gives all that its first bytes determine.
byte[] hello = Convert.FromHexString("CB48CDC9C9D751C840A21401");
for (int length = 2; length <= hello.Length; length += 2)
    Console.WriteLine($"first {length} bytes: [{Encoding.ASCII.GetString(Expand(new DeflateStream(new MemoryStream(hello[..length]), CompressionMode.Decompress)))}]");

foreach (var level in Enum.GetValues<CompressionLevel>())
    Console.WriteLine($"{level}: {Convert.ToHexString(Pack(s => new GZipStream(s, level), text), 0, 10)} {Convert.ToHexString(Pack(s => new ZLibStream(s, level), text), 0, 2)}");

foreach (var strategy in Enum.GetValues<ZLibCompressionStrategy>())
    foreach (int level in new[] { 0, 1, 4, 9 })
    {
        var options = new ZLibCompressionOptions { CompressionLevel = level, CompressionStrategy = strategy };
        byte[] packed = Pack(s => new ZLibStream(s, options), text);
        bool isSame = Expand(new ZLibStream(new MemoryStream(packed), CompressionMode.Decompress)).SequenceEqual(text);
        string block = level == 0 || strategy == ZLibCompressionStrategy.Fixed ? $", block of type {packed[2] >> 1 & 3}" : "";
        Console.WriteLine($"{strategy} {level}: {Convert.ToHexString(packed, 0, 2)} {isSame}, smaller {packed.Length < text.Length}{block}");
    }

// A gzip header with every optional field, its own checksum included, and then some damage.
byte[] member = Convert.FromHexString("1F8B081E0000000000030200AABB6E006300DB784B040043BEB7E801000000");
for (int damaged = -1; damaged < member.Length; damaged += 3)
{
    byte[] bytes = [.. member.Select((b, i) => i == damaged ? (byte)(b ^ 1) : b), .. member];
    Try($"gzip damaged at {damaged}", () => Encoding.ASCII.GetString(Expand(new GZipStream(new MemoryStream(bytes), CompressionMode.Decompress))));
}
Try("a preset dictionary", () => Expand(new ZLibStream(new MemoryStream([0x78, 0xBB, 0, 0, 0, 1, 3, 0]), CompressionMode.Decompress)).Length);

// A Brotli decoder says where its stream ends, however much input and room it is offered.
byte[] brotli = Pack(s => new BrotliStream(s, CompressionLevel.Optimal), text);
foreach (int room in new[] { 7, text.Length, 10000 })
{
    using var decoder = new BrotliDecoder();
    ReadOnlySpan<byte> rest = [.. brotli, .. noise];
    OperationStatus status;
    int total = 0;
    do
    {
        status = decoder.Decompress(rest, new byte[room], out int read, out int written);
        rest = rest[read..];
        total += written;
    } while (status == OperationStatus.DestinationTooSmall);
    Console.WriteLine($"room for {room}: {status}, {total} bytes, {rest.Length} left");
}
foreach (int quality in new[] { 0, 1, 5, 11 })
{
    byte[] packed = new byte[BrotliEncoder.GetMaxCompressedLength(noise.Length)], back = new byte[noise.Length];
    bool fits = BrotliEncoder.TryCompress(noise, packed, out int length, quality, 10);
    Console.WriteLine($"noise at {quality}: {fits} {BrotliDecoder.TryDecompress(packed.AsSpan(0, length), back, out _) && back.SequenceEqual(noise)}");
}

// A stream that is left half read, or fails, leaves nothing behind for the next.
foreach (var open in new Func<Stream, CompressionMode, Stream>[] { (s, mode) => new GZipStream(s, mode), (s, mode) => new BrotliStream(s, mode) })
    for (int turn = 0; turn < 3; turn++)
    {
        byte[] data = turn == 1 ? noise : text, packed = Pack(s => open(s, CompressionMode.Compress), data);
        using (var half = open(new MemoryStream(packed), CompressionMode.Decompress)) half.ReadByte();
        Try("noise", () => Expand(open(new MemoryStream(noise), CompressionMode.Decompress)).Length);
        Console.WriteLine($"again: {Expand(open(new MemoryStream(packed), CompressionMode.Decompress)).SequenceEqual(data)}");
    }

// A WebSocket compresses within a small window, and sends empty messages.
var wire = new MemoryStream();
var deflate = new WebSocketDeflateOptions { ClientMaxWindowBits = 9, ServerMaxWindowBits = 9 };
byte[][] messages = [text, [], [], text, noise];
var sender = WebSocket.CreateFromStream(wire, new WebSocketCreationOptions { IsServer = true, DangerousDeflateOptions = deflate });
foreach (byte[] message in messages) await sender.SendAsync(message, WebSocketMessageType.Binary, true, CancellationToken.None);
var receiver = WebSocket.CreateFromStream(new MemoryStream(wire.ToArray()), new WebSocketCreationOptions { DangerousDeflateOptions = deflate });
foreach (byte[] message in messages)
{
    var buffer = new byte[8000];
    int length = 0;
    ValueWebSocketReceiveResult result;
    do length += (result = await receiver.ReceiveAsync(buffer.AsMemory(length), CancellationToken.None)).Count; while (!result.EndOfMessage);
    Console.WriteLine($"a message of {length}: {buffer[..length].SequenceEqual(message)}");
}

static byte[] Pack(Func<Stream, Stream> open, byte[] data)
{
    var packed = new MemoryStream();
    using (Stream stream = open(packed)) stream.Write(data);
    return packed.ToArray();
}

static byte[] Expand(Stream stream)
{
    var data = new MemoryStream();
    using (stream) stream.CopyTo(data);
    return data.ToArray();
}

static void Try(string name, Func<object> probe)
{
    try { Console.WriteLine($"{name}: {probe()}"); }
    catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}"); }
}
