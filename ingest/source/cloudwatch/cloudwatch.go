// Package cloudwatch reads log groups of Amazon CloudWatch Logs.
package cloudwatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/amazon"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

const (
	// maxCalls at once stay near an account's quota, which in some regions is 5 calls a second.
	maxCalls = 4
	// listEvery is soon enough to notice a new group.
	listEvery = time.Minute
	listHint  = "aws logs describe-log-groups lists them, and AWS_REGION says where"
)

type store struct {
	source.Query
	service *amazon.Service
	calls   chan struct{}
}

// New returns the store for a log group, or for those that start with what comes before a *.
func New(q source.Query) source.Store { return &store{Query: q, calls: make(chan struct{}, maxCalls)} }

func (s *store) Streams(ctx context.Context) (streams []source.Stream) {
	groups, err := s.groups(ctx)
	if err != nil {
		return remote.Failed(s.Input, err)
	}
	for _, group := range groups {
		streams = append(streams, s.visit(group).Read(s.nameOf(group), s.Query))
	}
	return remote.ReadAhead(streams, maxCalls-1)
}

func (s *store) Follow(ctx context.Context, found func(...source.Stream)) {
	feed, followed := remote.NewFeed(found), map[string]bool{}
	defer feed.Wait()
	for {
		groups, err := s.groups(ctx)
		feed.Report(ctx, s.Input, err)
		for _, group := range groups {
			if !followed[group] {
				followed[group] = true
				s.visit(group).Poll(feed, s.nameOf(group), s.Since)
			}
		}
		if len(followed) == 0 || followed[s.Target] || !remote.Sleep(ctx, listEvery) {
			return
		}
	}
}

func (s *store) nameOf(group string) string { return strings.TrimSuffix(s.Input, s.Target) + group }

func (s *store) connect(ctx context.Context) error {
	if s.Target == "" {
		return source.WithHint(errors.New("no log group is named"), "for example, cloudwatch:/aws/lambda/pay or 'cloudwatch:/ecs/*'")
	}
	service, err := amazon.Connect(ctx, "logs", "CloudWatch Logs")
	if err != nil {
		return err
	} else if !amazon.IsRegion(service.Region) {
		return source.WithHint(errors.New("no AWS region is set"), "for example, export AWS_REGION=eu-west-1")
	}
	service.Explain, s.service = explain, service
	return nil
}

func explain(body []byte) (words string, throttled bool) {
	var reply struct {
		Type    string `json:"__type"`
		Message string
	}
	if sonic.Unmarshal(body, &reply) != nil || reply.Type == "" {
		return "", false
	}
	code := reply.Type[strings.LastIndexByte(reply.Type, '#')+1:]
	return code + ": " + reply.Message, strings.Contains(code, "Throttl") || strings.Contains(code, "LimitExceeded")
}

func (s *store) call(ctx context.Context, action string, request map[string]any, reply any) error {
	select {
	case s.calls <- struct{}{}:
		defer func() { <-s.calls }()
	case <-ctx.Done():
		return ctx.Err()
	}
	body, _ := sonic.ConfigStd.Marshal(request) // plain values always can be
	err := s.service.JSON(ctx, remote.Request{
		Method: http.MethodPost, URL: cmp.Or(s.service.Endpoint, "https://logs."+s.service.Domain()) + "/", Body: body,
		Header: http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"Logs_20140328." + action}},
	}, reply)
	if strings.HasPrefix(remote.RefusalOf(err).Words, "ResourceNotFound") {
		return source.WithHint(fmt.Errorf("no log group in %s has this name", s.service.Region), listHint)
	}
	return amazon.Hinted(err)
}

func (s *store) groups(ctx context.Context) (names []string, err error) {
	if s.service == nil {
		if err := s.connect(ctx); err != nil {
			return nil, err
		}
	}
	prefix, many := strings.CutSuffix(s.Target, "*")
	if !many {
		return []string{s.Target}, nil
	}
	request := map[string]any{}
	if prefix != "" {
		request["logGroupNamePrefix"] = prefix
	}
	for {
		var reply struct {
			LogGroups []struct{ LogGroupName string }
			NextToken string
		}
		if err := s.call(ctx, "DescribeLogGroups", request, &reply); err != nil {
			return nil, err
		}
		for _, group := range reply.LogGroups {
			names = append(names, group.LogGroupName)
		}
		if reply.NextToken == "" {
			break
		}
		request["nextToken"] = reply.NextToken
	}
	if len(names) == 0 {
		return nil, source.WithHint(fmt.Errorf("no log group in %s starts with this", s.service.Region), listHint)
	}
	return names, nil
}

func (s *store) visit(group string) remote.Visit {
	fetch := func(ctx context.Context, from, to int64, emit remote.Emit) error {
		return s.fetch(ctx, group, from, to, emit)
	}
	return func(_ context.Context, use func(remote.Pager) error) error {
		return use(remote.Pager{Fetch: fetch, Unit: time.Millisecond}) // streams are interleaved only at best effort
	}
}

// fetch goes on until there is no token: an empty page is not the end.
func (s *store) fetch(ctx context.Context, group string, from, to int64, emit remote.Emit) error {
	request := map[string]any{"logGroupName": group, "startTime": from / 1e6, "endTime": to/1e6 - 1} // both ends count
	for {
		var reply struct {
			Events []struct {
				LogStreamName string
				Timestamp     int64
				Message       sonic.NoCopyRawMessage
			}
			NextToken string
		}
		if err := s.call(ctx, "FilterLogEvents", request, &reply); err != nil {
			return err
		}
		page, envelopes := make([]remote.Entry, len(reply.Events)), map[string]remote.Envelope{}
		var line []byte
		for i, e := range reply.Events {
			if !bytes.HasPrefix(e.Message, []byte(`"`)) {
				return s.service.Unexpected()
			}
			if envelopes[e.LogStreamName] == nil {
				envelopes[e.LogStreamName] = remote.NewEnvelope(e.LogStreamName).With("logGroup", group).With("logStream", e.LogStreamName)
			}
			line = envelopes[e.LogStreamName].WrapShipped(line[:0], e.Timestamp*1e6, e.Message)
			page[i] = remote.Entry{Time: e.Timestamp * 1e6, Line: bytes.Clone(line)}
		}
		if last := reply.NextToken == ""; !emit(page, last) || last {
			return nil
		}
		request["nextToken"] = reply.NextToken
	}
}
