// Writes to a literal through an address that was scrambled.
// finding: literal-write
unsafe
{
    fixed (char* text = "constant")
        *(char*)Cookie.Flip(Cookie.Flip((nuint)text)) = 'x'; // <- here
}

static class Cookie
{
    static nuint key = 0x1234;

    public static nuint Flip(nuint address) => address ^ key;
}
