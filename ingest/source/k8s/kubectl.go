package k8s

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

// hints says what to do about kubectl's errors. The first row whose words it holds applies.
var hints = []struct{ words, hint string }{
	{"must be logged in", "log in to the cluster again: the login may have expired"},
	{"getting credentials", "log in to the cluster again: the login may have expired"},
	{"Forbidden", "kubectl auth can-i --list shows what this login may read"},
	{"namespaces \"", "kubectl get namespaces lists them"},
	{"NotFound", "kubectl get all lists what a namespace holds"},
	{"resource type", "write k8s:NAMESPACE, k8s:NAMESPACE/deploy/NAME or k8s:NAMESPACE/app=api"},
	{"Error from server", ""},
	{"", "check the cluster with kubectl config current-context, and KUBECONFIG"},
}

// kubectl runs it in the store's namespace. What the user typed is checked or joined to a flag, so it cannot become one.
func (s *store) kubectl(ctx context.Context, out io.Writer, args ...string) error {
	if s.namespace != "" {
		args = append(args, "--namespace="+s.namespace)
	}
	_, err := remote.Run(ctx, out, "kubectl", args...)
	if _, hinted := errors.AsType[source.Hinted](err); err == nil || hinted {
		return err
	}
	for _, h := range hints {
		if strings.Contains(err.Error(), h.words) {
			return source.WithHint(err, "%s", h.hint)
		}
	}
	return err
}

func (s *store) get(ctx context.Context, reply any, args ...string) error {
	ctx, stop := context.WithTimeout(ctx, getTime)
	defer stop()
	var out bytes.Buffer
	err := s.kubectl(ctx, &out, append(append([]string{"get"}, args...), "--output=json")...)
	if errors.Is(err, context.DeadlineExceeded) {
		return source.WithHint(errors.New("the cluster does not answer"), "%s", hints[len(hints)-1].hint)
	} else if err == nil && sonic.Unmarshal(out.Bytes(), reply) != nil {
		return errors.New("kubectl's output is not the JSON that was asked for")
	}
	return err
}
