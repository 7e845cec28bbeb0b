// .NET runs this without complaint. Try: vitro check examples/dangling.cs
int[] scores = [3, 1, 4];
unsafe
{
    int* first;
    fixed (int* p = scores) first = p;
    Console.WriteLine(*first);
}
