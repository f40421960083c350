package mcp

import (
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/triage"
)

const (
	// maxReplyBytes is a little under the 50,000 characters past which clients put a result in a file, or cut it.
	maxReplyBytes = 48_000
	// maxNotesBytes is a dozen warnings.
	maxNotesBytes = 2 << 10
	// maxResultBytes leaves room for the notes and the JSON around both.
	maxResultBytes = maxReplyBytes - maxNotesBytes - 512
)

// A Reply is a tool's result, and then notes on how it came about.
type Reply struct {
	Result string
	Notes  []triage.Warning
}

// sentSize is the most bytes that text takes in a message, where it is a JSON string.
func sentSize(text string) int {
	quoted, _ := json.Marshal(text)                              // a string always can be
	return len(quoted) + strings.Count(text, "##")*len(`\u005b`) // the output may escape what follows those
}

// Fit returns what render gives for the caller's budget, which may be 0 for none,
// or for a lower one if that is too large for a reply.
func Fit(budget int, render func(budget int) (string, error)) (string, error) {
	for {
		text, err := render(budget)
		size := sentSize(text)
		if err != nil || size <= maxResultBytes {
			return text, err
		}
		if budget == 0 || budget > len(text) {
			budget = len(text)
		}
		if budget = int(int64(budget) * maxResultBytes / int64(size)); budget == 0 {
			return "", errors.New("the result is too large for a reply")
		}
	}
}

func resultOf(reply Reply, err error) *sdk.CallToolResult {
	if err != nil {
		reply = Reply{Notes: append([]triage.Warning{triage.WarningOf(err)}, reply.Notes...)}
	}
	result := &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{}}
	for _, text := range []string{reply.Result, notesText(reply.Notes)} {
		if text != "" { // a model's API refuses an empty block
			result.Content = append(result.Content, &sdk.TextContent{Text: text})
		}
	}
	return result
}

func notesText(notes []triage.Warning) (text string) {
	add := func(line string) {
		line, _ = redact.Text(redact.Printable(line))
		text += line + "\n"
	}
	for _, note := range notes {
		if len(text) > maxNotesBytes {
			break
		}
		if add(note.Text); note.Hint != "" {
			add("hint: " + note.Hint)
		}
	}
	for limit := maxNotesBytes; sentSize(text) > maxNotesBytes; limit -= limit / 8 {
		text = redact.Clip(text, limit)
	}
	return text
}
