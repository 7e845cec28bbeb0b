// Reaches a stackalloc through an address that was printed and parsed.
// finding: hidden-pointer
// check: --pointer-safety=strict
unsafe
{
    int* cells = stackalloc int[4];
    *(int*)nuint.Parse(((nuint)cells).ToString()) = 1; // <- here
}
