// Gives new objects to methods that are not inlined. Those that are only borrowed may lie on the stack, where what they refer to must
// stay alive. Those that are kept, by whatever way, must outlast the frame.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

class Note
{
    public string Text;
    public Note Next;
    public virtual void File() { }
}

sealed class Filed : Note { public override void File() => Program.Kept.Add(this); }

static class Program
{
    public static readonly List<object> Kept = [];

    [MethodImpl(NoInlining)] static int Rewrite(Note note) => (note.Text += "!").Length + new string('x', 99).Length + note.Text.Length;
    [MethodImpl(NoInlining)] static void File(Note note) => note.File();
    [MethodImpl(NoInlining)] static Note Same(Note note, int depth) => depth == 0 ? note : Other(note, depth - 1);
    [MethodImpl(NoInlining)] static Note Other(Note note, int depth) { Note same = Same(note, depth); Kept.Add(same); return same; }
    [MethodImpl(NoInlining)] static void KeepNext(Note note) => Kept.Add(note.Next);
    [MethodImpl(NoInlining)] static void KeepAtLast(Note note) { try { Rewrite(new Note()); } finally { Kept.Add(note); } }
    [MethodImpl(NoInlining)] static ref string TextOf(Note note) => ref note.Text;
    [MethodImpl(NoInlining)] static int Twice(Func<int, int> f) => f(f(1));
    [MethodImpl(NoInlining)] static void KeepTarget(Action action) => Kept.Add(action.Target);
    [MethodImpl(NoInlining)] static void Invoke(Action action) => action();
    [MethodImpl(NoInlining)] static bool Lock(object gate) { lock (gate) return gate.GetHashCode() == gate.GetHashCode(); }
    [MethodImpl(NoInlining)] static int Lengths(params object[] all) { int sum = 0; foreach (object o in all) sum += o.ToString().Length; return sum; }
    static int Double(int n) => 2 * n;

    [MethodImpl(NoInlining)]
    static int Borrowed(int n)
    {
        var note = new Note { Text = n.ToString() };
        File(new Note());
        return Rewrite(note) + note.Text.Length + Twice(k => k + n) + Twice(new Func<int, int>(Double)) + Lengths(n, "a" + n);
    }

    [MethodImpl(NoInlining)]
    static int Escaping(string text)
    {
        File(new Filed { Text = text });
        Same(new Note { Text = text }, 2);
        KeepNext(new Note { Next = new Note { Text = text } });
        KeepAtLast(new Note { Text = text });
        KeepTarget(new Note { Text = text }.File);
        Invoke(new Filed { Text = text }.File);
        var changed = new Note { Text = "" };
        TextOf(changed) = text;
        return changed.Text.Length + (Lock(new Note()) ? 1 : 0);
    }

    static void Main()
    {
        long sum = 0;
        for (int i = 0; i < 1500; i++)
        {
            Kept.Clear();
            sum += Escaping("t" + i) + Borrowed(i);
            foreach (Note note in Kept)
                sum += note.Text == "t" + i ? 1 : 1_000_000;
        }
        Console.WriteLine($"{sum} {Kept.Count}");
    }
}
