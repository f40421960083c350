// Package s3 reads objects as files, from Amazon S3 or a server that speaks its protocol.
package s3

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/amazon"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

const (
	// ahead is how many objects are fetched before their turn. Log objects are often small, so the delay is what counts.
	ahead = 8
	// listEvery is well below the minutes by which services deliver their logs.
	listEvery = 5 * time.Second
)

type store struct {
	source.Query
	bucket, prefix string
	service        *amazon.Service
}

// New returns the store for BUCKET/PREFIX. A prefix that is a whole key names that object alone.
func New(q source.Query) source.Store {
	s := &store{Query: q}
	s.bucket, s.prefix, _ = strings.Cut(q.Target, "/")
	return s
}

type object struct {
	Key, ETag    string
	Size         int64
	LastModified time.Time
}

func (s *store) Streams(ctx context.Context) (streams []source.Stream) {
	objects, listed, err := s.list(ctx)
	if err == nil && listed == 0 {
		err = source.WithHint(errors.New("no object has this prefix"), "aws s3 ls s3://%s/ lists what there is", s.bucket)
	}
	for _, o := range objects {
		streams = append(streams, s.stream(o))
	}
	if streams = remote.ReadAhead(streams, ahead); err != nil {
		return append(streams, remote.Failed(s.Input, err)...)
	}
	return streams
}

// Follow reads each object once, as it appears.
func (s *store) Follow(ctx context.Context, found func(...source.Stream)) {
	feed, tags, turns := remote.NewFeed(found), map[string]string{}, make(chan struct{}, ahead)
	defer feed.Wait()
	for first := true; first || remote.Sleep(ctx, listEvery); first = false {
		objects, _, err := s.list(ctx)
		if feed.Report(ctx, s.Input, err); first && err != nil {
			return
		}
		for _, o := range objects {
			if tag, known := tags[o.Key]; known && tag != o.ETag {
				feed.Report(ctx, s.nameOf(o), errors.New("the object was replaced, and is not read again"))
			} else if !known {
				select {
				case turns <- struct{}{}:
				case <-ctx.Done():
					return
				}
				tags[o.Key] = o.ETag
				feed.Add(s.nameOf(o), func(ctx context.Context, w io.Writer) error {
					defer func() { <-turns }()
					return s.download(ctx, w, o)
				})
			}
		}
	}
}

func (s *store) nameOf(o object) string { return "s3://" + s.bucket + "/" + o.Key }

func (s *store) stream(o object) source.Stream {
	stream := remote.Stream(s.nameOf(o), func(ctx context.Context, w io.Writer) error { return s.download(ctx, w, o) })
	stream.Size = o.Size
	return stream
}

func (s *store) connect(ctx context.Context) error {
	if strings.Trim(s.bucket, ".") == "" || strings.Trim(strings.ToLower(s.bucket), "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return source.WithHint(errors.New("not the name of a bucket"), "for example, s3://my-logs/2026/03/10/")
	}
	service, err := amazon.Connect(ctx, "s3", "S3")
	if err != nil {
		return err
	}
	service.Region, service.Explain, s.service = cmp.Or(service.Region, "us-east-1"), explain, service
	return nil
}

func explain(body []byte) (words string, throttled bool) {
	var reply struct{ Code, Message string }
	if xml.Unmarshal(body, &reply) != nil || reply.Code == "" {
		return "", false
	}
	return reply.Code + ": " + reply.Message, strings.HasPrefix(reply.Code, "SlowDown")
}

func (s *store) address(key string) string {
	path := "/" + httpbinding.EscapePath(key, false)
	if s.service.Endpoint == "" && !strings.ContainsAny(s.bucket, "._") { // a certificate covers no name with a further dot
		return "https://" + s.bucket + ".s3." + s.service.Domain() + path
	}
	return cmp.Or(s.service.Endpoint, "https://s3."+s.service.Domain()) + "/" + s.bucket + strings.TrimSuffix(path, "/")
}

// list returns the objects that may hold records of the period, and how many there are in all.
func (s *store) list(ctx context.Context) (objects []object, listed int, err error) {
	first := s.service == nil
	if first {
		if err := s.connect(ctx); err != nil {
			return nil, 0, err
		}
	}
	for token := ""; ; first = false {
		page, err := s.listPage(ctx, token)
		if region := remote.RefusalOf(err).Header.Get("X-Amz-Bucket-Region"); first && amazon.IsRegion(region) && region != s.service.Region {
			s.service.Region = region
			continue
		} else if err != nil {
			return objects, listed, err
		}
		for _, o := range page.Contents {
			listed++
			// An object cannot hold records from after it was written. Its time is cut to the second.
			if o.Size > 0 && !source.Clutter(o.Key) && o.LastModified.Add(time.Second).After(s.Since) {
				objects = append(objects, o)
			}
			if o.Key == s.prefix && o.Size > 0 { // it sorts first
				return objects, listed, nil
			}
		}
		if token = page.NextContinuationToken; !page.IsTruncated {
			return objects, listed, nil
		}
	}
}

type listing struct {
	XMLName                             xml.Name `xml:"ListBucketResult"`
	Contents                            []object
	IsTruncated                         bool
	NextContinuationToken, EncodingType string
}

func (s *store) listPage(ctx context.Context, token string) (page listing, err error) {
	params := url.Values{"list-type": {"2"}, "prefix": {s.prefix}, "encoding-type": {"url"}} // XML cannot hold every key
	if token != "" {
		params.Set("continuation-token", token)
	}
	body, err := s.service.Fetch(ctx, remote.Request{Method: http.MethodGet, URL: s.address("") + "?" + params.Encode()})
	if strings.HasPrefix(remote.RefusalOf(err).Words, "NoSuchBucket") {
		return page, source.WithHint(errors.New("no bucket has this name"), "aws s3 ls lists them")
	} else if err != nil {
		return page, amazon.Hinted(err)
	}
	if xml.Unmarshal(body, &page) != nil || page.IsTruncated && page.NextContinuationToken == "" {
		return page, s.service.Unexpected()
	}
	for i, o := range page.Contents {
		if key, err := url.QueryUnescape(o.Key); err == nil && page.EncodingType == "url" {
			page.Contents[i].Key = key
		}
	}
	return page, nil
}

// download goes on from where a connection broke, as long as the object is the same.
func (s *store) download(ctx context.Context, w io.Writer, o object) error {
	var done int64
	var tag string
	try := func() error {
		r := remote.Request{Method: http.MethodGet, URL: s.address(o.Key)}
		if done > 0 {
			r.Header = http.Header{"Range": {fmt.Sprintf("bytes=%d-", done)}, "If-Match": {cmp.Or(tag, o.ETag)}}
		}
		return s.service.Try(ctx, r, func(reply *http.Response) error {
			if tag = reply.Header.Get("ETag"); done > 0 && reply.StatusCode != http.StatusPartialContent {
				if _, err := io.CopyN(io.Discard, reply.Body, done); err != nil {
					return err
				}
			}
			n, err := io.CopyBuffer(w, reply.Body, make([]byte, remote.BlockSize))
			done += n
			return err
		})
	}
	for {
		before := done
		switch err := remote.Retry(ctx, try); {
		case remote.RefusalOf(err).Status == http.StatusPreconditionFailed:
			return errors.New("the object was replaced while it was being read")
		case err == nil || done == before || ctx.Err() != nil:
			return amazon.Hinted(err)
		}
	}
}
