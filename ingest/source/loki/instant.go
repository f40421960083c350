package loki

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// maxInstant is the largest page to ask for: it is held in memory.
const maxInstant = 100 * pageSize

// instant returns the entries of one nanosecond, which fill a page. It asks for a
// larger page, and if the server allows none, for each stream by itself.
func (s *store) instant(ctx context.Context, t int64, limit int) ([]remote.Entry, error) {
	for larger := limit; larger < maxInstant; larger *= 4 {
		page, err := s.query(ctx, s.Target, t, t+1, larger, "forward")
		if remote.RefusalOf(err).Status == http.StatusBadRequest {
			break
		} else if err != nil || len(page) < larger {
			return page, err
		}
	}
	queries, err := s.queryEachStream(ctx, t)
	if err != nil {
		return nil, err
	}
	var pages [][]remote.Entry
	for _, query := range queries {
		page, err := s.fromBothEnds(ctx, query, t, limit)
		if err != nil {
			return nil, err
		} else if len(page) > 0 {
			pages = append(pages, page)
		}
	}
	slices.SortFunc(pages, func(a, b []remote.Entry) int { return bytes.Compare(a[0].Line, b[0].Line) }) // as in one page
	all := slices.Concat(pages...)
	if len(all) < limit {
		s.noteCrowded(t)
	}
	return all, nil
}

// queryEachStream returns the query narrowed to each stream that may have entries at t.
func (s *store) queryEachStream(ctx context.Context, t int64) (queries []string, err error) {
	selector, pipeline := cutSelector(s.Target)
	var series struct{ Data []map[string]string }
	if err := s.get(ctx, "series", t, t+1, url.Values{"match[]": {selector}}, &series); remote.RefusalOf(err).Status != 0 {
		return []string{s.Target}, nil
	} else if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, labels := range series.Data {
		maps.Copy(names, labels)
	}
	for _, labels := range series.Data {
		query := strings.TrimSuffix(selector, "}")
		for _, name := range slices.Sorted(maps.Keys(names)) { // "" matches a stream that lacks the label
			query += "," + name + "=" + strconv.Quote(labels[name])
		}
		queries = append(queries, query+"}"+pipeline)
	}
	slices.Sort(queries)
	return slices.Compact(queries), nil
}

// fromBothEnds reads one stream's entries at t. If they fill a page, its first and last pages may still meet.
func (s *store) fromBothEnds(ctx context.Context, query string, t int64, limit int) ([]remote.Entry, error) {
	first, err := s.query(ctx, query, t, t+1, limit, "forward")
	if err != nil || len(first) < limit {
		return first, err
	}
	last, err := s.query(ctx, query, t, t+1, limit, "backward")
	if err != nil || len(last) == 0 {
		s.noteCrowded(t)
		return first, err
	}
	slices.Reverse(last)
	same := func(a, b remote.Entry) bool { return bytes.Equal(a.Line, b.Line) }
	isJoint := func(e remote.Entry) bool { return same(e, last[0]) }
	// Among equal lines, there is no telling where the pages meet.
	if i := slices.IndexFunc(first, isJoint); i >= 0 && !slices.ContainsFunc(first[i+1:], isJoint) {
		if shared := min(len(first)-i, len(last)); slices.EqualFunc(first[i:], last[:shared], same) {
			return append(first, last[shared:]...), nil
		}
	}
	s.noteCrowded(t)
	return first, nil
}

func (s *store) noteCrowded(t int64) {
	s.gap.Note(source.WithHint(fmt.Errorf("more entries are stamped %s than the server will return, so some are missing", remote.Stamp(t)),
		"raise Loki's max_entries_limit_per_query"))
}

// cutSelector splits a query after its stream selector, or returns "" if it starts with none.
func cutSelector(query string) (selector, pipeline string) {
	if query = strings.TrimSpace(query); !strings.HasPrefix(query, "{") {
		return "", ""
	}
	for i := 0; i < len(query); i++ {
		if query[i] == '}' {
			return query[:i+1], query[i+1:]
		} else if quoted, err := strconv.QuotedPrefix(query[i:]); err == nil {
			i += len(quoted) - 1
		}
	}
	return "", ""
}
