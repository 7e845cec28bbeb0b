// Tokenizes, parses and evaluates arithmetic, with records and pattern matching.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

var random = new Random(1);
string[] sources = Enumerable.Range(0, 200).Select(_ => Write(new StringBuilder(), 7).ToString()).ToArray();
var names = new Dictionary<string, long> { ["alpha"] = 3, ["beta"] = 5, ["gamma"] = 7 };
long sum = 0;
for (int round = 0; round < 250; round++)
    foreach (string source in sources)
        sum = sum * 31 + Evaluate(new Parser(Tokens(source).ToList()).Sum());
Console.WriteLine(sum);

StringBuilder Write(StringBuilder text, int depth) => depth == 0 || random.Next(9) == 0
    ? random.Next(3) == 0 ? text.Append(new[] { "alpha", "beta", "gamma" }[random.Next(3)]) : text.Append(random.Next(1000))
    : Write(Write(text.Append('('), depth - 1).Append(' ').Append("+-*"[random.Next(3)]).Append(' '), depth - 1).Append(')');

long Evaluate(Node node) => node switch
{
    Number n => n.Value,
    Name n => names[n.Text],
    Binary('+', var a, var b) => Evaluate(a) + Evaluate(b),
    Binary('-', var a, var b) => Evaluate(a) - Evaluate(b),
    Binary(_, var a, var b) => Evaluate(a) * Evaluate(b),
    _ => throw new InvalidOperationException(),
};

static IEnumerable<Token> Tokens(string source)
{
    for (int i = 0; i < source.Length;)
    {
        int start = i;
        char first = source[i++];
        if (char.IsWhiteSpace(first)) continue;
        while (char.IsLetterOrDigit(first) && i < source.Length && char.IsLetterOrDigit(source[i])) i++;
        yield return new Token(char.IsDigit(first) ? '0' : char.IsLetter(first) ? 'a' : first, source[start..i]);
    }
    yield return new Token('$', "");
}

record struct Token(char Kind, string Text);
abstract record Node;
record Number(long Value) : Node;
record Name(string Text) : Node;
record Binary(char Operator, Node Left, Node Right) : Node;

class Parser(List<Token> tokens)
{
    int next;

    public Node Sum()
    {
        Node left = Product();
        while (tokens[next].Kind is '+' or '-') left = new Binary(tokens[next++].Kind, left, Product());
        return left;
    }

    Node Product()
    {
        Node left = Atom();
        while (tokens[next].Kind == '*') left = new Binary(tokens[next++].Kind, left, Atom());
        return left;
    }

    Node Atom()
    {
        Token token = tokens[next++];
        if (token.Kind != '(') return token.Kind == '0' ? new Number(long.Parse(token.Text)) : new Name(token.Text);
        Node inner = Sum();
        next++;
        return inner;
    }
}
