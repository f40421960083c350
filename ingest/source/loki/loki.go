// Package loki reads what a LogQL query selects, set up as logcli is.
package loki

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bytedance/sonic"
	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// pageSize is the most that Loki allows by default.
const pageSize = 5000

var settings = remote.Settings{
	Address: "LOKI_ADDR", Example: "http://localhost:3100", User: "LOKI_USERNAME", Password: "LOKI_PASSWORD",
	Token: "LOKI_BEARER_TOKEN", TokenFile: "LOKI_BEARER_TOKEN_FILE", Scheme: "Bearer", Header: "LOKI_AUTH_HEADER",
	CA: "LOKI_CA_CERT_PATH", Cert: "LOKI_CLIENT_CERT_PATH", Key: "LOKI_CLIENT_KEY_PATH", Insecure: "LOKI_TLS_SKIP_VERIFY",
	Proxy: "LOKI_HTTP_PROXY_URL",
}

type store struct {
	source.Query
	client  *remote.Client
	address string
	limit   atomic.Int64
	gap     remote.Gap
}

// New returns the store for a query.
func New(q source.Query) source.Store { return &store{Query: q} }

func (s *store) Streams(context.Context) []source.Stream {
	return []source.Stream{remote.Visit(s.visit).Read(s.Input, s.Query)}
}

func (s *store) Follow(_ context.Context, found func(...source.Stream)) {
	feed := remote.NewFeed(found)
	remote.Visit(s.visit).Poll(feed, s.Input, s.Since)
	feed.Wait()
}

func (s *store) visit(_ context.Context, use func(remote.Pager) error) (err error) {
	if selector, _ := cutSelector(s.Target); selector == "" {
		return source.WithHint(errors.New("not a LogQL query for log lines"), `quote it for the shell: 'loki:{app="api"}'`)
	}
	if s.client == nil {
		if s.client, s.address, err = settings.Connect(); err != nil {
			return err
		}
		s.client.LoginHint += ", or LOKI_ORG_ID may be needed"
		s.limit.Store(pageSize)
	}
	return s.gap.Or(use(remote.Pager{Fetch: s.fetch, Unit: time.Nanosecond, Sorted: true}))
}

// fetch pages by time, as Loki has no cursor. A full page may lack some entries of its
// last instant, so those are dropped, and the next page starts with that instant.
func (s *store) fetch(ctx context.Context, from, to int64, emit remote.Emit) error {
	for from < to {
		limit := int(s.limit.Load())
		page, err := s.query(ctx, s.Target, from, to, limit, "forward")
		if most := allowed(err); most > 0 && most < limit {
			s.limit.Store(int64(most))
			continue
		} else if err != nil {
			return err
		}
		if len(page) < limit {
			emit(page, true)
			return nil
		}
		from = page[len(page)-1].Time
		if page = page[:slices.IndexFunc(page, func(e remote.Entry) bool { return e.Time == from })]; len(page) == 0 {
			if page, err = s.instant(ctx, from, limit); err != nil {
				return err
			}
			from++
		}
		if !emit(page, false) {
			break
		}
	}
	return nil
}

// allowed returns the size of page that a refusal says the server allows, or 0.
func allowed(err error) (limit int) {
	if words := remote.RefusalOf(err).Words; strings.Contains(words, "max entries limit") {
		if m := regexp.MustCompile(`\(\d+ > (\d+)\)`).FindStringSubmatch(words); m != nil {
			limit, _ = strconv.Atoi(m[1]) // 0 if it is absurd
		}
	}
	return limit
}

func (s *store) get(ctx context.Context, path string, from, to int64, params url.Values, reply any) error {
	params.Set("start", strconv.FormatInt(from, 10))
	params.Set("end", strconv.FormatInt(to, 10))
	header := http.Header{}
	if tenant := os.Getenv("LOKI_ORG_ID"); tenant != "" {
		header.Set("X-Scope-OrgID", tenant)
	}
	return s.client.JSON(ctx, remote.Request{Method: http.MethodGet, URL: s.address + "/loki/api/v1/" + path + "?" + params.Encode(), Header: header}, reply)
}

type stream struct {
	Stream map[string]string
	Values [][2]sonic.NoCopyRawMessage // a time and a line

	envelope remote.Envelope
}

// query returns one page, by time and then by stream.
func (s *store) query(ctx context.Context, query string, from, to int64, limit int, direction string) ([]remote.Entry, error) {
	var reply struct {
		Status   string
		Warnings []string
		Data     struct {
			ResultType string
			Result     []stream
		}
	}
	err := s.get(ctx, "query_range", from, to, url.Values{"query": {query}, "limit": {strconv.Itoa(limit)}, "direction": {direction}}, &reply)
	if err != nil {
		return nil, err
	}
	if len(reply.Warnings) > 0 {
		s.gap.Note(fmt.Errorf("the server warns: %s", s.client.Quote(reply.Warnings[0])))
	}
	page, ok := entries(reply.Data.Result, from, to)
	if !ok || reply.Status != "success" || reply.Data.ResultType != "streams" {
		return nil, s.client.Unexpected()
	}
	return page, nil
}

func entries(streams []stream, from, to int64) (page []remote.Entry, ok bool) {
	const framing = len(`{"time":"2006-01-02T15:04:05.999999999Z","log":}` + "\n")
	size, count := 0, 0
	for i := range streams {
		s := &streams[i]
		s.envelope, count = envelopeOf(s.Stream), count+len(s.Values)
		for _, v := range s.Values {
			size += framing + len(s.envelope) + len(v[1])
		}
	}
	slices.SortStableFunc(streams, func(a, b stream) int { return bytes.Compare(a.envelope, b.envelope) })
	page, text := make([]remote.Entry, 0, count), make([]byte, 0, size)
	for _, s := range streams {
		for _, v := range s.Values {
			t, err := strconv.ParseInt(string(bytes.Trim(v[0], `"`)), 10, 64)
			if err != nil || t < from || t >= to || !bytes.HasPrefix(v[1], []byte(`"`)) {
				return nil, false
			}
			start := len(text)
			text = s.envelope.WrapShipped(text, t, v[1])
			page = append(page, remote.Entry{Time: t, Line: text[start:]})
		}
	}
	// Where a line starts in text breaks ties, which is faster than a stable sort.
	slices.SortFunc(page, func(a, b remote.Entry) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cap(b.Line)-cap(a.Line)) })
	return page, true
}

// envelopeOf leaves out Loki's own guesses, and what a parser in the query copied from the line.
func envelopeOf(labels map[string]string) remote.Envelope {
	var kept remote.Envelope
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if !slices.Contains([]string{"detected_level", "message", "msg", "log"}, name) && labels[name] != "unknown_service" {
			kept = kept.With(name, labels[name])
		}
	}
	return remote.NewEnvelope(strconv.FormatUint(xxh3.Hash(kept), 36)).
		With("container_name", labels["container"]).With("node_name", labels["node"]).WithObject("labels", kept)
}
