package watch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

var epochStart = time.Date(2026, 3, 10, 2, 0, 0, 0, time.UTC)

// A script says what a system logs in one second of its life.
type script func(second int, say func(service, level, message string))

func (s script) log(from time.Time, seconds int) []byte {
	var log bytes.Buffer
	for second := range seconds {
		n := 0
		s(second, func(service, level, message string) {
			n++
			at := from.Add(time.Duration(second)*time.Second + time.Duration(n)*7*time.Millisecond)
			fmt.Fprintf(&log, `{"time":%q,"level":%q,"service":%q,"msg":%q}`+"\n", at.Format(time.RFC3339Nano), level, service, message)
		})
	}
	return log.Bytes()
}

// shop is calm, but for what fails in the given spans of seconds.
func shop(failure string, spans ...[2]int) script {
	return func(second int, say func(service, level, message string)) {
		say("api", "info", "order placed")
		say("mailer", "info", "mail sent")
		if slices.ContainsFunc(spans, func(s [2]int) bool { return second >= s[0] && second < s[1] }) {
			switch failure {
			case "errors":
				say("api", "error", "cannot write order: no space left on device")
			case "silence":
				return
			}
		}
		say("worker", "info", "job done")
	}
}

type outcome struct {
	alerts []*Alert
	last   State
}

func newWatcher(t testing.TB, window time.Duration, out *outcome) *Watcher {
	t.Helper()
	w, err := New(Options{Window: window, Alert: func(a *Alert) { out.alerts = append(out.alerts, a) }})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func replay(t *testing.T, window time.Duration, log []byte) (out outcome) {
	t.Helper()
	var err error
	if out.last, err = newWatcher(t, window, &out).Replay(t.Context(), ingest.Open([]string{"-"}, ingest.OpenOptions{Stdin: bytes.NewReader(log)})); err != nil {
		t.Fatal(err)
	}
	return out
}

// follow plays a log to a follower as it was written, on a wall clock that is offset from the log's, and goes on for idle.
func follow(t *testing.T, log []byte, offset, idle time.Duration) (out outcome) {
	t.Helper()
	f := newWatcher(t, time.Hour, &out).newFollower(epochStart.Add(offset))
	wall := epochStart.Add(offset)
	pollUntil := func(end time.Time) {
		for ; wall.Before(end); wall = wall.Add(pollEvery) {
			f.poll(wall)
		}
	}
	ingest.Open([]string{"-"}, ingest.OpenOptions{Stdin: bytes.NewReader(log)}).Read(t.Context(), ingest.Options{Workers: 1}, func() func(*ingest.Record) bool {
		return func(r *ingest.Record) bool {
			pollUntil(time.Unix(0, r.Time).Add(offset))
			return f.visit(r)
		}
	})
	pollUntil(wall.Add(idle))
	return out
}

func (o outcome) String() string {
	var lines []string
	for _, a := range o.alerts {
		lines = append(lines, fmt.Sprint(a.Time.Sub(epochStart).Seconds(), " ", a.Event, " ", a.Text()))
	}
	return strings.Join(lines, "\n")
}

// A want is an alert that must come soon after a given second.
type want struct {
	event   Event
	after   int
	service string
}

func (o outcome) check(t *testing.T, wants ...want) {
	t.Helper()
	if !slices.EqualFunc(o.alerts, wants, func(a *Alert, w want) bool {
		delay := int(a.Time.Sub(epochStart).Seconds()) - w.after
		return a.Event == w.event && delay > 0 && delay <= map[Event]int{Opened: 30, Closed: 60}[w.event] && a.cause().Service == w.service && a.Incident.Ongoing == (w.event != Closed)
	}) {
		t.Errorf("want %v, got:\n%v", wants, o)
	}
}

func TestAlerts(t *testing.T) {
	for name, c := range map[string]struct {
		script  script
		window  time.Duration
		seconds int
		wants   []want
	}{
		"calm":                     {shop(""), time.Hour, 600, nil},
		"errors that end":          {shop("errors", [2]int{300, 400}), time.Hour, 600, []want{{Opened, 300, "api"}, {Closed, 400, "api"}}},
		"errors after a long calm": {shop("errors", [2]int{7000, 9000}), time.Hour, 7100, []want{{Opened, 7000, "api"}}},
		"a heartbeat stops": {func(second int, say func(string, string, string)) {
			if say("api", "info", "order placed"); second%5 == 0 && second < 3000 {
				say("worker", "info", "job done")
			}
		}, time.Hour, 3100, []want{{Opened, 3010, "worker"}}},
		"a pause is no end":        {shop("errors", [2]int{300, 340}, [2]int{360, 400}), time.Hour, 600, []want{{Opened, 300, "api"}, {Closed, 400, "api"}}},
		"a lesser one comes later": {shop("errors", [2]int{300, 600}, [2]int{800, 900}), time.Hour, 850, []want{{Opened, 300, "api"}, {Closed, 600, "api"}, {Opened, 800, "api"}}},
		"errors for 30 windows":    {shop("errors", [2]int{300, 3900}), 2 * time.Minute, 4100, []want{{Opened, 300, "api"}, {Closed, 3900, "api"}}},
		"silence for 30 windows":   {shop("silence", [2]int{300, 3900}), 2 * time.Minute, 4100, []want{{Opened, 300, "worker"}, {Closed, 3900, "worker"}}},
	} {
		t.Run(name, func(t *testing.T) { replay(t, c.window, c.script.log(epochStart, c.seconds)).check(t, c.wants...) })
	}
}

func TestAJobThatFailsOnScheduleStopsAlerting(t *testing.T) {
	var bursts [][2]int
	for at := 200; at < 2000; at += 200 {
		bursts = append(bursts, [2]int{at, at + 20})
	}
	out := replay(t, time.Hour, shop("errors", bursts...).log(epochStart, 2000))
	if n := len(out.alerts); n == 0 || n > 2*4 {
		t.Errorf("nine bursts gave:\n%v", out)
	}
}

func TestReplayNeverLooksAhead(t *testing.T) {
	s := shop("errors", [2]int{300, 400})
	whole := replay(t, time.Hour, s.log(epochStart, 600))
	cut := replay(t, time.Hour, s.log(epochStart, int(whole.alerts[0].Time.Sub(epochStart).Seconds())+1))
	if len(cut.alerts) != 1 || !bytes.Equal(cut.alerts[0].JSON(), whole.alerts[0].JSON()) {
		t.Errorf("cut short:\n%v\nwhole:\n%v", cut, whole)
	}
}

func TestReplayTakesRecordsInTimeOrder(t *testing.T) {
	log := shop("errors", [2]int{300, 400}).log(epochStart, 600)
	var api, rest []byte
	for line := range bytes.Lines(log) {
		if bytes.Contains(line, []byte(`"api"`)) {
			api = append(api, line...)
		} else {
			rest = append(rest, line...)
		}
	}
	if got, want := replay(t, time.Hour, append(rest, api...)).String(), replay(t, time.Hour, log).String(); got != want || want == "" {
		t.Errorf("one service after the others:\n%s\nin order:\n%s", got, want)
	}
}

func TestFollowingGivesTheAlertsOfAReplay(t *testing.T) {
	log := shop("errors", [2]int{300, 400}).log(epochStart, 600)
	replayed := replay(t, time.Hour, log)
	for _, offset := range []time.Duration{0, 5 * time.Hour, -2 * time.Hour} {
		followed := follow(t, log, offset, 0)
		if len(followed.alerts) != 2 || !slices.EqualFunc(followed.alerts, replayed.alerts, func(a, b *Alert) bool {
			return a.Event == b.Event && a.cause().ID == b.cause().ID && a.Time.Sub(b.Time).Abs() <= tick*time.Second
		}) {
			t.Errorf("with the wall clock %v off:\n%v\nreplayed:\n%v", offset, followed, replayed)
		}
	}
}

func TestSilenceIsNoticedWithNoNewLine(t *testing.T) {
	log := script(func(_ int, say func(string, string, string)) {
		say("api", "info", "done")
		say("web", "info", "done")
	}).log(epochStart, 300)
	requests := bytes.ReplaceAll(log, []byte(`"msg"`), []byte(`"method":"GET","path":"/orders","status":200,"duration_ms":4,"msg"`))
	for _, log := range [][]byte{log, requests} {
		follow(t, log, 0, 5*time.Minute).check(t, want{Opened, 300, "api"})
	}
}

func TestFinishedLogsAreNotSilentAndTheirPastGivesNoAlert(t *testing.T) {
	var out outcome
	wall := epochStart.Add(48 * time.Hour)
	f := newWatcher(t, time.Hour, &out).newFollower(wall)
	log := shop("errors", [2]int{300, 400}).log(epochStart, 600)
	ingest.Open([]string{"-"}, ingest.OpenOptions{Stdin: bytes.NewReader(log)}).Read(t.Context(), ingest.Options{Workers: 1}, func() func(*ingest.Record) bool { return f.visit })
	for range 1000 {
		wall = wall.Add(pollEvery)
		f.poll(wall)
	}
	if out.check(t); f.assess(ingest.NoTime).Incident == nil {
		t.Error("the window has lost the incident")
	}
}

func TestTheWindowForgets(t *testing.T) {
	stray := `{"time":"2099-01-01T00:00:00Z","level":"info","service":"api","msg":"order placed"}` + "\n"
	log := append(shop("").log(epochStart, 3000), stray...)
	var followed outcome
	followed.last = newWatcher(t, 4*time.Minute, &followed).Follow(t.Context(), ingest.Follow([]string{"-"}, ingest.FollowOptions{OpenOptions: ingest.OpenOptions{Stdin: bytes.NewReader(log)}}))
	for name, out := range map[string]outcome{"replayed": replay(t, 4*time.Minute, log), "followed": followed} {
		if kept := out.last.Findings.Period.Records; out.last.Records != 9001 || kept < 3*240 || kept > 3*300+1 || len(out.alerts) > 0 {
			t.Errorf("%s: %d records read, %d kept; alerts: %v", name, out.last.Records, kept, out)
		}
	}
}

func TestALongIncidentKeepsTheRingSmallAndLosesNothing(t *testing.T) {
	g := newRing(aggregate.Options{}, 60)
	g.held = true
	for second := range int64(1000) {
		g.advance(second)
		g.add(&ingest.Record{Time: second * 1e9, Message: []byte("x"), Raw: []byte("x"), Duration: -1}, true, second)
	}
	if p, _ := aggregate.Group(g.tally(ingest.NoTime, ingest.Stats{}), nil); len(g.epochs) > mostEpochs+1 || p.Records != 1000 || p.Sources[0].Records != 1000 {
		t.Errorf("%d epochs hold %d records, of %v", len(g.epochs), p.Records, p.Sources)
	}
	if p, _ := aggregate.Group(g.tally(900, ingest.Stats{}), nil); p.Records != 100 || p.From.Unix() != 900 {
		t.Errorf("the last 100 seconds have %d records, from %v", p.Records, p.From)
	}
}

func TestACalmDayIsSeldomChecked(t *testing.T) {
	p, checks := newPace(), 0
	for now := int64(0); now < 24*3600; now += tick {
		for range 3 + now%7 {
			p.count(&ingest.Record{Level: ingest.Error, Message: []byte("token expired"), Duration: 20})
		}
		if p.endTick(now); p.due(now, false) {
			p.checked, checks = now, checks+1
		}
	}
	if checks > 200 {
		t.Errorf("%d checks", checks)
	}
}

func TestFollowEndsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	lines, writer := io.Pipe()
	w, err := New(Options{Window: time.Hour, Show: func(s State) {
		if s.Records == 1 {
			stop()
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.WriteString(writer, "one quiet line\n") }()
	if last := w.Follow(ctx, ingest.Follow([]string{"-"}, ingest.FollowOptions{OpenOptions: ingest.OpenOptions{Stdin: lines}})); last.Findings.Period.Records != 1 {
		t.Errorf("the window has %d records", last.Findings.Period.Records)
	}
}
