package host_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vitro/vitro/internal/compiler/ir"
	"github.com/vitro/vitro/internal/dotnet/app"
	"github.com/vitro/vitro/internal/host"
	"github.com/vitro/vitro/internal/runtime/engine"
	"github.com/vitro/vitro/internal/testing/sdktest"
)

// largeShapes are what generators write. Each odd part is repeated, with # as its number and @ as that of another.
var largeShapes = map[string][]string{
	"Locals":   {"", "long v#=x*#;", "for(int k=0;k<x;k++){", "if(v#>k)v#+=v@;", "}", "t+=v#;"},
	"Straight": {"", "long v#=x*#+a[#];", "", "t=t*3+v#/7+Less(v@,#);"},
	"Loops":    {"", "for(int i=0;i<x;i++)t+=a[i]^#; for(int i=0;i<3;i++)t=t*5+i;"},
	"Cases":    {"for(int k=0;k<a.Length;k++)switch(a[k]){", "case #:t+=x*#;x^=@;break;", "}"},
	"Catches":  {"", "long v#=x+#;", "", "try{t+=Call(v#);}catch(FormatException){t-=v@;}"},
	"Exits":    {"try{", "if(a[#]==x+200)goto l#;", "}finally{", "t+=Less(t,#);", "}", "l#:t=t*3+#;"},
}

func largeMethod(name string, parts []string, count int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "public static long %s%d(int x,int[] a){long t=0;", name, count)
	for i, part := range parts {
		if i%2 == 0 {
			text.WriteString(part)
			continue
		}
		for n := range count {
			text.WriteString(strings.NewReplacer("#", fmt.Sprint(n), "@", fmt.Sprint((7*n+1)%count)).Replace(part))
		}
	}
	return text.String() + "return t;}\n"
}

// TestLargeMethodsGrowInProportion counts values and bytes, which stand for time and memory. Quick code is the reference
// for what the methods compute.
func TestLargeMethodsGrowInProportion(t *testing.T) {
	const small, factor = 300, 4
	names := slices.Sorted(maps.Keys(largeShapes))
	source := "using System; using System.Linq; var a = Enumerable.Range(0, 2000).ToArray(); long sum = 0;\n"
	class := "static class Large { static long Less(long a, int b) => a > b ? a - b : b;\n" +
		"static long Call(long x) => x % 97 == 0 ? throw new FormatException() : x;\n"
	for _, name := range names {
		source += fmt.Sprintf("sum = sum * 31 + Large.%s%d(3, a);\n", name, small*factor)
		class += largeMethod(name, largeShapes[name], small) + largeMethod(name, largeShapes[name], small*factor)
	}
	program, err := app.Load(sdktest.Program(t, "Large", source+"return (int)((ulong)sum % 1000003);\n"+class+"}"), sdktest.Framework(t))
	if err != nil {
		t.Fatal(err)
	}
	var results []int
	for _, tier := range []engine.Tier{engine.Quick, engine.Optimized} {
		h, err := host.New(host.Config{App: program, JIT: engine.Config{Tier: tier}, Stderr: t.Output()})
		if err != nil {
			t.Fatal(err)
		}
		measure := func(name string, count int) (values, bytes int) {
			m := h.Main.FindType("Large").MethodNamed(fmt.Sprint(name, count), 2)
			compiled := h.Engine.Inspect(m, func(_ string, f *ir.Func) { values = f.Arena().NumValues() })
			return values, len(compiled.Object.Bytes)
		}
		for _, name := range names {
			values, bytes := measure(name, small)
			if moreValues, moreBytes := measure(name, small*factor); moreValues > (factor+1)*values || moreBytes > (factor+2)*bytes {
				t.Errorf("%s at tier %d grows from %d values and %d bytes to %d and %d", name, tier, values, bytes, moreValues, moreBytes)
			}
		}
		outcome, err := h.Run(nil)
		if err != nil || outcome.Err != nil {
			t.Fatal(err, outcome.Err)
		}
		results = append(results, outcome.Status)
	}
	if results[0] != results[1] {
		t.Errorf("quick code gives %d, and optimized code %d", results[0], results[1])
	}
}
