// Package k8s reads the containers and events of a Kubernetes namespace, by running kubectl.
package k8s

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

const (
	// ahead is how many logs are fetched before their turn. Each takes a kubectl, of about 40 MB.
	ahead = 6
	// getTime allows for a login in the browser.
	getTime = 2 * time.Minute

	// These end the names of streams, each of which is an input too.
	previousMark, eventsMark = "#previous", "#events"
)

type store struct {
	source.Query
	namespace  string
	kind, name string // of the one object asked for, if any
	selector   string
	oneStream  bool // Input is the name of a stream

	services map[string]string // by workload, of all the pods seen
}

// New returns the store for NAMESPACE, NAMESPACE/KIND/NAME or NAMESPACE/SELECTOR.
func New(q source.Query) source.Store { return &store{Query: q, services: map[string]string{}} }

// resolve reads the target, and finds the selector of a workload.
func (s *store) resolve(ctx context.Context) error {
	target := strings.TrimSuffix(strings.TrimSuffix(s.Target, eventsMark), previousMark)
	s.oneStream = target != s.Target
	namespace, rest, _ := strings.Cut(strings.TrimSuffix(target, "/"), "/")
	var parts []string
	if s.namespace = namespace; strings.ContainsAny(rest, "=!(") {
		s.selector = rest
	} else if rest != "" {
		parts = strings.Split(rest, "/")
	}
	if len(parts) == 1 {
		parts = []string{"pod", parts[0]}
	}
	isName := regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.-]*$`).MatchString
	isPod := len(parts) > 0 && slices.Contains([]string{"pod", "pods", "po"}, parts[0])
	if namespace != "" && !isName(namespace) || slices.ContainsFunc(parts, func(p string) bool { return !isName(p) }) || len(parts) > 3 || len(parts) == 3 && !isPod {
		return source.WithHint(errors.New("not a namespace, workload or selector"), "write k8s:NAMESPACE, k8s:NAMESPACE/deploy/NAME or k8s:NAMESPACE/app=api")
	}
	switch {
	case isPod:
		s.kind, s.name, s.oneStream = "pod", parts[1], s.oneStream || len(parts) == 3
	case len(parts) > 0:
		s.kind, s.name = parts[0], parts[1]
		return s.findSelector(ctx)
	}
	return nil
}

func (s *store) findSelector(ctx context.Context) error {
	var workload struct {
		Spec struct{ Selector map[string]any }
	}
	if err := s.get(ctx, &workload, s.kind+"/"+s.name); err != nil {
		return err
	}
	if s.selector = selectorText(workload.Spec.Selector); s.selector == "" {
		return source.WithHint(errors.New("this selects no pods"), "name them by a label: k8s:%s/app=NAME", s.namespace)
	}
	return nil
}

// selectorText writes a workload's selector, or a service's, as kubectl takes it.
func selectorText(selector map[string]any) string {
	var terms []string
	labels, nested := selector["matchLabels"].(map[string]any)
	if !nested {
		labels = selector
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if value, ok := labels[key].(string); ok {
			terms = append(terms, key+"="+value)
		}
	}
	expressions, _ := selector["matchExpressions"].([]any)
	for _, e := range expressions {
		e, _ := e.(map[string]any)
		key, _ := e["key"].(string)
		list, _ := e["values"].([]any)
		values := make([]string, len(list))
		for i, value := range list {
			values[i], _ = value.(string)
		}
		switch operator, _ := e["operator"].(string); operator {
		case "Exists":
			terms = append(terms, key)
		case "DoesNotExist":
			terms = append(terms, "!"+key)
		default:
			terms = append(terms, key+" "+strings.ToLower(operator)+" ("+strings.Join(values, ",")+")")
		}
	}
	return strings.Join(terms, ",")
}

// containers lists those of the pods that were asked for.
func (s *store) containers(ctx context.Context) (all []container, err error) {
	var list struct{ Items []pod }
	switch {
	case s.kind == "pod":
		list.Items = make([]pod, 1)
		err = s.get(ctx, &list.Items[0], "pod/"+s.name)
	case s.selector != "":
		err = s.get(ctx, &list, "pods", "--selector="+s.selector)
	default:
		err = s.get(ctx, &list, "pods")
	}
	if err != nil {
		return nil, err
	}
	for i := range list.Items {
		p := &list.Items[i]
		p.Metadata.Namespace = cmp.Or(p.Metadata.Namespace, s.namespace)
		s.services[p.workload()] = p.service("")
		all = append(all, p.containers()...)
	}
	return all, nil
}

// start is containers for the first time. kubectl lists an unknown namespace as an empty one, so that is looked into.
func (s *store) start(ctx context.Context) ([]container, error) {
	if err := s.resolve(ctx); err != nil {
		return nil, err
	}
	all, err := s.containers(ctx)
	if err == nil && len(all) == 0 && s.namespace != "" {
		if err := s.get(ctx, &struct{}{}, "namespace/"+s.namespace); err != nil && strings.Contains(err.Error(), "NotFound") {
			return nil, source.WithHint(errors.New("the cluster has no namespace "+s.namespace), "kubectl get namespaces lists them")
		}
	}
	return all, err
}

func (s *store) wants(stream string) bool { return !s.oneStream || stream == s.Input }

func (s *store) eventsName() string { return strings.TrimSuffix(s.Input, eventsMark) + eventsMark }

func (s *store) Streams(ctx context.Context) (streams []source.Stream) {
	containers, err := s.start(ctx)
	if err != nil {
		return remote.Failed(s.Input, err)
	}
	add := func(name string, job remote.Job) {
		if s.wants(name) {
			streams = append(streams, remote.Stream(name, job))
		}
	}
	add(s.eventsName(), func(ctx context.Context, w io.Writer) error {
		happenings, err := s.happenings(ctx, containers)
		for _, h := range happenings {
			if h.time.Before(s.Until) {
				_, _ = w.Write(h.record()) // fails only with ctx
			}
		}
		return err
	})
	for _, c := range containers {
		if c.hasPrevious(s.Since) {
			add(c.streamName()+previousMark, func(ctx context.Context, w io.Writer) error { return s.newLog(c, w).read(ctx, "--previous") })
		}
		if c.hasCurrent(s.Since) {
			add(c.streamName(), func(ctx context.Context, w io.Writer) error { return s.newLog(c, w).read(ctx) })
		}
	}
	if len(streams) == 0 || len(containers) == 0 && s.name == "" && s.selector != "" {
		return remote.Failed(s.Input, source.WithHint(errors.New("no container matches"), "kubectl get pods --show-labels lists what a namespace holds"))
	}
	return remote.ReadAhead(streams, ahead)
}
