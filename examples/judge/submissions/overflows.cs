Console.WriteLine(Console.ReadLine()!.Split().Select(int.Parse).Aggregate((a, b) => a + b));
