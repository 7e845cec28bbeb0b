// A string is a pointer to its type, a length,
// its characters and a zero. The offsets show
// in the machine code.
static unsafe class Program
{
    static char Last(string text) => text[text.Length - 1];

    static void Main()
    {
        string text = "vitro";
        fixed (char* first = text)
        {
            Console.WriteLine($"length, 4 bytes before the first character: {((int*)first)[-1]}");
            Console.WriteLine($"last: {Last(text)}, and after it: {(int)first[text.Length]}");
        }
    }
}
