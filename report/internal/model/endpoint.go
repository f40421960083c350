package model

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bytedance/sonic"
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
	request, err := m.request(ctx, prompt)
	if err != nil {
		return Reply{}, err
	}
	response, attempts, err := doWithRetries(request)
	tries := ""
	if attempts > 1 {
		tries = fmt.Sprintf(" after %d attempts", attempts)
	}
	if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // without the URL, whose query may hold a key
		}
		address, _, _ := strings.Cut(m.URL, "?")
		return Reply{}, fmt.Errorf("cannot reach the model endpoint %s%s: %s", m.quote(address), tries, m.quote(err.Error()))
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch status := response.StatusCode; {
	case len(body) > maxReply:
		return Reply{}, errTooLong
	case status/100 != 2:
		detail := m.quote(errorText(body))
		if detail != "" {
			detail = ": " + detail
		}
		return Reply{}, fmt.Errorf("the model endpoint answered %d %s%s%s%s", status, http.StatusText(status), statusMeanings[status], tries, detail)
	case err != nil:
		return Reply{}, fmt.Errorf("the model's reply was cut off: %s", m.quote(err.Error()))
	}
	return m.readCompletion(body)
}

// request accepts the three ways that people write an endpoint: the API's base,
// the bare server, and the whole path of the call. Each may have a query.
func (m *Model) request(ctx context.Context, prompt string) (*http.Request, error) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	body, err := sonic.ConfigStd.Marshal(struct {
		Model    string    `json:"model"`
		Messages []message `json:"messages"`
		Stream   bool      `json:"stream"`
	}{Model: m.Name, Messages: []message{{"user", prompt}}})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	switch path := strings.TrimRight(request.URL.Path, "/"); {
	case path == "":
		request.URL.Path = "/v1/chat/completions"
	case strings.HasSuffix(path, "/chat/completions"):
		request.URL.Path = path
	default:
		request.URL.Path = path + "/chat/completions"
	}
	request.Header.Set("Content-Type", "application/json")
	switch {
	case m.Key == "":
	case request.URL.Query().Has("api-version") && strings.Count(m.Key, ".") != 2:
		// Azure's versioned API takes a key here, and a bearer only if it is an Entra token, which is a JWT.
		request.Header.Set("Api-Key", m.Key)
	default:
		request.Header.Set("Authorization", "Bearer "+m.Key)
	}
	return request, nil
}

var statusMeanings = map[int]string{
	http.StatusUnauthorized:    " (the API key is missing or wrong)",
	http.StatusNotFound:        " (no such model, or a wrong URL)",
	http.StatusTooManyRequests: " (a rate limit or a spent quota)",
}

// doWithRetries repeats a request that failed in a way that may pass.
func doWithRetries(request *http.Request) (response *http.Response, attempts int, err error) {
	// A redirect to another server is reported: following it would send the logs, and an Api-Key, to an address that nobody named.
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme || len(via) == maxAttempts {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	for backoff := firstBackoff; ; backoff *= 2 {
		attempts++
		response, err = client.Do(request)
		wait, passing := backoff, true
		if err == nil {
			wait, passing = retryAfter(response, backoff)
		}
		deadline, _ := request.Context().Deadline()
		if !passing || attempts == maxAttempts || wait > min(maxRetryAfter, time.Until(deadline)) {
			return response, attempts, err
		}
		if err == nil {
			_ = response.Body.Close() // its status was all that we needed
		}
		select {
		case <-request.Context().Done():
			return nil, attempts, request.Context().Err()
		case <-time.After(wait):
		}
		if request.Body, err = request.GetBody(); err != nil {
			return nil, attempts, err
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
