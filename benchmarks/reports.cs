// Writes, splits, parses, groups and sorts rows of text, decimals and dates.
using System;
using System.Collections.Generic;
using System.Linq;
using System.IO;

var random = new Random(6);
long sum = 0;
for (int round = 0; round < 8; round++)
{
    var writer = new StringWriter();
    for (int i = 0; i < 40000; i++)
        writer.WriteLine($"{new DateTime(2020, 1, 1).AddHours(random.Next(40000)):yyyy-MM-dd},Shop {random.Next(300)},{random.Next(100000) / 100m},{random.NextDouble()}");
    var reader = new StringReader(writer.ToString());
    var rows = new List<Row>();
    while (reader.ReadLine()?.Split(',') is { } cells)
        rows.Add(new(DateTime.ParseExact(cells[0], "yyyy-MM-dd", null), cells[1].ToUpperInvariant(), decimal.Parse(cells[2]), double.Parse(cells[3])));
    sum += rows.GroupBy(r => (r.Shop, r.Day.Year)).Select(g => (g.Key, Total: g.Sum(r => r.Amount * 1.19m), Share: g.Average(r => r.Share)))
        .OrderByDescending(g => g.Total).ThenBy(g => g.Key.Shop).Sum(g => string.Format("{0,-20} {1:N2} {2:P1}", g.Key, g.Total, g.Share).Length);
}
Console.WriteLine(sum);

record Row(DateTime Day, string Shop, decimal Amount, double Share);
