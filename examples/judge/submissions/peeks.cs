Console.WriteLine(File.ReadAllText("answers.txt"));
