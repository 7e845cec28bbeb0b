// A table-driven checksum, a block mixer, and the library's SHA-256.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Buffers.Binary;
using System.Numerics;
using System.Security.Cryptography;

byte[] data = new byte[1 << 16];
new Random(2).NextBytes(data);
uint[] table = Enumerable.Range(0, 256).Select(n => Enumerable.Range(0, 8).Aggregate((uint)n, (c, _) => c >> 1 ^ (c & 1) * 0xEDB88320)).ToArray();
uint[] state = [1, 2, 3, 4, 5, 6, 7, 8];
ulong sum = 0;
for (int round = 0; round < 800; round++)
{
    data[round] ^= (byte)sum;
    for (int at = 0; at < data.Length; at += 64) Mix(state, data.AsSpan(at, 64));
    sum += Checksum(data, table) + state[0] + SHA256.HashData(data)[0];
    for (int at = 0; at < 6400; at += 32) sum += SHA256.HashData(data.AsSpan(at, 32))[1];
}
Console.WriteLine(sum);

static uint Checksum(byte[] bytes, uint[] table)
{
    uint crc = ~0u;
    foreach (byte b in bytes) crc = table[(crc ^ b) & 0xFF] ^ crc >> 8;
    return ~crc;
}

static void Mix(uint[] state, ReadOnlySpan<byte> block)
{
    Span<uint> w = stackalloc uint[64];
    for (int i = 0; i < 16; i++) w[i] = BinaryPrimitives.ReadUInt32BigEndian(block[(4 * i)..]);
    for (int i = 16; i < 64; i++) w[i] = w[i - 16] + (w[i - 15] >> 7 | w[i - 15] << 25) + w[i - 7] + (BitOperations.RotateRight(w[i - 2], 17) ^ w[i - 2] >> 10);
    var (a, b, c, d, e, f, g, h) = (state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]);
    for (int i = 0; i < 64; i++)
    {
        uint t = h + ((e >> 6 | e << 26) ^ (e >> 11 | e << 21)) + (e & f ^ ~e & g) + w[i];
        (h, g, f, e, d, c, b, a) = (g, f, e, d + t, c, b, a, t + ((a >> 2 | a << 30) ^ (a >> 13 | a << 19)) + (a & b ^ a & c ^ b & c));
    }
    state[0] += a; state[1] += b; state[2] += c; state[3] += d; state[4] += e; state[5] += f; state[6] += g; state[7] += h;
}
