package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

const (
	// pageSize is half of what an index allows by default, and a few megabytes of usual documents.
	pageSize = 5000
	// keepAlive must outlast the longest pause between two pages.
	keepAlive = "5m"
	// closeTime bounds the clean-up, which also follows an interruption.
	closeTime = 2 * time.Second
	// shardTries gives a shard that is only busy or moving the time to answer.
	shardTries, shardWait = 3, 300 * time.Millisecond
)

// A view is the indexes at one point in time, or as they come if the server cannot hold one.
type view struct {
	*store
	id atomic.Pointer[string]
}

type shards struct {
	Total, Successful, Failed int
	Failures                  []struct{ Reason cause }
}

func (s *store) shardError(sh shards) error {
	missing := max(sh.Failed, sh.Total-sh.Successful)
	if missing <= 0 {
		return nil
	}
	why := "not available"
	if len(sh.Failures) > 0 {
		why = s.client.Quote(cmp.Or(sh.Failures[0].Reason.Reason, sh.Failures[0].Reason.Type))
	}
	return source.WithHint(fmt.Errorf("%d of %d shards failed: %s", missing, sh.Total, why), "the server tells more at /_cluster/health")
}

// unsupported reports whether err is how an older server, or a role that may only search, refuses a point in time.
func unsupported(err error) bool {
	status := remote.RefusalOf(err).Status
	return status == http.StatusBadRequest || status >= http.StatusForbidden && status <= http.StatusMethodNotAllowed
}

func (s *store) openView(ctx context.Context) (*view, error) {
	v := &view{store: s}
	if s.plain {
		return v, nil
	}
	var reply struct {
		ID     string
		PitID  string `json:"pit_id"`
		Shards shards `json:"_shards"`
	}
	err := s.call(ctx, http.MethodPost, s.indexes()+s.pit+"?keep_alive="+keepAlive, nil, &reply)
	if err == nil {
		v.id.Store(new(cmp.Or(reply.PitID, reply.ID)))
		// OpenSearch had points in time for years before it could page through one.
		if _, err = v.search(ctx, 0, 1e6, nil); err != nil {
			v.close(ctx)
		} else if missing := s.shardError(reply.Shards); missing != nil {
			s.gap.Note(missing)
		}
	}
	if s.plain = unsupported(err); s.plain {
		return v, nil
	}
	return v, err
}

func (v *view) close(ctx context.Context) {
	id := v.id.Swap(nil)
	if id == nil {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
	defer stop()
	body := object{v.closeKey: *id}
	if v.closesLists {
		body[v.closeKey] = []string{*id}
	}
	_ = v.call(ctx, http.MethodDelete, v.pit, body, &struct{}{}) // it expires anyway
}

type hit struct {
	Source sonic.NoCopyRawMessage   `json:"_source"`
	Sort   []sonic.NoCopyRawMessage // as written, since they do not fit a float
}

type result struct {
	PitID    string `json:"pit_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   shards `json:"_shards"`
	Hits     *struct{ Hits []hit }

	full bool
}

// search returns the page after a hit. Its order has no ties, so no document is lost between pages.
func (v *view) search(ctx context.Context, from, to int64, after []sonic.NoCopyRawMessage) (*result, error) {
	order := object{"order": "asc", "unmapped_type": "date"}
	if v.nanos {
		order["numeric_type"] = "date_nanos"
	}
	size, path := v.size.Load(), v.indexes()+"/_search"
	body := object{
		"size": size, "track_total_hits": false,
		"query": object{"range": object{v.field: object{"gte": from / 1e6, "lt": to / 1e6, "format": "epoch_millis"}}},
		// _seq_no keeps the lines of a stack trace in the order that they were written.
		"sort": []object{{v.field: order}, {"_index": "asc"}, {"_seq_no": "asc"}, {"_id": "asc"}},
	}
	if id := v.id.Load(); id != nil {
		path, body["pit"], body["sort"] = "/_search", object{"id": *id, "keep_alive": keepAlive}, []object{{v.field: order}, {"_shard_doc": "asc"}}
	}
	if after != nil {
		body["search_after"] = after
	}
	r := new(result)
	err := v.call(ctx, http.MethodPost, path, body, r)
	switch {
	case strings.Contains(remote.RefusalOf(err).Words, "Result window is too large") && size > 1:
		v.size.CompareAndSwap(size, size/2)
		return v.search(ctx, from, to, after)
	case err != nil:
		return nil, err
	case r.Hits == nil:
		return nil, v.client.Unexpected()
	case r.PitID != "":
		v.id.Store(new(strings.Clone(r.PitID)))
	}
	r.full = int64(len(r.Hits.Hits)) >= size
	return r, nil
}

// wholeSearch is search, tried again if the server answers with a part, which it calls a success.
func (v *view) wholeSearch(ctx context.Context, from, to int64, after []sonic.NoCopyRawMessage) (*result, error) {
	for try := 1; ; try++ {
		r, err := v.search(ctx, from, to, after)
		if err != nil {
			return nil, err
		}
		missing := v.shardError(r.Shards)
		if r.TimedOut {
			missing = errors.New("a search timed out, and gave only a part of its documents")
		}
		if missing == nil {
			return r, nil
		} else if try == shardTries || !remote.Sleep(ctx, shardWait) {
			v.gap.Note(missing)
			return r, nil
		}
	}
}

func (v *view) fetch(ctx context.Context, from, to int64, emit remote.Emit) error {
	var after []sonic.NoCopyRawMessage
	for {
		r, err := v.wholeSearch(ctx, from, to, after)
		if err != nil {
			return err
		}
		page, err := v.entries(r.Hits.Hits)
		if err != nil || !emit(page, !r.full) || !r.full {
			return err
		}
		after = r.Hits.Hits[len(page)-1].Sort
	}
}

func (v *view) entries(hits []hit) ([]remote.Entry, error) {
	size := len(hits)
	for _, h := range hits {
		size += len(h.Source)
	}
	page, text := make([]remote.Entry, len(hits)), make([]byte, 0, size)
	for i, h := range hits {
		if len(h.Source) == 0 {
			return nil, errors.New("the index does not keep its documents' _source")
		} else if len(h.Sort) == 0 {
			return nil, v.client.Unexpected()
		}
		t, err := strconv.ParseInt(string(h.Sort[0]), 10, 64)
		if err != nil {
			return nil, v.client.Unexpected()
		} else if !v.nanos {
			t *= int64(time.Millisecond)
		}
		start := len(text)
		for line := range bytes.Lines(h.Source) { // a document comes back as it was sent, and may be indented
			text = append(text, bytes.TrimSpace(line)...)
		}
		text = append(text, '\n')
		page[i] = remote.Entry{Time: t, Line: text[start:]}
	}
	return page, nil
}
