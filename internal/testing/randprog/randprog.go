// Package randprog writes small random C# programs that are hard on an optimizer, and always end.
//
// A program is a method, grown from a grammar by a seed alone. Many share one source file, which prints a line for each:
// a hash of all that the method did and threw. Every third is a loop over arrays, from the grammar in arrays.go.
package randprog

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

//go:embed prelude.cs
var prelude string

// A Seed names one program.
type Seed uint64

// Source returns a file that runs so many programs, from a seed on.
func Source(first Seed, count int) string {
	var methods, pointers strings.Builder
	for seed := first; seed < first+Seed(count); seed++ {
		methods.WriteString(Method(seed))
		fmt.Fprintf(&pointers, "&P%d, ", seed)
	}
	const file = `%s
partial class Program {
%s
static unsafe delegate*<int, int, long>[] All() => new delegate*<int, int, long>[] { %s };
}
`
	return fmt.Sprintf(file, prelude, &methods, &pointers)
}

// Method returns one program.
func Method(seed Seed) string {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), grammar: grammar}
	if seed%3 == 2 {
		return g.arrayMethod(seed)
	}
	body := g.expand("<stmt>\n<stmt>\n<stmt>\n", deepest)
	declared, results := g.declare(variables, body)
	const method = "static long P%d(int a, int b) { unchecked {\nint x = a + 1, y = 3;\n%s%sreturn x * 31L + y%s;\n} }\n"
	return fmt.Sprintf(method, seed, declared, body, results)
}

// declare returns the declarations of the variables that a body names, and what they add to its result.
func (g *generator) declare(all []variable, body string) (declared, results string) {
	for _, v := range all {
		if v.use.MatchString(body) {
			declared += g.expand(v.declaration, 1) + "\n"
			results += v.result
		}
	}
	return declared, results
}

type variable struct {
	use                 *regexp.Regexp
	declaration, result string
}

func declare(name, declaration, result string) variable {
	return variable{regexp.MustCompile(`\b(` + name + `)\b`), declaration, result}
}

// variables are declared only in the programs that name them.
var variables = []variable{
	declare("u8", "byte u8 = (byte)b;", " + u8"),
	declare("i16", "short i16 = (short)(a * 999);", " + i16"),
	declare("wide", "long wide = (long)a << 20;", " + wide"),
	declare("real", "double real = b / 4.0;", " + (long)real"),
	declare("p|r", "Pair p = new() { X = b };", " + p.X + 7 * p.B + p.L"),
	declare("q", "Pair q = default;", " + q.X + q.L"),
	declare("c|d|r", "Cell c = <cell>;", " + c.X + c.H + c.P.X + (c.Next?.X ?? 9)"),
	declare("d", "Cell d = <alias>;", ""),
	declare("v|w|r|s", "int[] v = <array>;", " + v[0] + v[^1]"),
	declare("w", "int[] w = <other>;", ""),
	declare("s", "NumberSpan s = v.AsSpan(b & 1);", ""),
	declare("r", "ref int r = ref <target>;", " + r"),
}

// A rule's first few choices hold no rule that could go on for ever.
type rule struct {
	plain   int
	choices []string
}

// In a choice, # is a new name, and $ that of the innermost counter.
//
// A variable can be assigned any expression, but d.X, whose object may be null, only one that cannot throw. .NET compiles
// "d.X += v[i]" to one instruction that follows the bounds check, and so raises another exception than the IL does.
var grammar = map[string]rule{
	"cell":     {3, []string{"new Cell()", "new Other { X = 1 }", "a < 5 ? new Cell() : new Other { X = b }"}},
	"alias":    {3, []string{"c", "b > 2 ? c : new Cell()", "a == 7 ? null : c"}},
	"array":    {3, []string{"{ a, b, 3, 4 }", "new int[8]", "new int[4 + (a & 3)]"}},
	"other":    {3, []string{"v", "new int[6]", "a == 5 ? null : b > 2 ? v : new int[3]"}},
	"target":   {5, []string{"x", "p.X", "v[1]", "c.X", "(a > 1 ? ref y : ref global)"}},
	"small":    {5, []string{"0", "1", "2", "3", "4"}},
	"const":    {9, []string{"<small>", "<small>", "-1", "7", "8", "31", "255", "int.MaxValue", "int.MinValue"}},
	"elements": {3, []string{"v", "w", "s"}},
	"index":    {9, []string{"$", "$", "$", "$ + 1", "$ - 1", "$ + b", "x & 3", "<small> & 3", "$ % v.Length"}},
	"limit":    {7, []string{"<small>", "<small>", "<elements>.Length", "<elements>.Length", "v.Length - 1", "(a & 7)", "Clamp(x, 6)"}},
	"variable": {15, []string{"x", "x", "x", "y", "y", "y", "p.X", "q.X", "c.X", "c.P.X", "r", "global", "shared.X",
		"<elements>[<index>]", "v[<index>]"}},
	"place": {7, []string{"<variable>", "<variable>", "<variable>", "<variable>", "<variable>", "<variable>", "d.X"}},
	"object": {8, []string{"c", "c", "d", "new Cell { X = a }", "new Other { X = b }", "new Cell { Next = c }",
		"new Cell { Next = new Cell { X = y } }", "(c.Next ?? c)", "Pass(<object>)", "Second(<object>, <object>)"}},
	"callee": {9, []string{"Peek", "Peek", "Poke", "Keep", "KeepNext", "KeepField", "Walk", "Dispatch", "Hash"}},
	"int": {12, []string{"<place>", "<place>", "<place>", "<place>", "$", "$", "a", "b", "u8", "i16", "p.B", "(<const>)",
		"(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)", "($ * <int>)", "(<int> & <int>)", "(<int> | <int>)", "(<int> ^ <int>)",
		"(<int> << <int>)", "(<int> >> <int>)", "(<int> >>> <small>)", "(<int> / (<place> & 15))", "(<int> / 7)",
		"(x << 5 | x >>> 27)", "(y >>> a | y << (32 - a))", "(<int> % 10)", "($ / 3)", "($ % 5)", "(<int> / 2)",
		"(int)((uint)<int> % 3)", "(sbyte)<int>", "(ushort)<int>", "(int)(wide >> <small>)", "(int)(real * <int>)",
		"checked(<place> + <place>)",
		"(<bool> ? (int)<int> : <int>)", "(<bool> ? 1 : 0)", "Clamp(<int>, 9)", "Math.Max(<int> + 0, b)", "Guarded(<int>, ref <place>)",
		"d.Step(<int>)", "p.Step(<int>)", "((IStep)p).Step(<int>)", "(int)(object)(<int> + 0)", "Apply(Negate, <int>)",
		"Apply(n => n * a, <int>)",
		"Apply(a > 4 ? Negate : c.Step, <int>)", "<place>++",
		"<callee>(<object>, <int>)", "<callee>(<object>, <int>)", "Call(n => n + y, <int>)", "Call(new Cell().Step, <int>)",
		"Total([a, <int>, y])", "Total(v)", "Open(<int> + 0)", "Open(p)", "Fold(<int> & 3, <int>)"}},
	"bool": {8, []string{"<place> < <const>", "a > b", "x == y", "(uint)x < 5", "($ & 1) == 0", "<place> % 4 == 0",
		"d is Other", "real < a",
		"<int> <= <int>", "<int> != <int>", "(<bool> && <bool>)", "(<bool> || <bool>)", "TryHalve(<int>, out y)",
		"Word(<int>) == <word>", "Word(x).AsSpan().StartsWith(<word>)"}},
	"twin": {8, []string{"{ w[y & 3] = x++; }", "{ w[y & 3] = b; y++; }", "{ w[b] = w[$]; }", "{ x = w[$] / 2; }", "{ d.X = y; x = c.H; }",
		"{ c.X = a; x = d.X % 4; }", "{ real = real * 2 - b; }", "{ x = ($ & 2) == 0 ? y : c.X; }"}},
	"word":  {5, []string{`""`, `"a"`, `"abc"`, `"abcde"`, `"abcdefghijklmnop"`}},
	"block": {1, []string{"{ <stmt> }", "{ <stmt> <stmt> }", "{ <stmt> <stmt> }"}},
	"body":  {1, []string{"<block>", "<block>", "{ <stmt> if (<bool>) break; }", "{ if (<bool>) continue; <stmt> }"}},
	"stmt": {18, []string{"<variable> = <int>;", "<variable> += <int>;", "<variable> += <int>;", "{ int t# = <int>; d.X += t#; }",
		"y += <elements>[<index>];", "u8 += (byte)<int>;", "Link(<object>, <object>);", "c.Next = <object>;",
		"i16 = (short)<int>;", "wide = wide * <int> + p.L;", "real += <int>;", "p.B = (byte)<int>;", "Note(<int>);", "Show(p);",
		"Bump(ref <place>);", "Swap(ref p, ref q);", "c.P = p;", "q = shared; shared = c.P;",
		"if (<bool>) <block>", "if (<bool>) <block> else <block>", "if (<bool>) return <int>;",
		"if (<bool>) <twin> else <twin>", "if (($ & 1) == 0) <twin> else <twin>", "c = (a & 1) == 0 ? c.Next ?? c : c;",
		"switch (<int> & 3) { case 0: <block> break; case 1: <block> goto case 2; case 2: y++; break; }",
		"for (int # = 0; # < <limit>; #++) <body>", "for (int # = 0; # < <limit>; #++) <body>",
		"for (int # = <small>; # <= <limit>; # += 2) <body>",
		"for (int # = <limit> - 1; # >= 0; #--) <body>", "for (int # = (b & 3) - 1; # < <limit>; #++) <body>",
		"for (byte # = 254; # != 1; #++) <body>", "for (int # = int.MaxValue - 2; # > 0; #++) <body>",
		"for (Pair k# = new() { B = 1 }; k#.X < <small>; k#.X++) { int # = k#.X; Show(k#); <stmt> }",
		"foreach (int # in <elements>) <body>", "foreach (int # in (Numbers)w) <body>",
		"foreach (int # in (Numbers)new NumberList { a, b }) <body>",
		"try <block> catch (SystemException) <block>", "try <block> catch (Exception) when (<bool>) { Note(x); }",
		"try <block> finally { Note(<int>); <place>++; }"}},
}

const deepest = 3

var placeholder = regexp.MustCompile(`<[a-z]+>|\$`)

type generator struct {
	*rand.Rand
	grammar  map[string]rule
	counters []string
	names    int
}

func (g *generator) expand(template string, depth int) string {
	outer := len(g.counters)
	name := fmt.Sprint("i", g.names, "_")
	if strings.Contains(template, "#") {
		g.names++
	}
	text := placeholder.ReplaceAllStringFunc(template, func(word string) string {
		if word == "$" {
			return g.counter()
		}
		r := g.grammar[strings.Trim(word, "<>")]
		if strings.Contains(template, "#") && (word == "<body>" || word == "<stmt>") {
			g.counters = append(g.counters[:outer], name)
		}
		if depth <= 0 {
			r.choices = r.choices[:r.plain]
		}
		if word == "<block>" || word == "<body>" {
			return g.expand(r.choices[g.IntN(len(r.choices))], depth)
		}
		return g.expand(r.choices[g.IntN(len(r.choices))], depth-1-g.IntN(2))
	})
	g.counters = g.counters[:outer]
	return strings.ReplaceAll(text, "#", name)
}

func (g *generator) counter() string {
	if len(g.counters) == 0 {
		return "(y & 3)"
	}
	return g.counters[len(g.counters)-1]
}
