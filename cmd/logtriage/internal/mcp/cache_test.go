package mcp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/logtriage/logtriage/report/triage"
)

const servedRecord = `{"ts":"2026-03-10T02:20:00Z","level":"error","error_class":"PaymentTimeout","message":"charge 17 timed out"}` + "\n"

// newServer returns a server, and the settings that read the one log under its root.
func newServer(t *testing.T) (*Server, triage.Config) {
	root := t.TempDir()
	path := filepath.Join(root, "app.jsonl")
	server, err := NewServer("test", []string{root})
	if err = errors.Join(err, os.WriteFile(path, []byte(servedRecord), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server, triage.Config{Inputs: []string{path}}
}

func TestAFileThatChangedIsNoWrongCount(t *testing.T) {
	server, config := newServer(t)
	session, err := server.scan(t.Context(), config)
	claim, claimErr := triage.ParseReport("PaymentTimeout: 1")
	if err = errors.Join(err, claimErr, os.Truncate(config.Inputs[0], 0)); err != nil {
		t.Fatal(err)
	}
	second, err := session.SecondRead(t.Context(), nil)
	verdict, verifyErr := session.Verify(t.Context(), claim)
	for _, err := range []error{err, verifyErr} {
		if err == nil || !strings.Contains(err.Error(), "app.jsonl: ") {
			t.Errorf("error %v, second read %v, verdict %v", err, second, verdict)
		}
	}
}

func TestScansAreReusedUntilSomethingChanges(t *testing.T) {
	server, config := newServer(t)
	path := config.Inputs[0]
	before, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	var last *triage.Session
	for _, c := range []struct {
		what   string
		change func() error
		reused bool
	}{
		{"the first call", func() error { return nil }, false},
		{"the same call", func() error { return nil }, true},
		{"more workers", func() error { config.Workers = 3; return nil }, true},
		{"a filter", func() error { config.Grep = []string{"pay"}; return nil }, false},
		{"a new file of the same name, size and time", func() error {
			return errors.Join(os.WriteFile(path+".new", []byte(servedRecord), 0o600), os.Rename(path+".new", path),
				os.Chtimes(path, before.ModTime(), before.ModTime()))
		}, false},
		{"a longer file", func() error { return os.WriteFile(path, []byte(servedRecord+servedRecord), 0o600) }, false},
	} {
		if err := c.change(); err != nil {
			t.Fatal(err)
		}
		scan, err := server.scan(t.Context(), config)
		if err != nil || (scan == last) != c.reused {
			t.Errorf("%s: reused %v, %v", c.what, scan == last, err)
		}
		last = scan
	}
}

func TestACancelledCallStopsItsScanUnlessAnotherWaits(t *testing.T) {
	server, config := newServer(t)
	cache := server.scans
	fresh, err := triage.New(config)
	if err != nil {
		t.Fatal(err)
	}
	near, far := sdk.NewInMemoryTransports()
	_, serverErr := server.protocol().Connect(t.Context(), far, nil)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err = errors.Join(err, serverErr); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	// Another call's scan is under way, and held up as a long one would be.
	key := scanKey(fresh)
	other, release := cache.join(key), make(chan struct{})
	defer close(release)
	cache.group.DoChan(key, func() (any, error) { <-release; return nil, nil })
	awaitCallers := func(n int) {
		for waiting := 0; waiting != n; time.Sleep(time.Millisecond) {
			cache.mu.Lock()
			waiting = other.waiting
			cache.mu.Unlock()
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { awaitCallers(2); cancel() }()
	args := map[string]any{"paths": config.Inputs}
	_, err = session.CallTool(ctx, &sdk.CallToolParams{Name: "triage", Arguments: args})
	if awaitCallers(1); !errors.Is(err, context.Canceled) || other.ctx.Err() != nil {
		t.Errorf("one of two callers left: it got %v, and the scan %v", err, other.ctx.Err())
	}

	cache.leave(key, other)
	if _, err := cache.scan(other.ctx, fresh, key); !errors.Is(err, context.Canceled) {
		t.Errorf("the scan went on with no caller: %v", err)
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "triage", Arguments: args})
	if err != nil || !strings.Contains(result.Content[0].(*sdk.TextContent).Text, `"PaymentTimeout":1`) {
		t.Errorf("a later call got %v, %v", result, err)
	}
}
