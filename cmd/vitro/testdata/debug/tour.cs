// What the debugger's tests stop in. They find a line by the word after "//:", and choose a part by the first argument.
using System.Diagnostics;
using Shop;
using Stock = System.Collections.Generic.Dictionary<string, int>;
using static System.Math;

switch (args[0]) //:entry
{
    case "values": Tour.Values(7, "seven"); break;
    case "steps": Tour.Steps(); break;
    case "async":
        var gate = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        var outer = Tour.Outer(gate.Task);
        gate.SetResult();
        await outer;
        break;
    case "loop": Tour.Loop(); break;
    case "language": Language.Run((1, 2)); break;
    case "late": await Tour.Late(); break;
    case "fatal": await Task.FromException(new TimeoutException()); break; //:fatal
    case "exceptions": Tour.Exceptions(); break;
    case "spin": Tour.Spin(); break;
    case "plugin": Tour.Plugin(args[1]); break;
    case "serve": Tour.Serve(); break;
    case "surroundings":
        Console.WriteLine($"{args[1]}|{Environment.GetEnvironmentVariable("GREETING")}|{Path.GetFileName(Environment.CurrentDirectory)}");
        Debugger.Log(0, null, $"attached {Debugger.IsAttached}\n");
        Debugger.Break(); //:break
        return 3;
}
return 0;

namespace Shop
{
    [Flags]
    enum Wrapping { None = 0, Paper = 1, Ribbon = 2 }

    record struct Size(int Width, int Height);

    [DebuggerDisplay("{Name,nq} at {Price}")]
    class Article(string name, decimal price)
    {
        public static int Made = 2;
        [DebuggerBrowsable(DebuggerBrowsableState.Never)] public int Hidden = 1;
        public string Name => name;
        public decimal Price { get; set; } = price;
        public int Broken => throw new InvalidOperationException("out of stock");
        public char this[int i] => name[i];
        public decimal Total(int count, decimal rebate = 0) => count * Price - rebate;
        public int Twice(int n, int times = 2) => n * times;
    }

    interface IShape { int Area(); }

    class Square(int side) : IShape
    {
        public int Area()
        {
            int area = side * side;
            return area; //:area
        }
    }

    static class Tour
    {
        static readonly object Gate = new();
        static volatile bool IsDone;

        public static void Values(int number, string word)
        {
            var article = new Article("pen", 1.5m);
            var list = new List<int> { 1, 2, 3 };
            var stock = new Dictionary<string, int> { ["pen"] = 4 };
            var grid = new[,] { { 1, 2 }, { 3, 4 } };
            var many = Enumerable.Range(0, 250).ToArray();
            var size = new Size(3, 4);
            var wrapping = Wrapping.Paper | Wrapping.Ribbon;
            int? maybe = null;
            object boxed = 2.5;
            Span<int> span = stackalloc int[] { 5, 6 };
            ref int first = ref many[0];
            int captured = 10;
            Func<int, int> add = x =>
            {
                return x + captured + number; //:lambda
            };
            {
                int gone = 1;
                first = gone;
            }
            GC.Collect();
            Console.WriteLine($"{add(1)} {word} {article.Price} {list[1]} {size.Width} {span[0]}"); //:values
        }

        static int Locked()
        {
            lock (Gate)
            {
                while (true) { }
            }
        }

        static int Sleep()
        {
            Thread.Sleep(Timeout.Infinite);
            return 0;
        }

        public static void Steps()
        { //:steps
            int sum = Square(2); //:call
            sum += Skipped(); //:skip
            foreach (int n in Count()) //:foreach
                sum += n; //:body
            new List<int> { 1, 2 }.ForEach(n => //:each
                sum += n); //:eachbody
            Console.WriteLine(sum); //:sum
        }

        static int Square(int n)
        { //:square
            return n * n; //:product
        }

        [DebuggerStepThrough]
        static int Skipped() => 1;

        static IEnumerable<int> Count()
        { //:count
            int last = 5; //:last
            yield return last; //:yield
        }

        public static async Task Outer(Task gate)
        {
            string label = "outer";
            var other = Inner(100, gate);
            int result = await Inner(1, gate); //:await
            Console.WriteLine($"{label} {result} {await other}"); //:result
        }

        static async Task<int> Inner(int seed, Task gate)
        {
            int before = seed + 1; //:before
            await gate; //:gate
            int after = before * 2; //:after
            return after;
        }

        public static void Loop()
        {
            long total = 0;
            for (int i = 0; i < 10; i++)
            {
                total += i; //:turn
                total += Square(i); //:squares
            }
            Console.WriteLine(total);
        }

        public static void Exceptions()
        {
            try { int.Parse("x"); } catch (FormatException) { } //:caught
            try { Task.Factory.StartNew(() => Fail("in a task")).Wait(); } catch (AggregateException) { }
            Fail("for good");
        }

        static void Fail(string why) => throw new InvalidOperationException(why); //:throw

        public static void Spin()
        {
            var sleeper = new Thread(() => { Console.WriteLine("spinning"); Sleep(); }) { Name = "Sleeper", IsBackground = true };
            long turns = 0;
            while (!IsDone) if (turns++ == 0) sleeper.Start(); //:spin
        }

        public static void Plugin(string path) =>
            new System.Runtime.Loader.AssemblyLoadContext("plugin", isCollectible: true)
                .LoadFromStream(File.OpenRead(path), File.OpenRead(Path.ChangeExtension(path, "pdb")))
                .GetType("Plugin")!.GetMethod("Run")!.Invoke(null, null);

        // Gets hot, and then answers each line of its input.
        public static void Serve()
        {
            IShape[] shapes = [new Square(3)];
            for (int i = 0; i < 20_000; i++) Answer(shapes);
            do Console.WriteLine($"{Answer(shapes)} {Debugger.IsAttached}");
            while (Console.ReadLine() != null);
        }

        static int Answer(IShape[] shapes) => shapes.Sum(shape => shape.Area());

        // Comes to its await only after the call has completed.
        public static async Task Late()
        {
            var gate = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
            var early = Inner(1, gate.Task);
            gate.SetResult();
            while (!early.IsCompleted) Thread.Sleep(1);
            int result = await early;
            Console.WriteLine(result); //:taken
        }
    }

    static class Language
    {
        static bool IsBlank(this string? text) => string.IsNullOrEmpty(text);
        static int Add(params int[] numbers) => numbers.Sum();
        static string Name<T>() => typeof(T).Name;

        public static void Run((int Low, int High) limits)
        {
            const int Most = 3;
            const decimal Rate = -1.25m;
            const Wrapping Usual = Wrapping.Paper;
            List<(string Name, int Count)> orders = [("pen", 4), ("ink", 1)];
            var stock = new Stock { ["pen"] = 4 };
            var query = orders.Select(order => order.Count).Where(count => count > Most);
            var article = new Article("pen", 1.5m);
            string? nothing = null;
            decimal price = article.Price; //:language
            Console.WriteLine($"{stock["pen"]} {Rate * price} {Usual}{nothing}"); //:priced

            int Capturing(int n) => n + limits.High;
            static int Free(int n) => -n;
        }
    }
}
