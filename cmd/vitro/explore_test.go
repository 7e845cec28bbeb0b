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
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser))
	options = append(options, chromedp.NoSandbox, chromedp.WindowSize(1500, 900))
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	p := page{t, ctx}
	p.do(chromedp.Navigate(address))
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

// until waits for a JavaScript condition, in which text(selector) is the text of all that matches.
func (p page) until(condition string) {
	p.Helper()
	const text = `const text = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent).join("\n");`
	question := chromedp.Evaluate[bool](fmt.Sprintf("(() => { %s return Boolean(%s); })()", text, condition))
	deadline := time.Now().Add(40 * time.Second)
	for !answer(p, question) {
		time.Sleep(10 * time.Millisecond)
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\n%s", condition, answer(p, chromedp.Evaluate[string]("document.body.innerText")))
		}
	}
}

func (p page) shows(selector, text string) {
	p.Helper()
	p.until(fmt.Sprintf("text(%q).includes(%s)", selector, strconv.QuoteToASCII(text)))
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

func (p page) photograph(name string) {
	if *screenshots != "" {
		must(p, os.WriteFile(filepath.Join(*screenshots, name+".png"), answer(p, chromedp.CaptureScreenshot()), 0o666))
	}
}

func TestExplore(t *testing.T) {
	p := openPage(t, explorer(t, "--timeout=2s"))
	p.shows("#code", "Player::score")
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
	p.hover(`#painted [data-line="23"]`)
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

	p.replace("i < 4", "i < 5")
	p.shows("#code", "mov edi, 0xa")
	p.replace("return sum;", "return som;")
	p.shows(`#painted .wrong[data-line="11"]`, "The name 'som' does not exist")
	p.photograph("error")
	p.replace("return som;", `Console.WriteLine("<img src=x>"); while (true) {`+kb.Enter+"}")
	p.shows("#painted", "while (true) {        }")
	p.shows("#il", `ldstr`)
	p.click("#run")
	p.shows("#output", "<img src=x>\nvitro: the program was stopped after 2s")
	p.until(`!document.querySelector("img") && text("#run") === "Run"`)
	p.click("#run")
	p.shows("#run", "Stop")
	p.click("#run")
	p.shows("#ending", "stopped")
	p.replace("while (true) {", `while (true) { Console.Write("more and more");`)
	p.click("#run")
	p.shows("#ending", "stopped after 256 KB of output")

	examples := [][2]string{{"struct counter", "0 0\n1 0"}, {"delegate or pointer", "6000"}, {"string layout", "first character: 5"}}
	for _, example := range examples {
		p.choose("#program", example[0])
		p.click("#run")
		p.shows("#output", example[1])
	}
}

// load goes to an address, once the page has nothing left to keep and so would not ask before leaving.
func (p page) load(address string) {
	p.Helper()
	p.until(`dispatchEvent(new Event("beforeunload", { cancelable: true }))`)
	p.do(chromedp.Navigate(address))
}

func TestExploreKeepsEdits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "żółw.cs")
	state := t.TempDir()
	write := func(legs string) {
		must(t, os.WriteFile(path, []byte("\ufeffclass Żółw\r\n{\r\n  int Legs() => "+legs+";\r\n}\r\n"), 0o666))
	}
	write("3")
	address := explorerWithState(t, state, path)
	p := openPage(t, address)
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
