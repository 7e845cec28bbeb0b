// The browser's protocol takes long to compile, and the race detector runs none of these tests.

//go:build !race

package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshots = flag.String("screenshots", "", "write pictures of the page into this `folder`")

// explorer starts the command, and returns its page's address.
func explorer(t testing.TB, args ...string) string { return explorerWithState(t, t.TempDir(), args...) }

// explorerWithState is given the folder in which edits are kept.
func explorerWithState(t testing.TB, state string, args ...string) string {
	command := exec.Command("vitro", append([]string{"explore"}, args...)...)
	command.Env = append(os.Environ(), "XDG_STATE_HOME="+state)
	printed, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() {
		must(t, command.Process.Signal(os.Interrupt))
		must(t, command.Wait())
	})
	address, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(address)
}

// A page is one in headless Chromium.
type page struct {
	testing.TB
	ctx context.Context
}

func openPage(t testing.TB, address string) page {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf(`these tests need Chromium, which "make test" obtains: %v`, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(cancel)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser))
	options = append(options, chromedp.NoSandbox)
	for _, name := range []string{"disable-gpu", "disable-quic", "disable-component-update"} {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	p := page{t, ctx}
	p.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(address))
	return p
}

func (p page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(p, chromedp.Do(p.ctx, actions...))
}

func answer[T any](p page, question chromedp.Action[T]) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, question)
	must(p, err)
	return value
}

// prelude is what scripts may use. text(selector) is the text of all that matches. isInView says that nothing around an element
// cuts it off, but for the end of a row of code.
const prelude = `
	const $ = (id) => document.getElementById(id);
	const text = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent).join("\n");
	const isInView = (e) => {
		const inner = e?.getBoundingClientRect();
		for (let around = e?.parentElement; around; around = around.parentElement) {
			const outer = around.getBoundingClientRect();
			if (inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1) return false;
			if (inner.right > outer.right + 1 && !e.matches(".row")) return false;
		}
		return inner?.height > 0;
	};`

func (p page) evaluate(statements string) {
	p.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("(() => { %s %s })()", prelude, statements)))
}

// until waits for a JavaScript condition.
func (p page) until(condition string) {
	p.Helper()
	question := chromedp.Evaluate[bool](fmt.Sprintf("(() => { %s return Boolean(%s); })()", prelude, condition))
	deadline := time.Now().Add(40 * time.Second)
	for !answer(p, question) {
		time.Sleep(10 * time.Millisecond)
		if time.Now().After(deadline) {
			p.photograph("failure")
			p.Fatalf("never true: %s\n%s", condition, answer(p, chromedp.Evaluate[string]("document.body.innerText")))
		}
	}
}

func (p page) shows(selector, text string) {
	p.Helper()
	p.until(fmt.Sprintf("text(%q).includes(%s)", selector, strconv.QuoteToASCII(text)))
}

func (p page) sees(selector string) {
	p.Helper()
	p.until(fmt.Sprintf("isInView(document.querySelector(%q))", selector))
}

func (p page) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// fill types over what a box has.
func (p page) fill(selector, typed string) {
	p.Helper()
	p.evaluate(fmt.Sprintf("const box = document.querySelector(%q); box.focus(); box.select();", selector))
	p.press(typed)
}

// paste puts a text in the place of the whole source.
func (p page) paste(source string) {
	p.Helper()
	p.evaluate(fmt.Sprintf(`
		$("source").value = %s;
		$("source").focus();
		$("source").dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));`, strconv.QuoteToASCII(source)))
}

// run presses Run, and waits for an ending that begins with some text.
func (p page) run(ending string) {
	p.Helper()
	p.click("#run")
	p.until(fmt.Sprintf(`text("#run") === "Run" && text("#ending").startsWith(%q)`, ending))
}

func (p page) choose(selector, text string) {
	p.Helper()
	p.shows(selector, text)
	const script = `{
		const s = document.querySelector(%q);
		s.selectedIndex = [...s.options].findIndex((o) => o.text.includes(%q));
		s.dispatchEvent(new Event("change"));
	}`
	p.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(script, selector, text)))
}

func (p page) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// replace selects some of the source, and types over it.
func (p page) replace(old, typed string) {
	p.Helper()
	const script = `{
		const s = document.getElementById("source"), at = s.value.indexOf(%q);
		s.focus();
		s.setSelectionRange(at, at + %d);
	}`
	p.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(script, old, len(old))), chromedp.KeyEvent(typed))
}

func (p page) hover(selector string) {
	p.Helper()
	const script = `{
		const r = document.querySelector(%q).getBoundingClientRect();
		[r.left + 90, r.top + 8]
	}`
	at := answer(p, chromedp.Evaluate[[2]float64](fmt.Sprintf(script, selector)))
	p.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))
}

// photograph takes a picture in each theme.
func (p page) photograph(name string) {
	if *screenshots == "" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		p.evaluate(fmt.Sprintf("document.documentElement.dataset.theme = %q;", theme))
		must(p, os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), answer(p, chromedp.CaptureScreenshot()), 0o666))
	}
}

// scratchExample is the one that tests type over.
const scratchExample = "struct counter"

// TestExplore has one browser for all its parts, and one server for those that need no flag or file. Any part can be run alone.
func TestExplore(t *testing.T) {
	address := explorer(t, "--timeout=2m")
	browser := openPage(t, address)
	for _, part := range []struct {
		name string
		test func(page)
	}{
		{"examples", page.showsExamples},
		{"errors", page.showsErrorsInFull},
		{"allocations", page.showsOwnAllocationsAtTheChosenTier},
		{"output", page.showsOutputAsItComes},
		{"generics", page.takesTypeArguments},
		{"typing", page.repaintsOnlyWhatChanged},
		{"tab", page.letsTabOut},
		{"contrast", page.hasContrast},
		{"passes", page.showsWhatEachPassMade},
		{"limits", page.limitsRuns},
		{"edits", page.keepsEdits},
		{"heap", page.drawsHeap},
	} {
		t.Run(part.name, func(t *testing.T) {
			p := page{t, browser.ctx}
			if answer(p, chromedp.Location()) != address {
				p.load(address)
			}
			p.choose("#program", scratchExample)
			part.test(p)
		})
	}
}

func (p page) showsExamples() {
	p.choose("#program", "two getters")
	p.shows("#code", "Player::score")
	p.until(`document.querySelector("header").offsetHeight < 60`)
	p.choose("#other", "get_Block")
	p.shows("#verdict", "IL: the same. Machine code: the same.")
	p.choose("#other", "get_Lambda")
	p.shows("#verdict", "IL: different. Machine code: different.")
	p.click("#run")
	p.shows("#output", "2400012")
	p.shows("#flame", "new System.Func<int>")
	p.shows("#ending", "exit status 0, in ")
	p.photograph("compare")
	p.choose("#other", "none")
	p.choose("#method", "Main")
	p.shows("#decisions", "new System.Func<int> on the heap: it is stored in Program::kept")
	p.evaluate(`$("editor").scrollTop = 1000;`)
	p.hover(`#painted .row:nth-child(23)`)
	p.shows("#il .linked", "get_Lambda")
	p.photograph("explore")

	p.choose("#program", "constant sum")
	p.shows("#code", "mov edi, 0x6")
	p.shows("#decisions", "loop unrolled")
	p.click("#switches summary")
	p.click("#passes [value=unroll]")
	p.shows("#decisions", "loop not unrolled: the pass is switched off")
	p.hover(`#il [data-line="10"]`)
	p.shows("#painted .linked", "sum += i;")
	p.shows("#code .linked", "add")
	p.click("#theme")
	p.click("#as-graph")
	p.until(`document.querySelector("#graph path.back")`)
	p.click("#switches summary")
	p.photograph("graph")
	p.click("#passes [value=unroll]")
	p.click("#as-graph")
	p.shows("#code", "mov edi, 0x6")
	p.do(chromedp.Focus(chromedp.CSS("#step")), chromedp.KeyEvent(kb.Home+kb.ArrowRight))
	p.shows("#step-name", "promote")
	p.shows("#ir .added", "phi")
	p.press(kb.ArrowRight + kb.ArrowRight)
	p.photograph("pass")

	p.replace("i < 4", "i < 5")
	p.shows("#code", "mov edi, 0xa")
	p.replace("return sum;", "return som;")
	p.shows("#errors", "Line 11: CS0103: The name 'som' does not exist")
	p.photograph("error")
	p.replace("return som;", "while (true) {"+kb.Enter+"}")
	p.shows("#painted", "while (true) {        }")

	p.choose("#tier", "quick")
	examples := [][2]string{{"struct counter", "0 0\n1 0"}, {"delegate or pointer", "6000"}, {"string layout", "first character: 5"}}
	for _, example := range examples {
		p.choose("#program", example[0])
		p.click("#run")
		p.shows("#output", example[1])
		p.shows("#run", "Run")
	}
	p.choose("#tier", "optimized")
}

func (p page) limitsRuns() {
	p.choose("#tier", "quick")
	p.paste(`Console.WriteLine("<img src=x>"); while (true) Console.Write("more and more");`)
	p.run("stopped after 256 KB of output")
	p.until(`text("#output").startsWith("<img src=x>") && !document.querySelector("img")`)

	p.load(explorer(p, "--timeout=200ms"))
	p.choose("#program", scratchExample)
	p.paste("while (true) { }")
	p.run("")
	p.shows("#output", "vitro: the program was stopped after 200ms")
	p.awaitKeeping()
}

// awaitKeeping waits until the page has nothing left to keep, and so would not ask before leaving.
func (p page) awaitKeeping() {
	p.Helper()
	p.until(`dispatchEvent(new Event("beforeunload", { cancelable: true }))`)
}

func (p page) load(address string) {
	p.Helper()
	p.awaitKeeping()
	p.do(chromedp.Navigate(address))
}

func (p page) keepsEdits() {
	t := p.TB
	path := filepath.Join(t.TempDir(), "żółw.cs")
	state := t.TempDir()
	write := func(legs string) {
		must(t, os.WriteFile(path, []byte("\ufeffclass Żółw\r\n{\r\n  int Legs() => "+legs+";\r\n}\r\n"), 0o666))
	}
	write("3")
	address := explorerWithState(t, state, path)
	p.load(address)
	p.shows(`#code [data-line="3"]`, "mov edi, 0x3")
	write("4")
	p.shows("#code", "mov edi, 0x4")

	// Neither touching the file nor reloading the page loses an edit.
	p.replace("4", "5")
	p.shows("#code", "mov edi, 0x5")
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	p.load(address)
	p.shows("#code", "mov edi, 0x5")
	p.until(`document.getElementById("notice").hidden && text("#save") === "Save"`)

	// A change to the file is announced, and both texts stay, also for another server.
	write("6")
	p.until(`!document.getElementById("notice").hidden && text("#painted").includes("5") && text("#save") === "Overwrite the file"`)
	p.photograph("changed")
	p.click("#show-file")
	p.shows("#code", "mov edi, 0x6")
	p.replace("6", "7")
	p.choose("#program", "constant sum")
	p.replace("i < 4", "i < 5")
	p.load(explorerWithState(t, state, path))
	p.shows("#code", "mov edi, 0x7")
	p.choose("#program", "constant sum (edited)")
	p.shows("#code", "mov edi, 0xa")
	p.click("#discard")
	p.shows("#code", "mov edi, 0x6")
	p.choose("#program", "as edited here")
	p.shows("#code", "mov edi, 0x5")

	// Saving keeps the file's encoding and its ends of lines.
	p.click("#save")
	p.until(`document.getElementById("save").hidden`)
	saved, err := os.ReadFile(path)
	must(t, err)
	if want := "\ufeffclass Żółw\r\n{\r\n  int Legs() => 5;\r\n}\r\n"; string(saved) != want {
		t.Errorf("saved %q, want %q", saved, want)
	}
	p.choose("#program", "żółw.cs (edited)")
	p.shows("#code", "mov edi, 0x7")
	p.awaitKeeping()
}

func TestExploreRefusesStrangers(t *testing.T) {
	home, token, _ := strings.Cut(explorer(t), "?")
	for _, each := range []struct {
		path, host, origin string
		want               int
	}{
		{"api/start?" + token, "", "", http.StatusOK},
		{"api/start?token=guess", "", "", http.StatusForbidden},
		{"api/run", "", "", http.StatusForbidden},
		{"api/save", "", "", http.StatusForbidden},
		{"api/keep?" + token, "", "", http.StatusBadRequest},
		{"api/start?" + token, "example.com", "", http.StatusForbidden},
		{"api/start?" + token, "", "http://example.com", http.StatusForbidden},
		{"api/run?" + token, "", "", http.StatusBadRequest},
	} {
		body := strings.NewReader(`{"build": "/bin/true"}`)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, home+each.path, body)
		must(t, err)
		request.Header.Set("Origin", each.origin)
		if each.host != "" {
			request.Host = each.host
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != each.want {
			t.Errorf("%+v: got %s", each, response.Status)
		}
	}
}

// BenchmarkExploreKey is the time from a key to the next frame, in a source of 2,000 lines.
func BenchmarkExploreKey(b *testing.B) {
	p := openPage(b, explorer(b))
	p.shows("#code", "Player::score")
	p.paste("int sum = 0; // here\n" + strings.Repeat("sum += 2 * sum + \"text\".Length;\n", 2000) + "unfinished")
	p.shows("#errors", "Line 2002")
	p.replace("here", "x")
	for b.Loop() {
		p.press("x")
		p.do(chromedp.Evaluate[chromedp.Void]("new Promise(requestAnimationFrame)", chromedp.EvalAwaitPromise))
	}
}

// BenchmarkExploreEdit is the time from a key to the new machine code.
func BenchmarkExploreEdit(b *testing.B) {
	p := openPage(b, explorer(b))
	p.choose("#program", "constant sum")
	p.shows("#code", "mov edi, 0x6")
	for start := 0; b.Loop(); start++ {
		p.replace(fmt.Sprint("sum = ", start), fmt.Sprint("sum = ", start+1))
		p.shows("#code", fmt.Sprintf("mov edi, %#x", start+7))
	}
}
