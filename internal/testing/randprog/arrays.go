package randprog

import (
	"fmt"
	"strings"
)

// These programs are for the vectorizer. Each is one or two loops over arrays of two random types, TA and TB. The arrays are short,
// long or odd, may be null or the same, and may end before the loop does; the spans overlap. The result has every element, also after
// an exception.

func (g *generator) arrayMethod(seed Seed) string {
	g.grammar = arrayGrammar
	body := g.expand("<loops>", 6+g.IntN(7))
	declared, results := g.declare(arrayVariables, body)
	const method = `static long P%d(int a, int b) { unchecked {
int n = Size(a, b, %d), k = (a ^ b) & 7, i = 0;
%s%s
return n%s;
} }
`
	// A catch block keeps the variables in memory, so most programs have only a finally block that shows the arrays.
	guarded := "try { %s } finally { ShowMade(); }"
	if g.IntN(8) == 0 {
		guarded = "try { %s } catch (SystemException) { Note(i); } ShowMade();"
	}
	text := fmt.Sprintf(method, seed, seed%1000, declared, fmt.Sprintf(guarded, body), results)
	for _, name := range []string{"A", "B"} {
		element := elementTypes[g.IntN(len(elementTypes))]
		fromReal := "(" + element + ")(int)"
		if element == "float" || element == "double" {
			fromReal = "(" + element + ")"
		}
		text = strings.NewReplacer("T"+name, element, "(R"+name+")", fromReal).Replace(text)
	}
	return text
}

var elementTypes = strings.Fields("byte byte sbyte short ushort char int int int uint long ulong float float double")

var arrayVariables = []variable{
	declare("u|v|s|t|raw|many|list|box", "TA[] u = Make<TA>(n + <slack>, a);", ""),
	declare("v", "TA[] v = <second>;", ""),
	declare("s", "Span<TA> s = u.AsSpan(Math.Min(<shift>, u.Length));", ""),
	declare("t", "Span<TA> t = u.AsSpan(Math.Min(<shift>, u.Length));", ""),
	declare("w|box", "TB[] w = Make<TB>(n + <slack>, b);", ""),
	declare("raw", "Span<Byte> raw = Bytes(u);", ""),
	declare("list", "var list = new System.Collections.Generic.List<TA>(u);", " + Digest(list.ToArray())"),
	declare("text", "string text = new(Make<Char>(n + <slack>, b));", ""),
	declare("grid", "TB[,] grid = MakeGrid<TB>(n + <slack>, a);", ""),
	declare("rows", "TB[][] rows = [Make<TB>(n + 9, a), Make<TB>(n + <slack>, b)];", ""),
	declare("box", "var box = new Box<TA, TB> { First = u, Second = w, Count = n };", " + box.Total"),
	declare("many", "TA[] many = b == 7 ? u : Make<TA>(4 * n + <slack>, a);", ""),
	declare("last", "TA last = (TA)b;", " + Digest(new[] { last })"),
	declare("cell", "int[] cell = Make<Int32>(3, b);", ""),
	declare("x", "int x = <start>;", " + 3 * x"),
	declare("y", "int y = <start>;", " + 5 * y"),
	declare("at", "int at = -1;", " + 7 * at"),
	declare("j", "int j = k;", " + 11 * j"),
	declare("m", "uint m = (uint)<start>;", " + m"),
	declare("wide", "long wide = <start>;", " + wide"),
	declare("u8", "byte u8 = (byte)b;", " + u8"),
	declare("i16", "short i16 = (short)a;", " + i16"),
	declare("flag", "bool flag = a > 1;", " + (flag ? 13 : 0)"),
	declare("best", "TA best = Make<TA>(1, b)[0];", " + Digest(new[] { best })"),
	declare("single", "float single = a == 5 ? float.NaN : -0f;", " + Digest(new[] { single })"),
	declare("real", "double real = b / 4.0;", " + Digest(new[] { real })"),
}

func choices(all ...string) rule { return rule{len(all), all} }

// An index is i, or near it. The elements of u, v, s, t, list and box.First are TAs, and the others TBs.
var arrayGrammar = map[string]rule{
	"slack":  choices("0", "0", "1", "9", "9", "40", "(b == 2 ? -n / 3 : 9)"),
	"shift":  choices("0", "0", "1", "k", "5 * k", "8", "32", "(b & 63)"),
	"second": choices("Make<TA>(n + <slack>, b)", "b > 4 ? u : Make<TA>(n + 9, b)", "u", "a == 5 ? null : Make<TA>(n + 9, b)"),
	"start":  choices("0", "1", "a", "b", "int.MaxValue", "int.MinValue"),
	"const":  choices("1", "2", "3", "7", "10", "31", "100", "127", "128", "255", "256", "1000", "65535", "(-1)", "(-128)", "0", "0"),
	"by":     choices("2", "3", "7", "8", "10", "255", "256", "1000", "641", "(-3)", "1000000007"),
	"count":  choices("1", "2", "4", "7", "8", "9", "15", "16", "24", "31", "33", "k", "b"),
	"index":  choices("i", "i", "i", "i", "i", "i", "i", "i", "i", "i + 1", "i + k", "i + 8", "n - 1 - i", "k"),
	"spaced": choices("2 * i", "2 * i + 1", "3 * i + 2", "3 * i", "4 * i + k"),
	"first":  choices("u[<index>]", "u[<index>]", "v[<index>]", "v[<index>]", "s[<index>]", "t[<index>]", "box.First[<index>]"),
	"other":  choices("w[<index>]", "w[<index>]", "w[<index>]", "grid[k & 1, <index>]", "rows[b & 1][<index>]", "box.Second[<index>]"),
	"element": choices("<first>", "<first>", "<first>", "<first>", "<other>", "<other>", "<other>", "list[<index>]", "text[<index>]",
		"raw[<index>]", "many[<spaced>]", "(TA)last"),
	"order": choices(" < ", " <= ", " > ", " >= "),
	"is":    choices("<order>", "<order>", " == ", " != "),
	"limit": choices("n", "n", "n", "u.Length", "s.Length", "w.Length - 1", "list.Count", "box.Count", "grid.GetLength(1)"),

	"int": {9, []string{"(int)<element>", "(int)<element>", "(int)<element>", "(int)<element>", "(int)<element>", "<const>", "i", "b", "k",
		"(<int> + <int>)", "(<int> + <int>)", "(<int> - <int>)", "(<int> - <int>)", "(<int> * <int>)", "(<int> * <const>)", "(-(<int>))",
		"(<int> & <int>)", "(<int> | <int>)", "(<int> ^ <int>)", "(~<int>)", "(<int> << <count>)", "(<int> >> <count>)",
		"(<int> >> <count>)", "(<int> >>> <count>)", "(<int> >> <int>)", "(<int> << <int>)", "(<int> / <by>)", "(<int> % <by>)",
		"(int)((uint)<int> / 7)", "(int)((uint)<int> % 10)", "(<int> / (k - 1))", "(b / (int)<element>)", "int.RotateLeft(<int>, <count>)",
		"(int)(byte)<int>", "(int)(sbyte)<int>", "(int)(short)<int>", "(int)(ushort)<int>", "(int)<long>", "(int)<real>",
		"Math.Min(<int>, <int>)", "Math.Max(<int>, <int>)", "Math.Abs(<int>)", "Math.Clamp(<int>, 0, 255)", "Clamp(<int>, b)",
		"(int)Math.Min((uint)<int>, (uint)<int>)", "checked((int)<element> + unchecked(<int>))", "checked(i * b)",
		"(<bool> ? <int> : <int>)", "(<bool> ? <int> : <int>)", "(<bool> ? 1 : 0)", "(i > 0 ? (int)u[i - 1] : b)",
		"(i + 1 < w.Length ? (int)w[i + 1] : 0)", "System.Buffers.Binary.BinaryPrimitives.ReverseEndianness(<int>)"}},
	"long": {3, []string{"(long)<int>", "(long)(uint)<int>", "Widen(<element>)", "(<long> + <long>)", "(<long> * <long>)",
		"(<long> ^ <long>)", "(<long> >> <count>)", "(<long> >>> <count>)", "(<long> << <count>)", "(<long> / <by>)",
		"Math.Max(<long>, <long>)", "Math.Abs(<long>)", "(<bool> ? <long> : <long>)"}},
	"real": {5, []string{"(float)<element>", "(float)<element>", "(double)<element>", "0.3f", "(b / 4.0)", "(<real> + <real>)",
		"(<real> - <real>)", "(<real> * <real>)", "(<real> / <real>)", "(-(<real>))", "(float)<real>", "(float)<int>", "(double)<int>",
		"Math.Abs(<real>)", "Math.Sqrt(<real>)", "Math.Floor(<real>)", "MathF.Round((float)<real>)", "Math.Max(<real>, <real>)",
		"Math.Clamp(<real>, -1, 9)", "(<bool> ? <real> : <real>)"}},
	"bool": {6, []string{"<first><is><first>", "(int)<element><is><const>", "(int)<element><is><const>", "(int)<element><is>b",
		"i<is>5 * k", "a > 2", "<int><is><int>", "<int><is><int>", "(uint)<int><is>(uint)<int>", "<long><is><long>", "<real><is><real>",
		"(<bool> && <bool>)", "(<bool> || <bool>)", "((<bool>) ^ (<bool>))", "!(<bool>)"}},
	"rare": choices("(int)<element> == <const>", "(<int> & 63) == 9", "(<bool> && i > 40)",
		"(int)<element> is 3 or 4 or 6 or 7 or 11", "i == b"),

	"store": choices("<first> = (TA)<int>;", "<first> = (TA)<int>;", "<other> = (TB)<int>;", "<other> = (TB)<int>;",
		"<first> += (TA)<int>;", "<first> = (RA)<real>;", "<other> = (RB)<real>;", "<other> = (TB)<long>;", "<first> = <first>;",
		"raw[<index>] = (byte)<int>;", "{ <fields> }"),
	"fields": choices("many[2 * i + 1] += (TA)<int>; many[2 * i] = (TA)<int>;", "many[2 * i] = (TA)<int>;",
		"many[3 * i] = (TA)<int>; many[3 * i + 1] = many[3 * i + 2]; many[3 * i + 2] = (RA)<real>;",
		"(many[4 * i], many[4 * i + 1], many[4 * i + 2], many[4 * i + 3]) = (many[4 * i + 3], <first>, many[4 * i], (TA)<int>);"),
	"gather": choices("x += <int>;", "x += <int>;", "x -= <int>;", "y++;", "y ^= <int>;", "y |= <int>;", "y &= <int>;", "x *= <int>;",
		"wide += <int>;", "wide += <long>;", "wide = Math.Min(wide, <long>);", "x = Math.Max(x, <int>);", "y = Math.Min(<int>, y);",
		"m = Math.Max(m, (uint)<int>);", "m = Math.Min(m, (uint)<int>);", "u8 += (byte)<int>;", "u8 ^= (byte)<int>;",
		"u8 = Math.Max(u8, (byte)<int>);", "i16 += (short)<int>;", "x = x * 31 + <int>;", "wide = (wide << 5) - wide + <int>;",
		"flag |= <bool>;", "flag &= <bool>;", "flag = true;", "at = i;", "y = <int>;", "box.Total += <int>;", "cell[1] += <int>;",
		"global = i;", "real += <real>;", "real = <real>;", "j += 3; x += j;",
		"real = Math.Max(real, <real>);", "real = Math.Min(<real>, real);", "single = MathF.Max(single, (float)<element>);",
		"{ int e = <int>; if (e<order>x) { x = e; at = i; } }", "{ var e = <first>; if (e<order>best) best = e; }",
		"{ var e = <first>; if (best<order>e && <bool>) { best = e; at = i; } }"),
	"leave": choices("break;", "break;", "return i;", "throw new ArgumentException();", "Note(i);"),
	"stmt": {5, []string{"<store>", "<store>", "<store>", "<gather>", "<gather>", "<store>", "<gather>", "if (<bool>) { <stmt> }",
		"if (<bool>) { <stmt> } else { <stmt> }", "if (<rare>) <leave>", "if (<bool>) { u[i] = (TA)<int>; } else { u[i] = (TA)<int>; }"}},
	"body": choices("{ <stmt> }", "{ <stmt> }", "{ <stmt> <stmt> }", "{ if (<rare>) <leave> }", "{ if (<rare>) <leave> <stmt> }",
		"{ if (<bool>) continue; <stmt> }", "{ <stmt> x += (int)last; last = <first>; }",
		"{ switch (<int> & 7) { case 0: case 3: <stmt> break; case 1: y++; break; case 2: break; default: <store> break; } }"),
	"loops": choices("<loop>", "<loop>", "<loop> y += i;", "<loop> x += i; i = 0; <loop>",
		"for (int round = 0; round < (b & 3); round++) { i = 0; <loop> }"),
	"loop": choices("for (i = 0; i < <limit>; i++) <body>", "for (i = 0; i < <limit>; i++) <body>", "for (i = 0; i < <limit>; i++) <body>",
		"for (i = k; i <= <limit> - 2; i++) <body>", "for (i = <limit> - 1; i >= 0; i--) <body>", "for (i = 0; i != n; i++) <body>",
		"for (i = n - 1; i > k; i--) <body>", "if (n > 0) do <body> while (++i < n);",
		"for (j = n - 1; i < j; i++, j--) { (u[i], u[j]) = (u[j], u[i]); <stmt> }",
		"foreach (var item in s) { x += (int)item; <stmt> i++; }", "foreach (ref var item in t) { item = (TA)<int>; i++; }",
		"foreach (var item in list) { y ^= (int)item; <stmt> i++; }",
		"foreach (var item in list) { w[i++] = (TB)(item - last); last = item; }",
		"for (j = int.MaxValue - n / 2; i < n; i++, j++) { wide += j; <stmt> }"),
}
