package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bytedance/sonic"
)

// A completion is the body of a response of the Chat Completions API, as far as we read it.
type completion struct {
	// Gateways send their status before they know the outcome, so a 200 can hold an error.
	Error   any
	Object  string // vLLM says "error" here, beside a message
	Message any
	Choices []struct {
		Error        any
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content any // a string, or a list of typed parts
			Refusal string
		}
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
	}
}

// normalStops are what servers call the end of a whole reply. Some give no reason at all.
var normalStops = []string{"stop", "eos", "eos_token", "stop_sequence", "end_turn", ""}

func (m *Model) readCompletion(body []byte) (Reply, error) {
	var c completion
	if sonic.Unmarshal(body, &c) != nil {
		return Reply{}, fmt.Errorf("the model endpoint gave no chat completion: %s", m.quote(string(body)))
	}
	reply := Reply{Tokens: max(c.Usage.Total, c.Usage.Prompt+c.Usage.Completion)}
	if failure := c.failure(); failure != "" {
		return reply, fmt.Errorf("the model endpoint reported an error: %s", m.quote(failure))
	}
	if len(c.Choices) == 0 {
		return reply, errors.New("the model's reply was empty: it has no choices")
	}
	choice := c.Choices[0]
	switch reason := strings.ToLower(choice.FinishReason); {
	case choice.Message.Refusal != "":
		return reply, fmt.Errorf("the model refused: %s", m.quote(choice.Message.Refusal))
	case reason == "content_filter":
		return reply, errors.New("the model refused: the endpoint's content filter withheld the reply")
	case strings.HasSuffix(reason, "length"):
		return reply, errors.New("the model's reply was cut off at its length limit")
	case !slices.Contains(normalStops, reason):
		return reply, fmt.Errorf("the model's reply was cut off: it ended with %q", m.quote(reason))
	}
	reply.Text, _ = choice.Message.Content.(string)
	parts, _ := choice.Message.Content.([]any)
	for _, part := range parts {
		if fields, _ := part.(map[string]any); fields["type"] == "text" { // and not the model's reasoning
			text, _ := fields["text"].(string)
			reply.Text += text
		}
	}
	return reply, nil
}

// failure returns the error that c reports, or "".
func (c *completion) failure() string {
	switch {
	case c.Object == "error":
		return cmp.Or(describe(c.Message), describe(c.Error), "it gave no reason")
	case len(c.Choices) > 0:
		return cmp.Or(describe(c.Error), describe(c.Choices[0].Error))
	}
	return describe(c.Error)
}

// describe words an error, which is a string or an object with a message.
func describe(failure any) string {
	switch f := failure.(type) {
	case string:
		return f
	case map[string]any:
		if message := describe(f["message"]); message != "" || len(f) == 0 {
			return message
		}
		return fmt.Sprint(f)
	}
	return ""
}

// errorText returns what the body of a failed call says.
func errorText(body []byte) string {
	var c completion
	if sonic.Unmarshal(body, &c) != nil {
		return string(body)
	}
	return cmp.Or(c.failure(), string(body))
}
