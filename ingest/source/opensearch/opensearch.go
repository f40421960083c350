// Package opensearch reads the documents of indexes in OpenSearch or Elasticsearch.
package opensearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// timeFields are where shippers put a document's time, likeliest first.
var timeFields = []string{"@timestamp", "timestamp", "time", "ts", "@t", "date", "datetime", "observedTimestamp"}

// A dialect is what the two servers do differently.
type dialect struct {
	variables   string // the start of their names
	pit         string // the path of points in time
	closeKey    string
	closesLists bool
}

type store struct {
	source.Query
	dialect
	client  *remote.Client
	address string

	field string // holds the time
	nanos bool   // some index keeps it to the nanosecond
	plain bool   // the server has no points in time that can be paged
	size  atomic.Int64
	gap   remote.Gap
}

// New returns the store for a pattern of indexes in OpenSearch.
func New(q source.Query) source.Store {
	return &store{Query: q, dialect: dialect{"OPENSEARCH", "/_search/point_in_time", "pit_id", true}}
}

// NewElastic is New for Elasticsearch.
func NewElastic(q source.Query) source.Store {
	return &store{Query: q, dialect: dialect{"ELASTICSEARCH", "/_pit", "id", false}}
}

func (s *store) Streams(context.Context) []source.Stream {
	return []source.Stream{remote.Visit(s.visit).Read(s.Input, s.Query)}
}

func (s *store) Follow(_ context.Context, found func(...source.Stream)) {
	feed := remote.NewFeed(found)
	remote.Visit(s.visit).Poll(feed, s.Input, s.Since)
	feed.Wait()
}

func (s *store) visit(ctx context.Context, use func(remote.Pager) error) error {
	if s.field == "" {
		if err := s.connect(ctx); err != nil {
			return err
		}
	}
	v, err := s.openView(ctx)
	if err != nil {
		return err
	}
	defer v.close(ctx)
	return s.gap.Or(use(remote.Pager{Fetch: v.fetch, Unit: time.Millisecond, Sorted: true}))
}

func (s *store) connect(ctx context.Context) (err error) {
	if strings.Trim(s.Target, ".") == "" || strings.ContainsAny(s.Target, `/\?# `) {
		return source.WithHint(errors.New("not the name of an index"), "for example, '%slogs-*'", strings.TrimSuffix(s.Input, s.Target))
	}
	v := s.variables + "_"
	s.client, s.address, err = remote.Settings{
		Address: v + "URL", Example: "https://localhost:9200", User: v + "USERNAME", Password: v + "PASSWORD",
		Token: v + "API_KEY", Scheme: "ApiKey", CA: v + "CA_CERT", Cert: v + "CLIENT_CERT", Key: v + "CLIENT_KEY",
	}.Connect()
	if err != nil {
		return err
	}
	s.client.Explain = explain
	s.size.Store(pageSize)
	return s.findTimeField(ctx)
}

type object = map[string]any

func (s *store) indexes() string { return "/" + url.PathEscape(s.Target) }

func (s *store) call(ctx context.Context, method, path string, body object, reply any) error {
	r := remote.Request{Method: method, URL: s.address + path}
	if body != nil {
		r.Header = http.Header{"Content-Type": {"application/json"}}
		r.Body, _ = sonic.ConfigStd.Marshal(body) // plain values always can be
	}
	return s.client.JSON(ctx, r, reply)
}

// findTimeField also finds out if the pattern matches nothing, which a search takes for a success.
func (s *store) findTimeField(ctx context.Context) error {
	candidates := slices.Concat(s.TimeFields, timeFields)
	var reply struct {
		Indices []string
		Fields  map[string]map[string]sonic.NoCopyRawMessage // by name and type
	}
	err := s.call(ctx, http.MethodGet, s.indexes()+"/_field_caps?include_unmapped=true&fields="+url.QueryEscape(strings.Join(candidates, ",")), nil, &reply)
	switch refusal := remote.RefusalOf(err); {
	case strings.Contains(refusal.Words, "no such index"), err == nil && reply.Fields != nil && len(reply.Indices)+len(reply.Fields) == 0:
		return source.WithHint(errors.New("no index has this name"), "the server lists them at /_cat/indices")
	case err != nil:
		return err
	case reply.Fields == nil:
		return s.client.Unexpected()
	}
	for _, name := range candidates {
		types := reply.Fields[name]
		if s.nanos = types["date_nanos"] != nil; s.nanos || types["date"] != nil {
			if s.field = name; types["unmapped"] != nil {
				return s.noteUntimed(ctx)
			}
			return nil
		}
	}
	return source.WithHint(errors.New("the indexes have no date field of a usual name, such as @timestamp"), "name it with --field time=KEY")
}

// noteUntimed owns up to the documents of indexes that keep their time elsewhere.
func (s *store) noteUntimed(ctx context.Context) error {
	var reply struct{ Count int64 }
	query := object{"bool": object{"must_not": object{"exists": object{"field": s.field}}}}
	err := s.call(ctx, http.MethodPost, s.indexes()+"/_count", object{"query": query}, &reply)
	if reply.Count > 0 {
		s.gap.Note(source.WithHint(fmt.Errorf("%d documents have no %s, and were not read", reply.Count, s.field),
			"name indexes with another time field as inputs of their own"))
	}
	return err
}

type cause struct{ Type, Reason string }

func explain(body []byte) (words string, throttled bool) {
	var reply struct {
		Error struct {
			Reason    string
			RootCause []cause `json:"root_cause"`
		}
	}
	if sonic.Unmarshal(body, &reply) != nil {
		return "", false
	}
	root := append(reply.Error.RootCause, cause{})[0]
	return cmp.Or(root.Reason, reply.Error.Reason), strings.Contains(root.Type, "rejected_execution")
}
