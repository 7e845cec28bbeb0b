// The loop is unrolled, and then folds to one
// number. Slide through the passes, or switch
// `unroll` off.
static class Program
{
    static int Sum()
    {
        int sum = 0;
        for (int i = 0; i < 4; i++)
            sum += i;
        return sum;
    }

    static void Main() => Console.WriteLine(Sum());
}
