package watch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func hostileAlert(t *testing.T) *Alert {
	t.Helper()
	s := script(func(second int, say func(string, string, string)) {
		if shop("")(second, say); second >= 100 {
			say("api", "error", "write failed: <!channel> @here <https://example.com|go> $(echo run) \x1b[2J password=hunter2secret")
		}
	})
	return replay(t, time.Hour, s.log(epochStart, 130)).alerts[0]
}

func TestWebhookRetriesAndPostsInertText(t *testing.T) {
	var tries atomic.Int32
	bodies := make(chan []byte, hookTries)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	defer server.Close()
	h := Webhook(t.Context(), server.URL, func(err error) { t.Error(err) })
	h.pause = 0
	h.Send(hostileAlert(t))
	if h.Close(); len(bodies) != 1 {
		t.Fatalf("%d posts were taken", len(bodies))
	}
	body := <-bodies
	var alert struct {
		Event, Text string
		Cause       struct{ Service string }
	}
	if err := json.Unmarshal(body, &alert); err != nil || alert.Event != "opened" || alert.Cause.Service != "api" || !strings.Contains(alert.Text, "&lt;!channel&gt;") {
		t.Errorf("%v in %s", err, body)
	}
	if strings.ContainsAny(alert.Text, "<>\x1b") || strings.Contains(alert.Text, "@here") || strings.Contains(alert.Text, "://") || bytes.Contains(body, []byte("hunter2")) {
		t.Errorf("log text is live in %s", body)
	}
}

func TestAFailingWebhookIsReportedWithoutItsAddress(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	var reports []string
	h := Webhook(t.Context(), server.URL+"/T0KEN", func(err error) { reports = append(reports, err.Error()) })
	h.pause = 0
	h.Send(hostileAlert(t))
	if h.Close(); len(reports) != 1 || !strings.Contains(reports[0], "3 tries") || strings.Contains(reports[0], "T0KEN") {
		t.Errorf("reports: %q", reports)
	}
}

func TestExecGetsTheAlertAsInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs cat")
	}
	var out bytes.Buffer
	alert, h := hostileAlert(t), Exec(t.Context(), "cat", &out, func(err error) { t.Error(err) })
	h.Send(alert)
	if h.Close(); !bytes.Equal(out.Bytes(), alert.JSON()) {
		t.Errorf("it got %s", &out)
	}
}

func TestAStuckHookStallsNothing(t *testing.T) {
	stuck := make(chan struct{})
	var reports atomic.Int32
	h := newHook(t.Context(), "--exec", func(error) { reports.Add(1) }, func(context.Context, []byte) error {
		<-stuck
		return errors.New("no")
	})
	h.pause = 0
	alert := hostileAlert(t)
	for range 3 {
		h.Send(alert)
	}
	close(stuck)
	if h.Close(); reports.Load() != 3 {
		t.Errorf("%d failures were reported", reports.Load())
	}
}
