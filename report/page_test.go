package report_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/logtriage/logtriage/report"
)

// markup would set a variable, or add an element with a data-planted attribute, if it were ever taken for HTML.
const markup = ` "'></title></text></svg></code><script data-planted>window.planted=1</script><img data-planted src=x onerror="window.planted=1">`

func TestPageOfManySignatures(t *testing.T) {
	page := write(t, shape{signatures: 5000, classes: 50, services: 20}.findings(), report.HTML, report.Options{})
	if len(page) >= 2_000_000 {
		t.Errorf("the page takes %d bytes", len(page))
	}
	if n := strings.Count(page, `id="s-`); n != 5000 || !strings.Contains(page, "are left out") {
		t.Errorf("%d signatures are listed, or the page does not say which of them lack details", n)
	}
}

// A tab is a page open in Chromium.
type tab struct {
	*testing.T
	ctx      context.Context
	url      string
	mu       sync.Mutex
	troubles []any // console messages, exceptions, and requests for anything but the page
}

func openTab(t *testing.T, page string) *tab {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium on PATH: install it to test the page in a browser")
	}
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		flags = append(flags, chromedp.NoSandbox) // Chromium will not start as root otherwise
	}
	ctx, stopClock := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stopClock)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &tab{T: t, ctx: ctx, url: (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()}
	if err := chromedp.Listen(ctx, b.watch); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate(b.url))
	return b
}

func (b *tab) watch(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != b.url {
			b.troubles = append(b.troubles, e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.troubles = append(b.troubles, e.Entry.Text)
	case *runtime.EventExceptionThrown:
		b.troubles = append(b.troubles, e.ExceptionDetails.Text)
	case *runtime.EventConsoleAPICalled:
		b.troubles = append(b.troubles, e.Type)
	}
}

func (b *tab) seen() []any {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.troubles)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// expect evaluates an expression in the page and compares it, as a string.
func (b *tab) expect(what, expression, want string) {
	b.Helper()
	if got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil || got != want {
		b.Errorf("%s: got %q, %v; want %q", what, got, err, want)
	}
}

func TestPageInBrowser(t *testing.T) {
	f := withEverything(shape{signatures: 12, classes: 4, services: 3, suffix: markup}.findings(), markup)
	b := openTab(t, write(t, f, report.HTML, report.Options{Inputs: []string{markup}, Flags: report.Flags{Grep: []string{markup}}}))
	const (
		counts  = `[...document.querySelectorAll("#signatures .row")].filter(r => r.checkVisibility()).map(r => r.children[3].textContent)`
		opened  = `[...document.querySelectorAll("#signatures > [open] .row")].map(r => r.children[3].textContent)`
		sample  = `document.querySelector("#signatures > [open] samp").innerText`
		paper   = `getComputedStyle(document.body).backgroundColor`
		byRank  = "1,2,3,4,5,6,7,8,9,10,11,12"
		byCount = chromedp.CSS("[data-sort=count]")
	)
	b.expect("at first", counts, byRank)
	b.do(chromedp.Click(byCount))
	b.expect("sorted by count", counts, "12,11,10,9,8,7,6,5,4,3,2,1")
	b.do(chromedp.Focus(byCount), chromedp.KeyEvent(kb.Enter))
	b.expect("reversed by keyboard", counts, byRank)

	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "FAULTaaab service-1"))
	b.expect("searched", counts, "5")
	b.expect("matches", `document.querySelector("output").value`, "1 of 12 match")
	b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 5) + kb.Enter)) // past the four sort buttons
	b.expect("opened by keyboard", opened, "5")
	b.expect("its sample", sample, "a sample"+markup)
	b.do(chromedp.Click(chromedp.CSS(".headline a")))
	b.expect("the cause's link clears the search", counts, byRank)
	b.expect("and opens its signature", opened, "1,5")
	b.expect("markup in log text", `[window.planted, document.querySelectorAll("[data-planted]").length]`, ",0")

	b.do(chromedp.EmulateViewport(360, 740))
	b.expect("wider than a phone", `document.documentElement.scrollWidth > innerWidth`, "false")
	for _, c := range []struct{ media, scheme, want string }{
		{"screen", "light", "rgb(255, 255, 255)"}, {"screen", "dark", "rgb(19, 22, 28)"}, {"print", "dark", "rgb(255, 255, 255)"},
	} {
		params := emulation.SetEmulatedMediaParams{Media: c.media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: c.scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, params); err != nil {
			t.Fatal(err)
		}
		b.expect(c.media+" in "+c.scheme, paper, c.want)
	}
	if troubles := b.seen(); len(troubles) > 0 {
		t.Errorf("console messages or requests: %v", troubles)
	}

	b.expect("a script the policy does not know", `(document.body.append(Object.assign(document.createElement("script"),
		{text: "window.planted=1"})), window.planted)`, "undefined")
	b.expect("a round trip, for the refusal to arrive", "1", "1")
	if len(b.seen()) == 0 {
		t.Error("the refusal of a script did not reach the console, so the console was not being watched")
	}

	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url), chromedp.Focus(chromedp.CSS("summary.row")), chromedp.KeyEvent(kb.Enter))
	b.expect("without scripts, the tools are hidden", `document.getElementById("tools").hidden`, "true")
	b.expect("without scripts", counts, byRank)
	b.expect("without scripts, a signature opens", sample, "a sample"+markup)
}
