// Writes to constant data through an address that was printed and parsed.
// finding: literal-write
unsafe
{
    fixed (byte* magic = "GIF89a"u8)
    {
        var again = (byte*)nuint.Parse(((nuint)magic).ToString());
        again[4] = (byte)(again[4] - 2); // <- here
    }
}
