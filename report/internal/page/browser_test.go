package page_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A browser is Chromium with one tab, in which one page after another is opened.
type browser struct {
	ctx      context.Context
	mu       sync.Mutex
	url      string
	troubles []any // console messages, exceptions, and requests for anything but the page
}

func startBrowser(t *testing.T) *browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium on PATH: install it to test the page in a browser")
	}
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		flags = append(flags, chromedp.NoSandbox) // Chromium will not start as root otherwise
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &browser{ctx: ctx}
	if err := chromedp.Listen(ctx, b.watch); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) watch(event any) {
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

// takeTroubles returns the troubles since it was last called.
func (b *browser) takeTroubles() []any {
	b.mu.Lock()
	defer b.mu.Unlock()
	troubles := slices.Clone(b.troubles)
	b.troubles = nil
	return troubles
}

// A tab is a page open in the browser.
type tab struct {
	*testing.T
	*browser
}

// open shows a page on a laptop's screen. The test fails if the page writes to the console or fetches anything.
func (b *browser) open(t *testing.T, page string) tab {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	b.mu.Lock()
	b.url = (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	b.mu.Unlock()
	p := tab{t, b}
	p.media("screen", "light")
	p.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(b.url))
	t.Cleanup(func() {
		if troubles := b.takeTroubles(); len(troubles) > 0 {
			t.Errorf("console messages or requests: %v", troubles)
		}
	})
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p tab) must(_ any, err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p tab) media(media, scheme string) {
	params := emulation.SetEmulatedMediaParams{Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	p.must(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, params))
}

// value evaluates an expression as a string. In it, $ finds an element, and $$ all visible ones.
func (p tab) value(expression string) string {
	p.Helper()
	const frame = `(($, $$) => String(%s))(s => document.querySelector(s), s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility()))`
	got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](fmt.Sprintf(frame, expression)))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return got
}

func (p tab) expect(what, expression, want string) {
	p.Helper()
	if got := p.value(expression); got != want {
		p.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (p tab) click(selector string) { p.do(chromedp.Click(chromedp.CSS(selector))) }

func (p tab) press(selector, keys string) {
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// text returns what the visible elements that match a selector say.
func (p tab) text(selector string) string {
	p.Helper()
	return p.value(fmt.Sprintf(`$$(%q).map(e => e.innerText.replace(/\s+/g, " ").trim()).join("|")`, selector))
}

func (p tab) says(selector, want string) {
	p.Helper()
	if got := p.text(selector); got != want {
		p.Errorf("%s: got %q, want %q", selector, got, want)
	}
}
