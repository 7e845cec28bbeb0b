// A plug-in that is loaded into scopes.
using System;
using System.Collections.Generic;

public interface IRates { double Of(string tier); }

public class Refused(int code) : Exception("refused") { public int Code => code; }

public class Rule
{
    public const int Version = 1;
    static readonly byte[] ballast = new byte[200_000];
    static int calls;

    public static int Next() => ++calls + ballast[0];
    public static double Price(IRates rates, int seats = 2) => rates.Of("gold") * seats;
    public static void Refuse() => throw new Refused(7);
    public static int Around(Action action) { action(); return Next(); }
    public static IEnumerable<Rule> All() { yield return new Rule(); }
    public string Name(out int length) { length = 4; return "rule"; }
    static void Hidden() { }
    public static T Generic<T>(T value) => value;
}
