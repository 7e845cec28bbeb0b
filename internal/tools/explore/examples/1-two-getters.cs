// Does `=> score` allocate, where a block
// getter does not? Compare get_Arrow with
// get_Block, and then press Run.
class Player
{
    int score = 12;
    public int Arrow => score;
    public int Block { get { return score; } }
    public Func<int> Lambda => () => score;
}

static class Program
{
    static Func<int>? kept;

    static void Main()
    {
        var player = new Player();
        long sum = 0;
        for (int i = 0; i < 100_000; i++)
        {
            sum += player.Arrow + player.Block;
            kept = player.Lambda;
        }
        Console.WriteLine(sum + kept!());
    }
}
