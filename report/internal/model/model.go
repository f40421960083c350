// Package model asks a language model, behind a command or an OpenAI-compatible
// endpoint, for one reply.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/redact"
)

// defaultTimeout leaves a small model on a laptop's CPU time for one report.
const defaultTimeout = 5 * time.Minute

const (
	// maxReply is far beyond any report; a model that passes it is looping.
	maxReply = 1 << 20
	// maxQuoted is how much of a model's own error text goes into ours.
	maxQuoted = 300
)

// A Model is a language model behind a command or an OpenAI-compatible
// endpoint. Set Command, or URL and Name.
type Model struct {
	Command string        // run by the shell, with the prompt on its standard input
	URL     string        // the API's base, such as http://localhost:11434/v1
	Name    string        // the model to ask for at URL
	Key     string        // sent to URL, if not empty
	Timeout time.Duration // for one reply, retries included; 0 is five minutes
}

// A Reply is a model's answer. Its text is untrusted.
type Reply struct {
	Text      string
	Tokens    int  // of the prompt and the answer together
	Estimated bool // Tokens is our estimate, not the endpoint's figure
}

// Validate reports whether m names exactly one model.
func (m *Model) Validate() error {
	switch {
	case m.Command != "" && m.URL != "":
		return errors.New("give a model command or a model URL, not both")
	case m.Timeout < 0:
		return errors.New("the model's timeout is negative")
	case m.Command != "":
		return nil
	case m.URL == "":
		return errors.New("no model was given")
	case m.Name == "":
		return errors.New("a model URL needs the name of a model")
	}
	if u, err := url.Parse(m.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("the model URL %q must start with http:// or https:// and a host", m.quote(m.URL))
	}
	return nil
}

// Complete returns the model's answer to prompt, without its reasoning. An
// answer that is empty, cut off or refused is an error, whose text is safe to
// print; the Reply then still counts the tokens that were spent.
func (m *Model) Complete(ctx context.Context, prompt string) (Reply, error) {
	if err := m.Validate(); err != nil {
		return Reply{}, err
	}
	timeout := cmp.Or(m.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	ask := m.askEndpoint
	if m.Command != "" {
		ask = m.askCommand
	}
	reply, err := ask(limited, prompt)
	switch {
	case ctx.Err() != nil:
		return Reply{}, fmt.Errorf("interrupted while waiting for the model (%w)", ctx.Err())
	case err != nil && limited.Err() != nil:
		return Reply{}, fmt.Errorf("the model timed out: no reply within %v", timeout)
	case err != nil:
		return reply, err
	}
	if reply.Tokens <= 0 {
		reply.Tokens, reply.Estimated = EstimateTokens(prompt)+EstimateTokens(reply.Text), true
	}
	if reply.Text = Answer(reply.Text); reply.Text == "" {
		return reply, errors.New("the model's reply was empty")
	}
	return reply, nil
}

// quote makes text from the model's side fit for an error message.
func (m *Model) quote(text string) string {
	const shortestKey = 8 // local servers take a dummy such as "none"
	if len(m.Key) >= shortestKey {
		text = strings.ReplaceAll(text, m.Key, redact.Mark)
	}
	text, _ = redact.Text(redact.Printable(strings.TrimSpace(text)))
	return redact.Clip(text, maxQuoted)
}
