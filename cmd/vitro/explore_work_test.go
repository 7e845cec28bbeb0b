//go:build !race

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	pprof "github.com/google/pprof/profile"
)

func (p page) showsErrorsInFull() {
	p.paste(`var d = new Dictionary<string, List<int>>(); d.Add("a", new List<string>());`)
	p.shows("#errors", "to 'System.Collections.Generic.List<int>'")
	p.sees("#errors .message")
	p.photograph("long-error")
	p.press(kb.F8)
	p.until(`document.activeElement === $("source") && $("source").value.slice($("source").selectionStart).startsWith("new List<string>")`)
	p.until(`$("editor").scrollLeft > 0`)

	p.paste("int sum = 0;\n" + strings.Repeat("sum++;\n", 59) + "som++;\n" + strings.Repeat("sum++;\n", 60))
	p.shows("#errors", "Line 61: CS0103")
	p.shows("#painted .wrong", "som++;")
	p.sees("#painted .wrong")

	// While one types elsewhere the caret stays in view, and the list leads to the error.
	p.replace("int sum", "int sun")
	p.shows("#errors", "Line 2: ")
	p.replace("int sun", "int sum")
	p.until(`text("#state") === "1 error (F8)" && text("#errors").startsWith("Line 61")`)
	p.sees("#painted .row:first-child")
	p.click("#errors button")
	p.sees("#painted .wrong")
}

const smallAllocations = `class Box<T>
{
    public T[] Pair => new T[2];
}
class Point { public int X; }
static class Program
{
    static object? kept;
    static int Sum()
    {
        int sum = 0;
        for (int i = 0; i < 1000; i++)
            sum += new Point { X = i }.X;
        return sum;
    }
    static int Main()
    {
        kept = new byte[1_000_000];
        kept = new Box<int>().Pair;
        return Sum() - 499500;
    }
}`

func (p page) showsOwnAllocationsAtTheChosenTier() {
	p.paste(smallAllocations)
	p.choose("#method", "Sum")
	p.shows("#decisions", "new Point kept off the heap")
	p.run("exit status 0")
	p.shows("#lines", "1,000,024 Bline 181 × byte[]")
	p.shows("#lines", "32 Bline 31 × int[]")
	p.until(`!text("#lines").includes("Point") && !text("#flame").includes("start-up")`)
	p.sees("#lines button:last-child")

	p.click(`#lines [title^="line 3"]`)
	p.until(`$("method").value === "Box<T>::get_Pair()" && $("method-args").querySelector("input").value === "int"`)
	p.shows("#painted .linked", "new T[2]")
	p.until(`document.querySelector("#code .linked")`)
	p.photograph("allocations")
	p.click(`#flame [title^="Program::Main(), line 19"]`)
	p.shows("#painted .linked", "new Box<int>().Pair")
	p.shows("#il .linked", "get_Pair")
	p.shows("#flame", "new int[] 32 B")
	p.click("#with-rest")
	p.shows("#flame", "start-up")
	p.click("#with-rest")

	p.choose("#tier", "quick")
	p.shows(".earlier", "of other settings")
	p.run("exit status 0")
	p.shows("#lines", "24,000 Bline 131,000 × Point")
	p.choose("#tier", "optimized")
}

func (p page) showsOutputAsItComes() {
	gate := filepath.Join(p.TempDir(), "gate")
	p.paste(fmt.Sprintf(`for (int i = 0; i < 300; i++) Console.WriteLine("żółw " + i);
while (!File.Exists(%q)) Thread.Sleep(10);
Fall(20);
static int Fall(int depth) => depth == 0 ? throw new Exception("the floor") : Fall(depth - 1) + 1;`, gate))
	p.choose("#tier", "quick")
	p.click("#run")
	p.shows("#output", "żółw 299")
	p.until(`text("#run") === "Stop" && $("output").scrollTop + $("output").clientHeight > $("output").scrollHeight - 8`)
	p.click("#run")
	p.until(`text("#ending") === "stopped" && text("#output").includes("299")`)

	// A run ends with its program's turn on the page.
	p.click("#run")
	p.until(`text("#run") === "Stop" && text("#output").includes("299")`)
	p.choose("#program", "two getters")
	p.until(`text("#run") === "Run" && text("#output") === "" && text("#ending") === ""`)
	p.choose("#program", scratchExample)

	must(p, os.WriteFile(gate, nil, 0o666))
	p.run("")
	p.shows("#output .exception", "Unhandled exception. System.Exception: the floor")
	p.until(`Math.abs(document.querySelector(".exception").getBoundingClientRect().top - $("output").getBoundingClientRect().top) < 20`)
	p.photograph("exception")

	p.replace("300", "3")
	p.shows(".earlier", "of an earlier text")
	p.photograph("earlier")
	p.press("00")
	p.until(`!document.querySelector(".outdated")`)

	// The listings of one program do not stay beside another that has none.
	p.replace("Fall(20)", "Fall(")
	p.shows("#errors", "Line 3")
	p.choose("#program", "two getters")
	p.shows("#code", "Player::score")
	p.choose("#program", scratchExample)
	p.shows("#errors", "Line 3")
	p.until(`text("#il, #code").trim() === ""`)
	p.choose("#tier", "optimized")
}

func (p page) takesTypeArguments() {
	p.paste(`static class Sizes
{
    static int Plain() => 77;
    static unsafe int Of<T>() where T : unmanaged => sizeof(T) * 100;
}`)
	p.choose("#method", "Of<T>")
	p.shows("#code", "mov edi, 0x190")
	p.fill("#method-args input", "long")
	p.shows("#code", "mov edi, 0x320")
	p.fill("#method-args input", "[System.Collections]SortedSet<int>")
	p.until(`/SortedSet.*violates the constraint/.test(text("#obstacle"))`)
	p.fill("#method-args input", "long")

	p.choose("#other", "Of<T>")
	p.shows("#first", "0x320")
	p.shows("#second", "0x190")
	p.photograph("generic")
	p.fill("#other-args input", "Nothing")
	p.shows("#obstacle", `Beside: there is no type "Nothing"`)
	p.choose("#method", "Plain")
	p.shows("#code", "mov edi, 0x4d")
	p.sees("#code .row")
	p.choose("#other", "none")
}

func (p page) repaintsOnlyWhatChanged() {
	p.paste("int first = 0;\n" + strings.Repeat("first++;\n", 400) + "// */\nreturn first;")
	p.evaluate(`
		window.touched = new Set();
		new MutationObserver((all) => all.forEach(({ target, addedNodes }) => {
			addedNodes.forEach((node) => touched.add(target === $("painted") ? node : target));
		})).observe($("painted"), { childList: true, subtree: true });`)
	const isCopy = `text("#painted .row") === $("source").value && $("numbers").lastChild.textContent == $("painted").children.length`
	p.replace("0;", "1;"+kb.Enter+kb.Enter+kb.Backspace)
	p.until(isCopy + ` && touched.size > 0 && touched.size <= 6`)

	// A comment's colour reaches as far as the comment does.
	p.press("/*")
	p.until(isCopy + ` && document.querySelectorAll("#painted .comment").length === 402 && text("#painted .keyword") === "int\nreturn"`)
	p.press(kb.Backspace + kb.Backspace)
	p.until(isCopy + ` && text("#painted .comment") === "// */"`)
}

func (p page) letsTabOut() {
	p.paste("return;")
	p.replace("return;", kb.Backspace+kb.Tab+"return;")
	p.until(`$("source").value === "    return;"`)
	p.shows("#hint", "Esc and then Tab moves on")
	p.sees("#hint")
	p.press(kb.Escape + kb.Tab)
	p.until(`document.activeElement !== $("source")`)

	// Tabbing through the page passes the source, and leaves it as it was.
	p.do(chromedp.Focus(chromedp.CSS("#save")))
	p.press(kb.Tab)
	p.until(`document.activeElement === $("source")`)
	p.press(kb.Tab)
	p.until(`document.activeElement !== $("source") && $("source").value === "    return;"`)
}

// hasContrast holds each colour of text on each colour of row against the 4.5 that WCAG asks for.
func (p page) hasContrast() {
	const script = `{
		const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((part) => part / 255)
			.map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
			.reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
		const faint = [], row = document.getElementById("ir").appendChild(document.createElement("div"));
		const span = row.appendChild(document.createElement("span"));
		for (document.documentElement.dataset.theme of ["dark", "light"])
			for (row.className of ["row linked", "row exact", "row added", "row removed", "row removed exact"])
				for (span.className of ["", "comment", "string", "number", "label", "keyword", "operation"]) {
					const ratio = luminance(getComputedStyle(span).color) / luminance(getComputedStyle(row).backgroundColor);
					if (Math.max(ratio, 1 / ratio) < 4.5 || getComputedStyle(row).opacity < 1)
						faint.push([document.documentElement.dataset.theme, row.className, span.className, ratio].join(" "));
				}
		row.remove();
		faint.join("\n")
	}`
	if faint := answer(p, chromedp.Evaluate[string](script)); faint != "" {
		p.Errorf("too faint:\n%s", faint)
	}
}

func (p page) showsWhatEachPassMade() {
	p.paste(`static class Late
{
    static int Sum(int[] a)
    {
        int sum = 0;
` + strings.Repeat("        a[sum & 7] ^= a[a[0]];\n", 6) + `        for (int i = 0; i < 4; i++)
            sum += i;
        return sum;
    }
}`)
	p.shows("#il", "Late::Sum")
	p.do(chromedp.Focus(chromedp.CSS("#step")), chromedp.KeyEvent(kb.Home))
	hasScrolled := false
	for range answer(p, chromedp.Evaluate[int](`Number(document.getElementById("step").max)`)) {
		p.press(kb.ArrowRight)
		p.until(`isInView(document.querySelector("#ir .added") ?? document.querySelector("#ir .removed") ?? $("ir").firstChild)`)
		hasScrolled = hasScrolled || answer(p, chromedp.Evaluate[bool](`document.getElementById("ir").scrollTop > 0`))
	}
	if !hasScrolled {
		p.Error("no pass changed anything below the fold")
	}

	// What is left of an unrolled loop is not pushed out by the lines that went.
	p.paste("class Short { int Sum() { int sum = 0; for (int i = 0; i < 4; i++) sum += i; return sum; } }")
	p.shows("#code", "mov edi, 0x6")
	p.do(chromedp.Focus(chromedp.CSS("#step")), chromedp.KeyEvent(kb.Home))
	for range answer(p, chromedp.Evaluate[int](`Number(document.getElementById("step").max)`)) {
		p.press(kb.ArrowRight)
		if answer(p, chromedp.Evaluate[bool](`document.querySelectorAll("#ir details .removed").length > 20`)) {
			p.shows("#ir summary", "lines removed")
			p.sees("#ir > :last-child")
			p.photograph("folded")
			return
		}
	}
	p.Error("no pass removed the unrolled loop")
}

// snapshotOf writes a heap in which each path, from its root to a type, has objects of 100 bytes.
func (p page) snapshotOf(objectsByPath map[string]int64) string {
	snapshot := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: "bytes"}}}
	for path, objects := range objectsByPath {
		sample := &pprof.Sample{Value: []int64{objects, 100 * objects}}
		for _, step := range slices.Backward(strings.Split(path, " / ")) {
			function := &pprof.Function{ID: uint64(len(snapshot.Function) + 1), Name: step}
			location := &pprof.Location{ID: function.ID, Line: []pprof.Line{{Function: function}}}
			snapshot.Function = append(snapshot.Function, function)
			snapshot.Location = append(snapshot.Location, location)
			sample.Location = append(sample.Location, location)
		}
		snapshot.Sample = append(snapshot.Sample, sample)
	}
	file, err := os.Create(filepath.Join(p.TempDir(), "heap.pprof"))
	must(p, err)
	must(p, snapshot.Write(file))
	must(p, file.Close())
	return file.Name()
}

func (p page) drawsHeap() {
	p.load(explorer(p, "--heap", p.snapshotOf(map[string]int64{
		"static Bus::Changed / Action / Listener":          1000,
		"static Bus::Changed / Action / Listener / byte[]": 8000,
		"static Cache::items / byte[]":                     997,
		"thread 1 / <img src=x>":                           2,
		"handles / string":                                 1,
	})))
	p.shows("#summary", "heap.pprof: 1,000,000 B in 10,000 objects")
	p.shows("#types button:nth-child(2)", "899,700 B8,997 objectsbyte[]")
	p.shows("#flame", "static Bus::Changed 900,000 B")
	p.shows("#flame", "Listener 900,000 B")
	p.photograph("heap")
	p.click(`#flame [title^="2 more"]`)
	p.shows("#flame", "<img src=x> 200 B")
	p.click("#types button:nth-child(3)")
	p.shows("#flame", "static Bus::Changed 100,000 B")
	p.until(`!text("#flame").includes("Cache") && !document.querySelector("img")`)

	said, err := exec.Command("vitro", "explore", "--heap", "explore_test.go").CombinedOutput()
	if err == nil || !strings.Contains(string(said), "explore_test.go is no heap snapshot") {
		p.Errorf("a file that is no profile gave %v: %s", err, said)
	}
}
