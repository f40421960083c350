package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/source"
)

const (
	// Waits double from firstWait up to maxWait: 3 s in all for a failure, and over a minute for a store that asks for patience.
	firstWait, maxWait         = 200 * time.Millisecond, 15 * time.Second
	maxFailures, maxThrottling = 5, 12
	// stallTime is longer than any store lets a query run by default.
	stallTime = 3 * time.Minute
	// maxReply is a full page of the longest lines that stores usually take.
	maxReply = 512 << 20
)

// A Client sends requests to one store. It never follows a redirect, so credentials go nowhere else.
type Client struct {
	Transport http.RoundTripper
	// Sign adds the credentials to each try of a request.
	Sign func(r *http.Request, body []byte) error
	// Explain finds the store's own words in the body of a refusal, and says if it is one for going too fast. It may be nil.
	Explain func(body []byte) (words string, throttled bool)
	// These say what to check if the store cannot be reached, its certificate is not trusted, or it refuses the login.
	AddressHint, CertificateHint, LoginHint string

	secrets atomic.Pointer[[]string]
	reached atomic.Bool
}

// Hide keeps secrets out of errors, even if the store repeats them.
func (c *Client) Hide(secrets ...string) { c.secrets.Store(&secrets) }

// A Request is sent again until it succeeds, so it must change nothing that matters.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
}

// A Refusal is a reply that is not a success.
type Refusal struct {
	Status    int
	Header    http.Header
	Words     string
	throttled bool
}

func (r *Refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%d %s: %s", r.Status, http.StatusText(r.Status), r.Words), ": ")
}

// RefusalOf returns the reply behind err, or the zero Refusal.
func RefusalOf(err error) Refusal {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return *r
	}
	return Refusal{}
}

// A brokenError is a failure of the connection.
type brokenError struct{ error }

func (b brokenError) Unwrap() error { return b.error }

// JSON sends r, and decodes the reply into reply.
func (c *Client) JSON(ctx context.Context, r Request, reply any) error {
	body, err := c.Fetch(ctx, r)
	if err == nil && sonic.Unmarshal(body, reply) != nil { // its error would quote the logs
		return c.Unexpected()
	}
	return err
}

// Unexpected returns the error for a success that is not what the store would send.
func (c *Client) Unexpected() error {
	return source.WithHint(errors.New("the server's reply is not that of this kind of store"), "%s", c.AddressHint)
}

// Fetch sends r, and returns the whole reply.
func (c *Client) Fetch(ctx context.Context, r Request) ([]byte, error) {
	var body bytes.Buffer
	err := Retry(ctx, func() error {
		return c.Try(ctx, r, func(reply *http.Response) error {
			body.Reset()
			body.Grow(int(min(max(reply.ContentLength, 0), maxReply)) + bytes.MinRead)
			n, err := body.ReadFrom(io.LimitReader(reply.Body, maxReply))
			if n == maxReply {
				return fmt.Errorf("a reply is longer than the limit of %d MiB", maxReply>>20)
			}
			return err
		})
	})
	return body.Bytes(), err
}

// Retry calls try until it succeeds, or fails in a way that will not pass.
func Retry(ctx context.Context, try func() error) error {
	for tries, wait := 1, firstWait; ; tries, wait = tries+1, min(2*wait, maxWait) {
		err := try()
		refusal := RefusalOf(err)
		_, broken := errors.AsType[brokenError](err)
		failed := broken || refusal.Status >= http.StatusInternalServerError && refusal.Status != http.StatusNotImplemented
		if again := refusal.throttled && tries < maxThrottling || failed && tries < maxFailures; !again {
			return err
		}
		pause := wait/2 + rand.N(wait/2) // so that parallel requests do not come back together
		if seconds, err := strconv.ParseUint(refusal.Header.Get("Retry-After"), 10, 16); err == nil {
			pause = min(time.Duration(seconds)*time.Second, time.Minute)
		}
		if !Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// Try sends r once, and passes a success to read.
func (c *Client) Try(ctx context.Context, r Request, read func(*http.Response) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return source.WithHint(errors.New("the address is not valid"), "%s", c.AddressHint)
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	request.Header.Set("User-Agent", "logtriage")
	if err := c.Sign(request, r.Body); err != nil {
		return err
	}
	stall := time.AfterFunc(stallTime, func() { stop(errors.New("the server stopped answering")) })
	defer stall.Stop()
	reply, err := c.Transport.RoundTrip(request)
	if err != nil {
		return c.unreachable(request.URL.Host, err)
	}
	defer reply.Body.Close() //nolint:errcheck // only read from
	c.reached.Store(true)
	if reply.StatusCode >= http.StatusMultipleChoices {
		return c.refused(reply)
	}
	reply.Body = watchedBody{reply.Body, stall}
	return read(reply)
}

// A watchedBody fails when the server stalls, but not when the reader is slow.
type watchedBody struct {
	io.ReadCloser
	stall *time.Timer
}

func (b watchedBody) Read(into []byte) (int, error) {
	b.stall.Reset(stallTime)
	defer b.stall.Stop()
	n, err := b.ReadCloser.Read(into)
	if err != nil && err != io.EOF { //nolint:errorlint // as Read returns it
		err = brokenError{fmt.Errorf("the reply broke off: %w", err)}
	}
	return n, err
}

func (c *Client) unreachable(host string, err error) error {
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return source.WithHint(fmt.Errorf("the certificate of %s is not trusted: %w", host, bad.Err), "%s", c.CertificateHint)
	}
	op, _ := errors.AsType[*net.OpError](err)
	dialling := op != nil && op.Op == "dial"
	if dialling {
		err = op.Err
	}
	// An address that has never answered is most likely wrong, and the user should hear so at once.
	if err = fmt.Errorf("cannot reach %s: %s", host, c.Quote(err.Error())); c.reached.Load() || !dialling {
		err = brokenError{err}
	}
	return source.WithHint(err, "%s", c.AddressHint)
}

func (c *Client) refused(reply *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, BlockSize)) // the status says enough
	r := &Refusal{Status: reply.StatusCode, Header: reply.Header}
	if c.Explain != nil {
		r.Words, r.throttled = c.Explain(body)
	}
	if text := bytes.TrimSpace(body); !bytes.HasPrefix(text, []byte("<")) { // a proxy's page says nothing more
		r.Words = cmp.Or(r.Words, string(text))
	}
	r.Words, r.throttled = c.Quote(r.Words), r.throttled || r.Status == http.StatusTooManyRequests
	switch {
	case r.throttled:
		return source.WithHint(r, "the store is limiting requests: try again, or with a shorter --since")
	case r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden:
		return source.WithHint(r, "%s", c.LoginHint)
	case r.Status < http.StatusBadRequest:
		if to, err := reply.Location(); err == nil {
			r.Words = "a redirect to " + c.Quote((&url.URL{Scheme: to.Scheme, Host: to.Host}).String()) + " is not followed"
		}
		return source.WithHint(r, "%s", c.AddressHint)
	case r.Status == http.StatusNotFound:
		return source.WithHint(r, "%s", c.AddressHint)
	}
	return r
}

// Quote is the package's Quote, for text that may repeat the client's credentials.
func (c *Client) Quote(said string) string {
	if secrets := c.secrets.Load(); secrets != nil {
		for _, secret := range *secrets {
			if secret != "" {
				said = strings.ReplaceAll(said, secret, "[hidden]")
			}
		}
	}
	return Quote(said)
}
