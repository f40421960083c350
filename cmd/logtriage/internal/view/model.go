package view

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/triage"
)

// noticeFor is time enough to read a path. Warnings are printed again when the view is left.
const noticeFor = 15 * time.Second

// A model is the view's state.
type model struct {
	Options
	width, height int

	frame, newest *triage.Frame // the first is drawn, and lags while paused
	paused, ended bool
	notice        string

	rows     []triage.Row // those of the frame that pass the filter
	cursor   cursor
	followed string // the ID of the row that the user has moved to

	opened *opened // nil on the main screen
	help   bool
	filter string
	typing bool // the filter
}

// An opened is a row whose records are shown. They stand still while they are read.
type opened struct {
	row        triage.Row
	all, lines []triage.Line // lines pass the filter
	cursor     cursor
	mainFilter string
}

// A cursor is a place in a list that scrolls.
type cursor struct{ at, top int }

func (c *cursor) move(by, length int) { c.at = max(min(c.at+by, length-1), 0) }

// visible returns the part of a list to draw in so many lines.
func (c *cursor) visible(lines, length int) (from, to int) {
	lines = max(lines, 1)
	c.top = max(min(c.top, c.at, length-lines), c.at-lines+1, 0)
	return c.top, min(c.top+lines, length)
}

func newModel(opts Options) *model {
	return &model{Options: opts, width: 80, height: 24, frame: &triage.Frame{Reading: true}}
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case *triage.Frame:
		if m.newest = msg; !m.paused {
			m.show(msg)
		}
	case notice:
		m.notice = string(msg)
		return m, tea.Tick(noticeFor, func(time.Time) tea.Msg { return stale(msg) })
	case stale:
		if m.notice == string(msg) {
			m.notice = ""
		}
	case ended:
		m.ended = true
	case tea.KeyPressMsg:
		m.notice = ""
		if m.typing && msg.String() != "ctrl+c" {
			m.typeKey(msg)
			return m, nil
		}
		return m, m.press(msg.String())
	}
	return m, nil
}

func (m *model) show(f *triage.Frame) {
	changed := f.Screen != m.frame.Screen
	if m.frame = f; changed && m.opened == nil {
		m.applyFilter()
	}
}

func (m *model) passes(texts ...string) bool {
	return m.filter == "" || strings.Contains(strings.ToLower(strings.Join(texts, " ")), strings.ToLower(m.filter))
}

func (m *model) applyFilter() {
	if o := m.opened; o != nil {
		o.lines = slices.DeleteFunc(slices.Clone(o.all), func(l triage.Line) bool { return !m.passes(l.Service, l.Text, l.Place) })
		o.cursor.move(0, len(o.lines))
		return
	}
	if m.frame.Screen == nil {
		return
	}
	m.rows = slices.DeleteFunc(slices.Clone(m.frame.Rows), func(r triage.Row) bool { return !m.passes(r.ID, r.Severity, r.Service, r.Text) })
	m.cursor.at = max(slices.IndexFunc(m.rows, func(r triage.Row) bool { return r.ID == m.followed }), 0)
}

func (m *model) typeKey(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		m.typing = false
	case "esc":
		m.typing, m.filter = false, ""
	case "backspace":
		_, size := utf8.DecodeLastRuneInString(m.filter)
		m.filter = m.filter[:len(m.filter)-size]
	default:
		m.filter += redact.Printable(key.Text)
	}
	m.applyFilter()
}

func (m *model) press(key string) tea.Cmd {
	const far = 1 << 30
	page := m.height / 2
	moves := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -far, "g": -far, "end": far, "G": far}
	switch {
	case key == "q" || key == "ctrl+c":
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case m.help || key == "?":
		m.help = !m.help
	case moves[key] != 0:
		m.move(moves[key])
	case key == "enter" && m.opened == nil && len(m.rows) > 0:
		row := m.rows[m.cursor.at]
		m.opened, m.filter = &opened{row: row, all: row.Records(), mainFilter: m.filter}, ""
		m.applyFilter()
	case key == "esc":
		m.back()
	case key == "/":
		m.typing = true
	case key == "p" || key == "space":
		if m.paused = !m.paused; !m.paused && m.newest != nil {
			m.show(m.newest)
		}
	case key == "w" && m.frame.Screen != nil:
		return m.save(m.frame.SavePage, ".html")
	case key == "s" && m.frame.Screen != nil:
		return m.save(m.frame.SaveSnapshot, ".snap")
	}
	return nil
}

func (m *model) move(by int) {
	if o := m.opened; o != nil {
		o.cursor.move(by, len(o.lines))
	} else if m.cursor.move(by, len(m.rows)); m.cursor.at > 0 {
		m.followed = m.rows[m.cursor.at].ID
	} else {
		m.followed = "" // the top stays the top as the ranking changes
	}
}

// back drops the filter or, without one, leaves the records.
func (m *model) back() {
	if m.filter == "" && m.opened != nil {
		m.filter, m.opened = m.opened.mainFilter, nil
	} else {
		m.filter = ""
	}
	m.applyFilter()
}

func (m *model) save(write func(path string) error, extension string) tea.Cmd {
	path := filepath.Join(m.SaveIn, "logtriage-"+time.Now().UTC().Format("20060102-150405")+extension)
	return func() tea.Msg {
		if err := write(path); err != nil {
			return notice(redact.Printable(err.Error()))
		}
		return notice(redact.Printable("saved " + path))
	}
}
