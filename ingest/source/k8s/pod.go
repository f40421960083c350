package k8s

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest/origin"
	"github.com/logtriage/logtriage/ingest/source/internal/remote"
)

type pod struct {
	Metadata struct {
		Name, Namespace, UID string
		Labels, Annotations  map[string]string
		OwnerReferences      []struct{ Kind, Name string }
		DeletionTimestamp    time.Time
	}
	Spec struct {
		NodeName                                        string
		InitContainers, Containers, EphemeralContainers []struct{ Name string }
	}
	Status struct {
		Phase                                                                string
		InitContainerStatuses, ContainerStatuses, EphemeralContainerStatuses []status
	}
}

type status struct {
	Name             string
	RestartCount     int
	State, LastState struct {
		Waiting, Running *struct{}
		Terminated       *termination
	}
}

type termination struct {
	Reason, Message string
	ExitCode        int
	FinishedAt      time.Time
}

// endedBefore allows for the second that FinishedAt is cut to.
func (t *termination) endedBefore(since time.Time) bool {
	return t != nil && t.FinishedAt.Unix() > 0 && t.FinishedAt.Add(time.Second).Before(since)
}

// workloadOf returns the name of the Deployment, StatefulSet or the like that an object belongs to.
func workloadOf(kind, name string) string {
	switch i := strings.LastIndexByte(name, '-'); {
	case kind == "ReplicaSet" && i > 0:
		return name[:i]
	case kind == "Pod" || kind == "Job":
		return origin.Workload(name)
	}
	return name
}

func (p *pod) workload() string {
	if owners := p.Metadata.OwnerReferences; len(owners) > 0 && owners[0].Kind != "Node" {
		return workloadOf(owners[0].Kind, owners[0].Name)
	}
	return workloadOf("Pod", p.Metadata.Name)
}

// service names what a container runs, or with "" the pod's main one. A sidecar goes by its own
// name. So does the main one if its pod bears that out, for many are only called "app" or "server".
func (p *pod) service(container string) string {
	main := p.Metadata.Annotations["kubectl.kubernetes.io/default-container"]
	for _, c := range p.Spec.Containers {
		if main == "" && strings.Contains("-"+p.Metadata.Name+"-", "-"+c.Name+"-") {
			main = c.Name
		}
	}
	if main == "" && len(p.Spec.Containers) > 0 {
		main = p.Spec.Containers[0].Name
	}
	switch {
	case container != "" && container != main:
		return container
	case main != "" && strings.HasPrefix(p.Metadata.Name+"-", main+"-"):
		return main
	}
	return cmp.Or(p.Metadata.Labels["app"], p.workload())
}

// A container is one of a pod's, as last listed.
type container struct {
	*pod
	status
}

func (p *pod) containers() (all []container) {
	statuses := slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses, p.Status.EphemeralContainerStatuses)
	for _, spec := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers, p.Spec.EphemeralContainers) {
		c := container{p, status{Name: spec.Name}}
		if i := slices.IndexFunc(statuses, func(s status) bool { return s.Name == spec.Name }); i >= 0 {
			c.status = statuses[i]
		} else if p.Status.Phase != "Running" {
			c.State.Waiting = &struct{}{}
		}
		all = append(all, c)
	}
	return all
}

// hasCurrent is false for a container that waits: asked for its log, the kubelet gives the previous run's.
func (c container) hasCurrent(since time.Time) bool {
	return c.State.Waiting == nil && !c.State.Terminated.endedBefore(since)
}

func (c container) hasPrevious(since time.Time) bool {
	return c.LastState.Terminated != nil && !c.LastState.Terminated.endedBefore(since)
}

func (c container) streamName() string {
	return "k8s:" + c.Metadata.Namespace + "/pod/" + c.Metadata.Name + "/" + c.Name
}

// writer returns the fields that say who a record is of.
func writer(e remote.Envelope, service, pod, container, node string) remote.Envelope {
	return e.With("k8s_app", service).
		WithObject("kubernetes", remote.Envelope(nil).With("pod_name", pod).With("container_name", container).With("host", node))
}

func (c container) writer(e remote.Envelope) remote.Envelope {
	return writer(e, c.service(c.Name), c.Metadata.Name, c.Name, c.Spec.NodeName)
}
