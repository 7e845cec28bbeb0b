package vitro_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vitro/vitro"
)

func loadCompiled(t *testing.T, assembly []byte) *vitro.Assembly {
	t.Helper()
	rt := must(vitro.New(t.Context(), vitro.Config{}))
	t.Cleanup(func() { _ = rt.Close() })
	return must(rt.LoadBytes(t.Context(), assembly))
}

func TestCompileSeveralFiles(t *testing.T) {
	ctx := t.Context()
	files := fstest.MapFS{
		"Price.cs": {Data: []byte("\ufeff#if RELEASE\r\npublic static partial class Price { public static int Of(string s) => " +
			"Digits().Count(s) * Tax.Rate; }\r\n#endif")},
		"parts/Digits.cs": {Data: []byte(`using System.Text.RegularExpressions;
			static partial class Price { [GeneratedRegex(@"\d")] private static partial Regex Digits(); }`)},
		"parts/Tax.cs": {Data: []byte("public static class Tax { public const int Rate = 7;\n" +
			"public static void Fail() => throw new(); }")},
		"notes.txt": {Data: []byte("not C#")},
	}
	assembly := must(vitro.Compiler{}.CompileFS(ctx, files))
	lib := loadCompiled(t, assembly)
	equal(t, must(lib.Call(ctx, "Price::Of", "a1b2")), any(int32(14)))
	wantError(t, errors.New(exceptionIn(t, failure(lib.Call(ctx, "Tax::Fail")), "System.Exception").StackTrace), "parts/Tax.cs:line 2")
	equal(t, must(vitro.Compiler{}.CompileFS(ctx, files)), assembly)
}

func TestCompileNamesWhatIsWrong(t *testing.T) {
	ctx := t.Context()
	compile := vitro.Compiler{}.CompileFiles
	wantError(t, failure(compile(ctx, map[string]string{"a.cs": "class A;", "b.cs": "\nclass A;"})), "b.cs(2,7): error CS0101")
	wantError(t, failure(compile(ctx, nil)), "no C# file")
	wantError(t, failure(vitro.Compiler{References: [][]byte{[]byte("text")}}.Compile(ctx, "class A;")), "References[0]")
	wantError(t, failure(vitro.Compile(ctx, `using System.Text.RegularExpressions;
		partial class A { [GeneratedRegex("(")] private static partial Regex Open(); }`)), "Source.cs(2,", "SYSLIB1042")
}

func TestCompilationsDoNotHarmEachOther(t *testing.T) {
	must(vitro.Compile(t.Context(), "class Warm;"))
	var all sync.WaitGroup
	for i := range 4 {
		all.Go(func() {
			assembly, err := vitro.Compile(t.Context(), fmt.Sprintf("public static class N { public static int Is => %d; }", i))
			equal(t, err, nil)
			equal(t, must(loadCompiled(t, assembly).Call(t.Context(), "N::Is")), any(int32(i)))
		})
	}
	short, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	long := "class Long { int x; void F() { " + strings.Repeat("x++;", 100_000) + " } }"
	wantCause(t, failure(vitro.Compile(short, long)), context.DeadlineExceeded)
	all.Wait()
}

func BenchmarkCompile(b *testing.B) {
	const rule = "public static %s class Rule { public static int Apply(int[] all) => all.Where(n => n > %d).Sum(); }"
	for name, modifier := range map[string]string{"Plain": "", "Generators": "partial"} {
		b.Run(name, func(b *testing.B) {
			must(vitro.Compile(b.Context(), fmt.Sprintf(rule, modifier, -1)))
			for i := 0; b.Loop(); i++ {
				must(vitro.Compile(b.Context(), fmt.Sprintf(rule, modifier, i)))
			}
		})
	}
}
