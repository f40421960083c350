package source

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/origin"
)

// DockerConfig is the file beside a Docker log that describes its container.
const DockerConfig = "config.v2.json"

// maxDockerConfig is far more than a container's environment and labels come to.
const maxDockerConfig = 1 << 20

// containerFiles are Docker's other files in a container's folder, whose name is 64 digits.
var containerFiles = []string{"hostname", "hosts", "resolv.conf", "resolv.conf.hash"}

// Clutter reports whether path is what Docker or macOS leaves in a folder of logs, and is no log.
func Clutter(path string) bool {
	dir, name := filepath.Split(path)
	return name == DockerConfig || name == "hostconfig.json" || name == ".DS_Store" || strings.HasPrefix(name, "._") ||
		len(filepath.Base(dir)) == 64 && slices.Contains(containerFiles, name)
}

// FromDocker reports whether path is named as Docker's json-file driver names a log.
func FromDocker(path string) bool { return strings.Contains(filepath.Base(path), "-json.log") }

// DockerName reads a DockerConfig. It returns the zero Name if config is none.
func DockerName(config io.Reader) origin.Name {
	var container struct {
		Name   string
		Config struct{ Labels map[string]string }
	}
	if sonic.ConfigStd.NewDecoder(io.LimitReader(config, maxDockerConfig)).Decode(&container) != nil {
		return origin.Name{}
	}
	name, labels := strings.TrimPrefix(container.Name, "/"), container.Config.Labels
	if pod := labels["io.kubernetes.pod.name"]; pod != "" {
		name = pod
	}
	service := cmp.Or(labels["com.docker.compose.service"], labels["com.docker.swarm.service.name"], origin.Workload(name))
	return origin.Name{Service: service, Instance: name}
}
