package view

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/logtriage/logtriage/report/triage"
)

// incident returns the last frame of a log whose errors try to steer the terminal.
func incident(t *testing.T) (last *triage.Frame) {
	t.Helper()
	var log bytes.Buffer
	for second := range 200 {
		at := time.Date(2026, 3, 10, 2, 0, second, 0, time.UTC).Format(time.RFC3339)
		fmt.Fprintf(&log, `{"time":%q,"level":"info","service":"支払い","msg":"order placed"}`+"\n", at)
		if second >= 150 {
			fmt.Fprintf(&log, `{"time":%q,"level":"error","service":"ledger","msg":"no space left on device \u001b]0;x\u0007\u001b[2J\r\n%s","tenant":"t\u009b%d"}`+"\n", at, strings.Repeat("long ", 30), second)
		}
	}
	session, err := triage.New(triage.Config{Inputs: []string{"-"}, Stdin: &log})
	if err == nil {
		defer session.Close()
		err = session.Watch(t.Context(), triage.Watch{Replay: true, Out: io.Discard, Warn: func(...triage.Warning) {}, Show: func(f *triage.Frame) { last = f }})
	}
	if err != nil {
		t.Fatal(err)
	}
	return last
}

// press sends keys, and runs the commands that they give.
func press(m *model, keys string) {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r}
		if r > ' ' {
			key.Text = string(r)
		}
		if _, cmd := m.Update(key); cmd != nil {
			m.Update(cmd())
		}
	}
}

func TestEveryScreenFitsAndIsInert(t *testing.T) {
	frame := incident(t)
	for _, size := range [][2]int{{80, 24}, {200, 60}, {30, 8}, {1, 2}} {
		for _, keys := range []string{"", "G", "\r", "j\rG", "?", "/nothing\r\r", "\r/nothing\rj"} {
			m := newModel(Options{})
			m.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			m.Update(frame)
			press(m, keys)
			screen := m.draw()
			lines := strings.Split(screen, "\n")
			if len(lines) != size[1] || strings.ContainsAny(screen, "\x1b\a\r\u009b") {
				t.Errorf("%v after %q: %q", size, keys, screen)
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > size[0] {
					t.Errorf("%v after %q: too wide: %s", size, keys, line)
				}
			}
		}
	}
}

func TestKeys(t *testing.T) {
	m := newModel(Options{Color: true, SaveIn: t.TempDir()})
	m.Update(incident(t))
	for _, step := range []struct{ keys, has, lacks string }{
		{"", "Incident: 50 errors in ledger since 02:02:30", "paused"},
		{"/ledger\r", "no space left", "order placed"},
		{"\r", "50 of 50 records kept", "SEVERITY"},
		{"/169\r", "02:02:49", "02:02:50"},
		{"\x1b\x1b\x1b", "order placed", "records kept"},
		{"?", "pause the screen", "SEVERITY"},
		{"xws", "saved", "pause the screen"},
	} {
		press(m, step.keys)
		if screen := ansi.Strip(m.draw()); !strings.Contains(screen, step.has) || strings.Contains(screen, step.lacks) {
			t.Errorf("after %q, want %q and not %q:\n%s", step.keys, step.has, step.lacks, screen)
		}
	}
	for _, pattern := range []string{"*.html", "*.snap"} {
		saved, _ := filepath.Glob(filepath.Join(m.SaveIn, pattern))
		if len(saved) != 1 {
			t.Fatalf("saved as %s: %v", pattern, saved)
		}
		if data, err := os.ReadFile(saved[0]); len(data) == 0 {
			t.Errorf("%s is empty: %v", saved[0], err)
		}
	}

	press(m, "p")
	m.Update(&triage.Frame{Screen: &triage.Screen{}})
	paused := m.draw()
	if press(m, "p"); !strings.Contains(paused, "50 errors") || !strings.Contains(m.draw(), "No incident") {
		t.Errorf("paused:\n%s\nresumed:\n%s", paused, m.draw())
	}
}
