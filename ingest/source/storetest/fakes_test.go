package storetest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A fake is a store's HTTP API, written from its reference. It throttles every third request if it is busy.
type fake struct {
	lines
	pageSize     int
	busy         bool
	failedShards int
	oldServer    bool // has no _shard_doc
	calls, pits  atomic.Int64

	groups  map[string]*lines
	grouped int // how many lines groups was made from
}

func (f *fake) throttles(w http.ResponseWriter) bool {
	w.Header().Set("Retry-After", "0")
	return f.calls.Add(1)%3 == 0 && f.busy
}

func number(text string) int64 { return must(strconv.ParseInt(text, 10, 64)) }

func labelsOf(l line) map[string]string {
	k := l.Kubernetes
	return map[string]string{"namespace": "media", "pod": k.Pod, "container": k.Container, "node": k.Host}
}

var podMatcher = regexp.MustCompile(`pod="(.*?)"`)

func (f *fake) loki(w http.ResponseWriter, r *http.Request) {
	if f.throttles(w) {
		http.Error(w, "too many outstanding requests", http.StatusTooManyRequests)
		return
	}
	found, _ := f.between(number(r.FormValue("start")), number(r.FormValue("end")))
	if m := podMatcher.FindStringSubmatch(r.FormValue("query")); m != nil {
		found = slices.DeleteFunc(slices.Clone(found), func(l line) bool { return l.Kubernetes.Pod != m[1] })
	}
	if r.URL.Path == "/loki/api/v1/series" {
		series := map[string]any{}
		for _, l := range found {
			series[l.Kubernetes.Pod] = labelsOf(l)
		}
		reply(w, http.StatusOK, object{"status": "success", "data": slices.Collect(maps.Values(series))})
		return
	}
	limit := int(number(r.FormValue("limit")))
	if limit > f.pageSize {
		http.Error(w, fmt.Sprintf("max entries limit per query exceeded, limit > max_entries_limit_per_query (%d > %d)", limit, f.pageSize), http.StatusBadRequest)
		return
	}
	if limit = min(limit, len(found)); strings.EqualFold(r.FormValue("direction"), "forward") {
		found = found[:limit]
	} else {
		found = slices.Clone(found[len(found)-limit:])
		slices.Reverse(found)
	}
	type stream struct {
		Stream map[string]string `json:"stream"`
		Values [][2]string       `json:"values"`
	}
	byPod, result := map[string]*stream{}, []*stream{}
	for _, l := range found {
		s := byPod[l.Kubernetes.Pod]
		if s == nil {
			s = &stream{Stream: labelsOf(l)}
			byPod[l.Kubernetes.Pod], result = s, append(result, s)
		}
		s.Values = append(s.Values, [2]string{strconv.FormatInt(l.Time.UnixNano(), 10), l.Log})
	}
	type data struct {
		ResultType string    `json:"resultType"`
		Result     []*stream `json:"result"`
	}
	reply(w, http.StatusOK, object{"status": "success", "data": data{"streams", result}})
}

func (f *fake) openSearch(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, why string) {
		reply(w, status, object{"error": object{"root_cause": []object{{"reason": why}}}})
	}
	switch path := r.URL.Path; {
	case f.throttles(w):
		refuse(http.StatusTooManyRequests, "rejected execution")
	case path == "/logs-*/_field_caps":
		reply(w, http.StatusOK, object{"indices": []string{"logs-1"}, "fields": object{"time": object{"date": object{}}}})
	case strings.HasSuffix(path, "/_field_caps"):
		reply(w, http.StatusOK, object{"indices": []string{}, "fields": object{}})
	case r.Method == http.MethodDelete:
		reply(w, http.StatusOK, object{"left": f.pits.Add(-1)})
	case strings.HasSuffix(path, "/_pit"):
		reply(w, http.StatusOK, object{"id": fmt.Sprint(f.pits.Add(1))})
	case strings.HasSuffix(path, "/point_in_time"):
		reply(w, http.StatusOK, object{"pit_id": fmt.Sprint(f.pits.Add(1))})
	case path == "/_search" && f.oldServer:
		refuse(http.StatusBadRequest, "No mapping found for [_shard_doc] in order to sort on")
	default:
		var search struct {
			Size  int
			After []int64 `json:"search_after"`
			Query struct {
				Range struct{ Time struct{ Gte, Lt int64 } }
			}
		}
		if check(json.NewDecoder(r.Body).Decode(&search)); search.Size > f.pageSize {
			refuse(http.StatusBadRequest, "Result window is too large")
			return
		}
		found, first := f.between(search.Query.Range.Time.Gte*1e6, search.Query.Range.Time.Lt*1e6)
		hits := []object{}
		for i := 0; i < len(found) && len(hits) < search.Size; i++ {
			if search.After == nil || int64(first+i) > search.After[1] {
				hits = append(hits, object{"_source": found[i], "sort": []int64{found[i].Time.UnixMilli(), int64(first + i)}})
			}
		}
		reply(w, http.StatusOK, object{"_shards": object{"total": 2, "successful": 2 - f.failedShards, "failed": f.failedShards}, "hits": object{"hits": hits}})
	}
}

func (f *fake) logGroups() map[string]*lines {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.grouped != len(f.all) {
		f.grouped, f.groups = len(f.all), map[string]*lines{}
		for _, l := range f.all {
			name := "/media/" + l.Kubernetes.Container
			if f.groups[name] == nil {
				f.groups[name] = new(lines)
			}
			f.groups[name].all = append(f.groups[name].all, l)
		}
	}
	return f.groups
}

// cloudWatch has a group for each container and a stream for each pod. Every other page is empty.
func (f *fake) cloudWatch(w http.ResponseWriter, r *http.Request) {
	var request struct {
		LogGroupName, NextToken string
		StartTime, EndTime      int64
	}
	check(json.NewDecoder(r.Body).Decode(&request))
	if f.throttles(w) {
		reply(w, http.StatusBadRequest, object{"__type": "ThrottlingException", "message": "Rate exceeded"})
		return
	}
	groups := f.logGroups()
	page, body := int(number("0"+request.NextToken)), object{}
	if r.Header.Get("X-Amz-Target") == "Logs_20140328.DescribeLogGroups" {
		if body["logGroups"] = []object{{"logGroupName": slices.Sorted(maps.Keys(groups))[page]}}; page+1 < len(groups) {
			body["nextToken"] = strconv.Itoa(page + 1)
		}
		reply(w, http.StatusOK, body)
		return
	} else if groups[request.LogGroupName] == nil {
		reply(w, http.StatusBadRequest, object{"__type": "ResourceNotFoundException", "message": "The specified log group does not exist."})
		return
	}
	found, _ := groups[request.LogGroupName].between(request.StartTime*1e6, (cmp.Or(request.EndTime, 1<<42)+1)*1e6)
	from, to, events := page/2*f.pageSize, (page+1)/2*f.pageSize, []object{}
	for _, l := range found[min(from, len(found)):min(to, len(found))] {
		events = append(events, object{"logStreamName": l.Kubernetes.Pod, "timestamp": l.Time.UnixMilli(), "ingestionTime": l.Time.UnixMilli(), "message": l.Log})
	}
	if body["events"] = events; to < len(found) {
		body["nextToken"] = strconv.Itoa(page + 1)
	}
	reply(w, http.StatusOK, body)
}

// A bucket is S3's API for one named "logs". It lists one object a page, and breaks off each download halfway.
type bucket struct {
	objects sync.Map
	gets    atomic.Int64
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if key, ok := strings.CutPrefix(r.URL.Path, "/logs/"); ok {
		value, _ := b.objects.Load(key)
		text := value.(string)
		if b.gets.Add(1); r.Header.Get("Range") != "" {
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		fmt.Fprint(w, text[:len(text)/2])
		return
	} else if r.URL.Path != "/logs" {
		http.Error(w, "<Error><Code>NoSuchBucket</Code></Error>", http.StatusNotFound)
		return
	}
	var keys []string
	for key := range b.objects.Range {
		if key := key.(string); strings.HasPrefix(key, r.FormValue("prefix")) && key > r.FormValue("continuation-token") {
			keys = append(keys, key)
		}
	}
	fmt.Fprintf(w, "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated>", len(keys) > 1)
	if len(keys) > 0 {
		key := slices.Min(keys)
		text, _ := b.objects.Load(key)
		fmt.Fprintf(w, `<Contents><Key>%s</Key><Size>%d</Size><ETag>"1"</ETag><LastModified>2100-01-01T00:00:00Z</LastModified></Contents><NextContinuationToken>`,
			url.QueryEscape(key), len(text.(string)))
		check(xml.EscapeText(w, []byte(key)))
		fmt.Fprint(w, "</NextContinuationToken>")
	}
	fmt.Fprint(w, "</ListBucketResult>")
}
