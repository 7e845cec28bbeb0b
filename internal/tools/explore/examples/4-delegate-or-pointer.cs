// A delegate is an object with a target and
// code; a function pointer is only the code.
// Compare the two loops.
static unsafe class Program
{
    static int ByDelegate(Func<int, int> step, int count)
    {
        int value = 0;
        for (int i = 0; i < count; i++)
            value = step(value);
        return value;
    }

    static int ByPointer(delegate*<int, int> step, int count)
    {
        int value = 0;
        for (int i = 0; i < count; i++)
            value = step(value);
        return value;
    }

    static int Next(int value) => value + 3;

    static void Main() => Console.WriteLine(ByDelegate(Next, 1000) + ByPointer(&Next, 1000));
}
