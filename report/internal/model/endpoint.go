package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const (
	// maxAttempts rides out a blip without keeping a person waiting on an outage.
	maxAttempts = 3
	// firstBackoff doubles with each attempt, unless the endpoint names a wait.
	firstBackoff = 500 * time.Millisecond
	// maxRetryAfter is the longest wait worth making; past it we give up at once.
	maxRetryAfter = 20 * time.Second
)

func (m *Model) askEndpoint(ctx context.Context, prompt string) (Reply, error) {
	transport := &retryingClient{}
	config := openai.DefaultConfig(m.Key)
	config.BaseURL, config.HTTPClient = baseURL(m.URL), transport
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model:    m.Name,
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: prompt}},
	})
	if err != nil {
		return Reply{}, m.explain(err, transport.attempts)
	}
	reply := Reply{Tokens: max(response.Usage.TotalTokens, response.Usage.PromptTokens+response.Usage.CompletionTokens)}
	if len(response.Choices) == 0 {
		return reply, errors.New("the model's reply was empty: it has no choices")
	}
	switch choice := response.Choices[0]; {
	case choice.Message.Refusal != "":
		return reply, fmt.Errorf("the model refused: %s", m.quote(choice.Message.Refusal))
	case choice.FinishReason == openai.FinishReasonContentFilter:
		return reply, errors.New("the model refused: the endpoint's content filter withheld the reply")
	case choice.FinishReason == openai.FinishReasonLength:
		return reply, errors.New("the model's reply was cut off at its length limit")
	default:
		reply.Text = choice.Message.Content
		for _, part := range choice.Message.MultiContent {
			reply.Text += part.Text
		}
		return reply, nil
	}
}

// baseURL accepts the three ways that people write an endpoint: the API's base,
// the bare server, and the whole path of the call.
func baseURL(given string) string {
	given = strings.TrimRight(given, "/")
	if u, err := url.Parse(given); err == nil && u.Path == "" {
		return given + "/v1"
	}
	return strings.TrimSuffix(given, "/chat/completions")
}

// explain words a failed call for the person who has to mend it.
func (m *Model) explain(err error, attempts int) error {
	tries := ""
	if attempts > 1 {
		tries = fmt.Sprintf(" after %d attempts", attempts)
	}
	status, detail := 0, ""
	if failure, ok := errors.AsType[*openai.RequestError](err); ok {
		status, detail = failure.HTTPStatusCode, string(failure.Body)
	} else if failure, ok := errors.AsType[*openai.APIError](err); ok {
		status, detail = failure.HTTPStatusCode, failure.Message
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the model endpoint %s%s: %s", m.quote(m.URL), tries, m.quote(failure.Err.Error()))
	} else if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errTooLong
	} else {
		return fmt.Errorf("the model endpoint gave no chat completion: %s", m.quote(err.Error()))
	}
	if detail = m.quote(detail); detail != "" {
		detail = ": " + detail
	}
	return fmt.Errorf("the model endpoint answered %d %s%s%s%s", status, http.StatusText(status), statusMeanings[status], tries, detail)
}

var statusMeanings = map[int]string{
	http.StatusUnauthorized:    " (the API key is missing or wrong)",
	http.StatusNotFound:        " (no such model, or a wrong URL)",
	http.StatusTooManyRequests: " (a rate limit or a spent quota)",
}

// A retryingClient repeats a request that failed in a way that may pass.
type retryingClient struct{ attempts int }

func (c *retryingClient) Do(request *http.Request) (*http.Response, error) {
	for backoff := firstBackoff; ; backoff *= 2 {
		c.attempts++
		response, err := http.DefaultClient.Do(request)
		wait, passing := backoff, true
		if err == nil {
			response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
			wait, passing = retryAfter(response, backoff)
		}
		deadline, _ := request.Context().Deadline()
		if !passing || c.attempts == maxAttempts || wait > min(maxRetryAfter, time.Until(deadline)) {
			return response, err
		}
		if err == nil {
			_, _ = io.Copy(io.Discard, response.Body) // so that the connection is reused
			_ = response.Body.Close()
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(wait):
		}
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}

func retryAfter(response *http.Response, backoff time.Duration) (wait time.Duration, passing bool) {
	status := response.StatusCode
	passing = status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, passing
	}
	return backoff, passing
}
