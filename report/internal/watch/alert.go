package watch

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/jsonw"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/summary"
	"github.com/logtriage/logtriage/severity"
)

// An Event is what happened to an alert.
type Event string

// The events.
const (
	Opened  Event = "opened"
	Updated Event = "updated" // its cause changed
	Closed  Event = "closed"
)

// mostQuoted is the columns of a log line that an alert's text holds.
const mostQuoted = 200

// An Alert is news of an incident.
type Alert struct {
	Event              Event
	Time               time.Time
	*severity.Findings // they have an incident, and its cause is the first
}

func (a *Alert) cause() *severity.Cause { return &a.Causes[0] }

// Text says it in one printable line.
func (a *Alert) Text() string {
	headline := phrase.Headline(a.Findings)
	cause := fmt.Sprintf("(%s confidence): %s", a.cause().Confidence, phrase.Summary(a.cause()))
	line := " | " + digest.LineOf(a.cause().Chain[digest.LeadOf(a.cause())]).Text(mostQuoted)
	switch a.Event {
	case Updated:
		return "New likely cause " + cause + ". Incident: " + headline + line
	case Closed:
		return "Incident over: " + headline + ". Likely cause " + cause
	}
	return "Incident: " + headline + ". Likely cause " + cause + line
}

// slackInert escapes Slack's three control characters, and parts with a word joiner what a chat would link by itself.
var slackInert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u2060", "://", ":\u2060//", "](", "]\u2060(")

// JSON returns the alert as a line, which is also a Slack message.
func (a *Alert) JSON() []byte {
	var line bytes.Buffer
	out := bufio.NewWriter(&line)
	w := jsonw.New(out)
	w.Object(func() {
		w.Key("event").String(string(a.Event))
		w.Key("time").Time(a.Time)
		w.Key("text").String(slackInert.Replace(a.Text()))
		summary.WriteAlert(w, a.Findings)
		w.Key("mrkdwn").Bool(false)
		w.Key("parse").String("none")
	})
	fmt.Fprintln(out)
	_ = out.Flush() // a buffer takes all
	return line.Bytes()
}
