package traces

import (
	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

// requestNanos is longer than a request. Records further apart are separate
// occasions, though they share an id: it names a session or a job.
const requestNanos = 60e9

// Clusters tells how many records one request writes. A request that logs three
// times has not failed three times.
type Clusters struct {
	streams  map[*aggregate.Stream]stat.Share // requests among records
	services map[string]stat.Share
}

// NewClusters measures the clusters of a period in its sampled traces.
func NewClusters(p *aggregate.Period) Clusters {
	return Clusters{
		streams:  requests(p.Traces, func(s *aggregate.Stream) *aggregate.Stream { return s }),
		services: requests(p.Traces, func(s *aggregate.Stream) string { return s.Service }),
	}
}

func requests[K comparable](traces []aggregate.Trace, key func(*aggregate.Stream) K) map[K]stat.Share {
	shares, began := map[K]stat.Share{}, map[K]int64{}
	for _, t := range traces {
		clear(began)
		for _, e := range t.Events {
			k := key(e.Stream)
			share := shares[k]
			if at, seen := began[k]; !seen || e.Time-at > requestNanos {
				began[k] = e.Time
				share.Hits++
			}
			share.Tries++
			shares[k] = share
		}
	}
	return shares
}

// OfStream returns the records that a stream has for each request, and 1 if nothing tells.
func (c Clusters) OfStream(s *aggregate.Stream) float64 { return clusterSize(c.streams[s]) }

// OfService is OfStream for all the records of a service.
func (c Clusters) OfService(name string) float64 { return clusterSize(c.services[name]) }

func clusterSize(s stat.Share) float64 {
	if s.Hits < leastTraces { // one id on a whole burst may be a batch, and its failures many
		return 1
	}
	return s.Tries / s.Hits
}
