package k8s

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// failures are the reasons of warnings that mean a workload does not run. Others, such as a
// readiness probe that fails while a pod starts, are part of any rollout.
var failures = []string{"BackOff", "Failed", "Evicted", "OOMKilling", "FailedCreate", "BackoffLimitExceeded", "DeadlineExceeded"}

// sigterm is the exit code of a program that ended when it was asked to.
const sigterm = 128 + 15

// A happening is an event, or the end of a container's run.
type happening struct {
	id             string // the same in each listing
	time           time.Time
	level, message string
	writer         remote.Envelope
}

func (h happening) record() []byte {
	return append(remote.Envelope(nil).With("level", h.level).With("message", h.message), h.writer...).Append(nil, h.time.UnixNano())
}

type event struct {
	Metadata struct {
		Name              string
		CreationTimestamp time.Time
	}
	InvolvedObject                           struct{ Kind, Name, FieldPath string }
	Type, Reason, Message                    string
	Source                                   struct{ Host string }
	Count                                    int
	FirstTimestamp, LastTimestamp, EventTime time.Time
	Series                                   struct {
		Count            int
		LastObservedTime time.Time
	}
}

// happenings returns those of the period in time order. If the events cannot be read, there are still the ends of runs.
func (s *store) happenings(ctx context.Context, containers []container) (all []happening, err error) {
	pods := map[string]*pod{}
	for _, c := range containers {
		pods[c.Metadata.Name] = c.pod
		for _, t := range []*termination{c.LastState.Terminated, c.State.Terminated} {
			if t != nil && t.ExitCode != 0 {
				all = append(all, c.ending(t))
			}
		}
	}
	var events struct{ Items []event }
	err = s.get(ctx, &events, "events")
	for _, e := range events.Items {
		if who := s.subject(e, pods); who != nil {
			all = append(all, e.occurrences(who)...)
		}
	}
	all = slices.DeleteFunc(all, func(h happening) bool { return h.time.Before(s.Since) })
	slices.SortFunc(all, func(a, b happening) int { return cmp.Or(a.time.Compare(b.time), cmp.Compare(a.id, b.id)) })
	return all, err
}

func (c container) ending(t *termination) happening {
	h := happening{
		id: fmt.Sprint(c.Metadata.Name, "/", c.Name, "/", t.FinishedAt.Unix()), time: t.FinishedAt, level: "fatal", writer: c.writer(nil),
		message: fmt.Sprintf("container %s exited with code %d: %s", c.Name, t.ExitCode, t.Reason),
	}
	if t.Reason != "OOMKilled" && (t.ExitCode == sigterm || !c.Metadata.DeletionTimestamp.IsZero()) {
		h.level, h.message = "info", "Stopped container "+c.Name
	}
	return h
}

// subject returns the writer that e is about, or nil if that was not asked for.
func (s *store) subject(e event, pods map[string]*pod) remote.Envelope {
	object := e.InvolvedObject
	_, name, _ := strings.Cut(strings.TrimSuffix(object.FieldPath, "}"), "{") // as in spec.containers{api}
	if p := pods[object.Name]; p != nil && object.Kind == "Pod" {
		return writer(nil, p.service(name), object.Name, name, p.Spec.NodeName)
	}
	workload := workloadOf(object.Kind, object.Name)
	service, known := s.services[workload]
	switch wholeNamespace := s.name == "" && s.selector == ""; {
	case s.kind == "pod" || !wholeNamespace && !known && workload != s.name:
		return nil
	case object.Kind == "Pod": // it is gone, as after a rollout
		return writer(nil, cmp.Or(service, workload), object.Name, name, e.Source.Host)
	}
	return writer(nil, cmp.Or(service, workload), "", "", "").With("object", object.Kind+"/"+object.Name)
}

// occurrences returns the first and the last. Kubernetes keeps only the number of those between.
func (e event) occurrences(who remote.Envelope) []happening {
	first := happening{id: e.Metadata.Name, level: "info", message: e.Reason + ": " + e.Message, writer: who}
	first.time = cmp.Or(e.FirstTimestamp, e.EventTime, e.LastTimestamp, e.Metadata.CreationTimestamp)
	if e.Type == "Warning" {
		if first.level = "warn"; slices.Contains(failures, e.Reason) || strings.HasPrefix(e.Message, "Liveness probe") {
			first.level = "error"
		}
	}
	last, count := first, strconv.Itoa(max(e.Count, e.Series.Count))
	if last.time = cmp.Or(e.Series.LastObservedTime, e.LastTimestamp); !last.time.After(first.time) {
		return []happening{first}
	}
	last.id, last.writer = first.id+"/"+count, slices.Clip(who).With("occurrences", count)
	return []happening{first, last}
}
