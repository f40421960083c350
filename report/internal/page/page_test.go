package page_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

func recorded(name string) string { return "../../../testdata/systems/" + name + "/logs" }

func scan(t *testing.T, inputs ...string) *aggregate.Tally {
	t.Helper()
	tally, err := aggregate.Scan(t.Context(), ingest.Open(inputs, ingest.OpenOptions{}), aggregate.Options{})
	if err != nil || tally.Stats().Lines == 0 {
		t.Fatalf("nothing was read of %v: %v", inputs, err)
	}
	return tally
}

func write(t *testing.T, f *severity.Findings, format report.Format, opts report.Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := report.Write(&out, f, format, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (b *browser) triage(t *testing.T, inputs ...string) (tab, *severity.Findings) {
	f := severity.Assess(scan(t, inputs...), nil)
	return b.open(t, write(t, f, report.HTML, report.Options{Inputs: inputs})), f
}

func TestInBrowser(t *testing.T) {
	b := startBrowser(t)
	for name, test := range map[string]func(*testing.T, *browser){
		"first screen": testFirstScreen, "map": testMap, "filters": testFilters, "search and sort": testSearchAndSort,
		"chart values": testChartValues, "copying": testCopying, "phone": testPhone, "print": testPrint,
		"log text stays text": testInert, "without script": testWithoutScript,
	} {
		t.Run(name, func(t *testing.T) { test(t, b) })
	}
}

func testFirstScreen(t *testing.T, b *browser) {
	const inView = `$$("main *").filter(e => e.matches(".warning, .state, h1, h2, dd, samp") && e.getBoundingClientRect().bottom <= innerHeight).map(e => e.innerText).join("\n")`
	titles := map[string]bool{}
	for name, wants := range map[string][]string{
		"shop/pg-stopped":              {"Incident, still going on", "requests have failed", "Since 05:44:55", "postgresql was shut down", "received fast shutdown request"},
		"shop/pg-stopped-localtime":    {"Check the zone", "--tz +01:00", "Incident, still going on", "received fast shutdown request"},
		"media/storage-quota":          {"Incident, now over", "32 of ", "06:33:35 to 06:34:28", "POST /api/uploads", "Bucket quota exceeded"},
		"media/bad-canary":             {"Incident, still going on", "=catalog-82fxp5fgn-fksnv", "(version 2.15.0) was deployed", "nil pointer", "main.go:18"},
		"shop/healthy-a":               {"No incident\n"},
		"media/healthy-rolling-deploy": {"No incident\n"},
	} {
		p, f := b.triage(t, recorded(name))
		screen := p.value(inView)
		if !strings.HasPrefix(screen, wants[0]) {
			t.Errorf("%s does not open with %q:\n%s", name, wants[0], screen)
		}
		for _, want := range wants[1:] {
			if _, rest, found := strings.Cut(screen, want); found {
				screen = rest
			} else {
				t.Errorf("%s: the first screen does not go on to %q:\n%s", name, want, screen)
			}
		}
		p.expect(name+": anything is red", `$$(".cause, .part.root, .part.hit, .band, rect.hot, .harm").length > 0`, fmt.Sprint(f.Incident != nil))
		if title := p.value("document.title"); titles[title] || !strings.Contains(title, name) {
			t.Errorf("%s has the title %q", name, title)
		} else {
			titles[title] = true
		}
	}
}

func testMap(t *testing.T, b *browser) {
	// The two ends of each link, as the parts that they touch.
	const ends = `$$(".map path.spread").map(path => [path.getTotalLength(), 0].map(length => {
		const at = path.getPointAtLength(length).matrixTransform(path.getScreenCTM());
		return $$(".part").find(part => {
			const box = part.getBoundingClientRect();
			return at.x > box.left && at.x < box.right && at.y > box.top - 2 && at.y < box.bottom + 2;
		})?.querySelector("b").innerText;
	}).join(" to ")).sort()`
	p, _ := b.triage(t, recorded("media/storage-quota"))
	for _, width := range []int64{1280, 390} {
		p.do(chromedp.EmulateViewport(width, 800))
		p.expect("the chain", ends, "gateway to traefik,minio to uploads,uploads to gateway")
	}
	p.says(".part.root", "minio likely cause")
	p.says(".part.hit", "3 traefik proxy|2 gateway app|1 uploads app")
	p.says(".part.unlogged", "analytics no log")
	p.says(".marks p", "06:33:35 "+p.text(".cause h2")+"|06:34:28 the incident ended")
	p.click(".part.root")
	p.expect("a part leads to its signatures", `$("#service").selectedOptions[0].text`, "minio")
}

func (p tab) choose(service string) {
	p.value(fmt.Sprintf(`($("#service").selectedIndex = [...$("#service").options].findIndex(o => o.text == %q), $("#service").dispatchEvent(new Event("change")))`, service))
}

const rows = `$$("#signatures .row").map(r => r.children[1].textContent.slice(0, 6) + " " + r.children[3].textContent)`

func testFilters(t *testing.T, b *browser) {
	const all = "All services"
	for _, name := range []string{"media/node-frozen", "shop/healthy-deploy"} {
		p, f := b.triage(t, recorded(name))
		var summary struct {
			Services   map[string]any
			Signatures []struct {
				ID, Severity string
				Count        int64
				Services     map[string]int64
			}
		}
		if err := json.Unmarshal([]byte(write(t, f, report.JSON, report.Options{All: true})), &summary); err != nil {
			t.Fatal(err)
		}
		var chosen []string
		check := func(service string) {
			var want []string
			var records int64
			for _, s := range summary.Signatures {
				s.Services[all] = s.Count
				if n := s.Services[service]; n > 0 && (chosen == nil || slices.Contains(chosen, s.Severity)) {
					want, records = append(want, s.ID[:6]+" "+words.Count(n)), records+n
				}
			}
			p.choose(service)
			p.expect(fmt.Sprint(name, service, chosen), rows, strings.Join(want, ","))
			if got, want := p.text("#matches"), words.Of(len(want), "signature")+" with "+words.Of(records, "record"); !strings.HasPrefix(got, want) {
				t.Errorf("%s, %s, %v: got %q, want %q", name, service, chosen, got, want)
			}
		}
		for _, severity := range []string{"low", "high", ""} {
			for _, service := range append(slices.Sorted(maps.Keys(summary.Services)), all) {
				check(service)
			}
			if severity != "" {
				p.press("#severities [value="+severity+"]", kb.Enter)
				chosen = append(chosen, severity)
			}
		}
	}

	// A page that cannot list every signature still counts them all.
	f := severity.Assess(scan(t, recorded("media/node-frozen")), nil)
	budget := len(write(t, f, report.HTML, report.Options{})) / 3
	for _, s := range f.Signatures {
		s.Template += strings.Repeat(" long", budget/len(f.Signatures)/4)
	}
	p := b.open(t, write(t, f, report.HTML, report.Options{Budget: budget}))
	p.says("#matches", words.Of(len(f.Signatures), "signature")+" with "+words.Of(f.Period.Records, "record")+"; "+p.value(rows+".length")+" listed")
}

func testSearchAndSort(t *testing.T, b *browser) {
	p, f := b.triage(t, recorded("shop/pg-stopped"))
	const counts = `$$("#signatures .row").map(r => Number(r.children[3].textContent.replaceAll(",", "")))`
	p.click("[data-sort=count]")
	p.choose("nginx")
	p.expect("sorted by the service's counts", counts, p.value(counts+".sort((a, b) => b - a)"))
	p.press("[data-sort=count]", kb.Enter)
	p.expect("reversed by keyboard", counts, p.value(counts+".sort((a, b) => a - b)"))

	// The port is masked in the templates, and stands only in the samples.
	p.choose("worker")
	p.press("#search", "REFUSED 47114")
	p.says("#matches", "1 signature with 2 records, in worker, matching “REFUSED 47114”")
	linked := p.value(`$(".chain a").hash.replace("#s-", "")`)
	p.click(".chain a")
	p.expect("a link clears the filters", rows+".length", strconv.Itoa(len(f.Signatures)))
	p.says("#signatures > [open] .row > code", linked)
}

func testChartValues(t *testing.T, b *browser) {
	p, _ := b.triage(t, recorded("media/storage-quota"))
	const chart = "#impact figure"
	p.press(chart, kb.Home)
	var failed int
	for previous, reading := "", p.text(chart+" output"); reading != previous; previous, reading = reading, p.text(chart+" output") {
		_, last, _ := strings.Cut(reading, "failed: ")
		n, _ := strconv.Atoi(last)
		failed += n
		p.do(chromedp.KeyEvent(kb.ArrowRight))
	}
	if failed != 32 {
		t.Errorf("the arrow keys read %d failed requests, and 32 failed", failed)
	}

	p.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateTouch))
	const cell = `$(".heat .h5")`
	p.value(cell + `.scrollIntoView({block: "center"})`)
	var x, y float64
	if _, err := fmt.Sscan(p.value(`(r => (r.x + r.width / 2) + " " + (r.y + r.height / 2))(`+cell+`.getBoundingClientRect())`), &x, &y); err != nil {
		t.Fatal(err)
	}
	p.must(chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}}))
	p.must(chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}))
	tapped := p.text("figure:has(.heat) output:not(:empty)")
	var clock string
	var errors, records int
	if _, err := fmt.Sscanf(p.value(cell+".textContent"), "%s %d errors in %d records", &clock, &errors, &records); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(tapped, "uploads · "+strings.TrimSuffix(clock, ":")) || !strings.HasSuffix(tapped, fmt.Sprintf("records: %d · errors: %d", records, errors)) {
		t.Errorf("a tap on %s with %d errors in %d records reads %q", clock, errors, records, tapped)
	}
}

func testCopying(t *testing.T, b *browser) {
	copied := func(p tab, button string) string {
		p.value(`navigator.clipboard.writeText = async text => void (window.copied = text)`)
		p.press(button, kb.Enter)
		return p.value("window.copied")
	}
	logs := recorded("shop/pg-stopped")
	p, f := b.triage(t, logs)
	if got, want := copied(p, ".cause .command button"), "logtriage show --timeline --cause "+f.Causes[0].ID[:6]+" "+logs; got != want {
		t.Errorf("copied %q, want %q", got, want)
	}
	if got, want := copied(p, ".chain .place button"), logs+"/postgresql.log.zst:1"; got != want {
		t.Errorf("copied %q, want %q", got, want)
	}

	inputs := slices.Repeat([]string{"one-of-many.log"}, 500)
	page := write(t, f, report.HTML, report.Options{Inputs: inputs})
	if got := copied(b.open(t, page), ".cause .command button"); strings.Contains(page, "INPUT...") || !slices.Equal(strings.Fields(got)[5:], inputs) {
		t.Errorf("of 500 inputs, copied %.200q", got)
	}
}

// cutOff finds text that reaches beyond the screen or its own box.
const cutOff = `$$("body *").filter(e => {
	if (![...e.childNodes].some(n => n.nodeType == Node.TEXT_NODE && n.data.trim()) || e.matches("title, option")) return false;
	const box = e.getBoundingClientRect();
	return box.left < 0 || box.right > innerWidth || e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1 && e instanceof HTMLElement;
}).map(e => e.outerHTML.slice(0, 100))`

func testPhone(t *testing.T, b *browser) {
	for name, baseline := range map[string]string{"media/bad-canary": "media/healthy-quiet-1", "shop/healthy-deploy": "shop/healthy-a"} {
		p := b.open(t, write(t, severity.Assess(scan(t, recorded(name)), scan(t, recorded(baseline))), report.HTML, report.Options{}))
		p.do(chromedp.EmulateViewport(390, 800))
		p.click("#signatures summary")
		p.expect(name+": cut off", cutOff, "")
		p.expect(name+": wider than the screen", `document.documentElement.scrollWidth > innerWidth`, "false")
	}
}

func testPrint(t *testing.T, b *browser) {
	p, _ := b.triage(t, recorded("shop/pg-stopped"))
	const paper = `getComputedStyle(document.body).backgroundColor`
	p.media("screen", "dark")
	p.expect("in the dark", paper, "rgb(15, 18, 24)")
	p.choose("worker")
	p.press("#search", "refused")
	p.media("print", "dark")
	p.expect("on paper", paper, "rgb(255, 255, 255)")
	p.says("#result", "1 signature with 2 records, in worker, matching “refused”")
	p.says("input, select, .command button", "")
	p.expect("charts that can be parted from their captions",
		`$$(".plot").map(e => e.closest("figure")).filter(f => !f.querySelector("figcaption") || getComputedStyle(f).breakInside != "avoid").length`, "0")
}

// markup would set a variable, or add an element with a data-planted attribute, if it were ever taken for HTML.
const markup = `"'></title></text></svg></option></select></code><script data-planted>window.planted=1</script><img data-planted src=x onerror="window.planted=1">`

// plantedLog writes a log with markup in every text, in which two services begin to fail.
func plantedLog(t *testing.T) string {
	var log bytes.Buffer
	for second := range 600 {
		for _, service := range []string{`<i data-planted>a`, `"><i data-planted>b`} {
			record := map[string]any{
				"time": time.Unix(1773100000+int64(second), 0).UTC(), "level": "info", "msg": "served " + markup, "service": service, markup: markup,
			}
			if second > 400 {
				record["level"], record["msg"], record["trace_id"] = "error", "it broke "+markup, fmt.Sprint(second, markup)
			}
			if err := json.NewEncoder(&log).Encode(record); err != nil {
				t.Fatal(err)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "app.jsonl")
	if err := os.WriteFile(path, log.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func testInert(t *testing.T, b *browser) {
	f := severity.Assess(scan(t, plantedLog(t)), nil)
	p := b.open(t, write(t, f, report.HTML, report.Options{Inputs: []string{markup}, Flags: report.Flags{Grep: []string{markup}}}))
	p.choose(`<i data-planted>a`)
	p.press("#search", markup)
	p.click("#signatures summary")
	p.press("figure:has(.heat)", kb.ArrowDown)
	p.says("#signatures > [open] li:not([hidden]):last-child samp, #signatures > [open] li:not([hidden]):has(+ [hidden]) samp", "it broke "+markup)
	p.expect("the chain and the map are there", `[$$(".chain samp").length > 0, $$(".part").length]`, "true,2")
	p.expect("markup in log text", `[window.planted, document.querySelectorAll("[data-planted]").length]`, ",0")
	p.do(chromedp.EmulateViewport(390, 800))
	p.expect("cut off", cutOff, "")
	if troubles := b.takeTroubles(); len(troubles) > 0 {
		t.Errorf("console messages or requests: %v", troubles)
	}

	p.expect("a script the policy does not know", `(document.body.append(Object.assign(document.createElement("script"),
		{text: "window.planted=1"})), window.planted)`, "undefined")
	p.expect("a round trip, for the refusal to arrive", "1", "1")
	if len(b.takeTroubles()) == 0 {
		t.Error("the refusal of a script did not reach the console, so the console was not being watched")
	}
}

func testWithoutScript(t *testing.T, b *browser) {
	disable := func(off bool) {
		tab{t, b}.must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: off}))
	}
	disable(true)
	defer disable(false)
	p, f := b.triage(t, recorded("media/storage-quota"))
	p.says("#tools, button:enabled", "")
	p.says(".part.root b", "minio")
	p.expect("rows", rows+".length", strconv.Itoa(len(f.Signatures)))
	p.press("summary.row", kb.Enter)
	if samples := p.text("#signatures > [open] samp"); !strings.Contains(samples, "Bucket quota exceeded") {
		t.Errorf("the first signature opens to %q", samples)
	}
}
