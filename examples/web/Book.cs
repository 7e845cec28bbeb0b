using System.Collections.Concurrent;
using System.ComponentModel.DataAnnotations;

public record Entry([Required, MaxLength(200)] string Text);

/// <summary>The newest entries, kept in memory.</summary>
public class Book
{
    const int Capacity = 100;
    readonly ConcurrentQueue<Entry> entries = new();

    public IEnumerable<Entry> Entries => entries;

    public void Add(Entry entry)
    {
        entries.Enqueue(entry);
        if (entries.Count > Capacity)
            entries.TryDequeue(out _);
    }
}
