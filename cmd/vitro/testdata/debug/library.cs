public static class Library
{
    public static void Run() => System.Console.WriteLine("run"); //:run
}
