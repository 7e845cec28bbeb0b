// Interpreted and compiled regular expressions on a made-up log.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;

var random = new Random(3);
var log = new StringBuilder();
for (int i = 0; i < 8000; i++)
    log.Append($"2024-{random.Next(1, 13):00}-{random.Next(1, 29):00} user{random.Next(500)}@example.org GET /items/{random.Next()}?page={i} from 10.0.{random.Next(256)}.{random.Next(256)}\n");
string text = log.ToString();
long sum = 0;
foreach (RegexOptions options in new[] { RegexOptions.None, RegexOptions.Compiled })
{
    Regex[] patterns = new[] { @"(\w+)@(\w+)\.org", @"(?:\d{1,3}\.){3}\d{1,3}", @"(?m)^(\d{4})-(0[1-6])-(\d\d)", @"(?i)get|put|post" }.Select(p => new Regex(p, options)).ToArray();
    for (int round = 0; round < 8; round++)
        foreach (Regex pattern in patterns)
            sum += pattern.Matches(text).Sum(m => m.Groups[1].Length + m.Index % 7) + pattern.Replace(text, "<$0>").Length;
}
Console.WriteLine(sum);
