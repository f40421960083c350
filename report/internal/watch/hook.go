package watch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/procgroup"
)

const (
	// A hook gets hookTries of hookTimeout each. The pause between them starts at firstPause and doubles.
	hookTries, hookTimeout, firstPause = 3, 15 * time.Second, time.Second
	// hookQueue is more alerts than a hook that works can fall behind by.
	hookQueue = 1024
	// lastCall is what hooks get to finish in, once watching has been stopped.
	lastCall = 3 * time.Second
)

// A Hook hands alerts to something outside, in order and on a goroutine of its own. It must be closed.
type Hook struct {
	name   string
	send   func(ctx context.Context, alert []byte) error
	report func(error)
	pause  time.Duration
	queue  chan delivery
	done   chan struct{}
}

type delivery struct {
	event Event
	json  []byte
}

// Exec returns a hook that runs a shell command with the alert on its standard input, and its output going to out.
func Exec(ctx context.Context, command string, out io.Writer, report func(error)) *Hook {
	return newHook(ctx, "--exec", report, func(ctx context.Context, alert []byte) error {
		cmd := procgroup.Shell(ctx, command)
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(alert), out, out, time.Second
		if _, err := procgroup.Run(cmd); !errors.Is(err, exec.ErrWaitDelay) { // it may leave a child running
			return err
		}
		return nil
	})
}

// CheckWebhook reports why an address cannot be posted to. It does not repeat it, as it is often a secret.
func CheckWebhook(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return errors.New("--webhook needs a URL that starts with https:// or http://")
	}
	return nil
}

// Webhook returns a hook that posts the alert to an address, and to no other that it is redirected to.
func Webhook(ctx context.Context, address string, report func(error)) *Hook {
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return newHook(ctx, "--webhook", report, func(ctx context.Context, alert []byte) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(alert))
		if err != nil {
			return CheckWebhook("")
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return errors.Unwrap(err) // a url.Error, which holds the address
		}
		_ = response.Body.Close() // the status says it all
		if code := response.StatusCode; code/100 != 2 {
			return errors.New(strings.TrimSpace(fmt.Sprint("the server answered ", code, " ", http.StatusText(code))))
		}
		return nil
	})
}

func newHook(watching context.Context, name string, report func(error), send func(context.Context, []byte) error) *Hook {
	h := &Hook{name, send, report, firstPause, make(chan delivery, hookQueue), make(chan struct{})}
	ctx, stop := context.WithCancel(context.WithoutCancel(watching))
	release := context.AfterFunc(watching, func() { time.AfterFunc(lastCall, stop) })
	go func() {
		defer close(h.done)
		defer release()
		defer stop()
		for d := range h.queue {
			if err := h.deliver(ctx, d.json); err != nil {
				h.report(fmt.Errorf("%s did not get the %s alert: %w", h.name, d.event, err))
			}
		}
	}()
	return h
}

// Send queues an alert. It never waits.
func (h *Hook) Send(a *Alert) {
	select {
	case h.queue <- delivery{a.Event, a.JSON()}:
	default:
		h.report(fmt.Errorf("%s did not get the %s alert: it is %d alerts behind", h.name, a.Event, hookQueue))
	}
}

func (h *Hook) deliver(ctx context.Context, alert []byte) error {
	for try := 1; ; try++ {
		limited, stop := context.WithTimeout(ctx, hookTimeout)
		err := h.send(limited, alert)
		if err != nil && limited.Err() != nil {
			err = errors.New("it took too long")
		}
		if stop(); err == nil {
			return nil
		} else if try == hookTries {
			return fmt.Errorf("%w, on the last of %d tries", err, try)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(h.pause << (try - 1)):
		}
	}
}

// Close waits for the alerts that are queued.
func (h *Hook) Close() {
	close(h.queue)
	<-h.done
}
