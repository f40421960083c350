package source

import (
	"strings"
	"testing"
)

func TestCovers(t *testing.T) {
	for allowed, c := range map[string]struct{ yes, no string }{
		"k8s:shop":          {"k8s:shop/deploy/api k8s:shop#events", "k8s:shop2 k8s: journal:"},
		"k8s:shop/app=api":  {"k8s:shop/app=api#events", "k8s:shop k8s:shop/app=api2"},
		"k8s:shop/pod":      {"", "k8s:shop/pod/other"},
		"k8s:":              {"", "k8s:kube-system"},
		"s3://logs":         {"s3://logs/a", "s3://logs2/a"},
		"s3://logs/shop/":   {"s3://logs/shop/a.gz", "s3://logs/ s3://logs/shop"},
		"s3://logs/*":       {"", "s3://logs/a"},
		"cloudwatch:/a/*":   {"cloudwatch:/a/b cloudwatch:/a/b*", "cloudwatch:/a* cloudwatch:*"},
		"cloudwatch:/a":     {"", "cloudwatch:/a* cloudwatch:/ab"},
		"opensearch:logs-*": {"opensearch:logs-1", "opensearch:logs-1,users opensearch:logs-x:* opensearch:* elastic:logs-*"},
		"journal:":          {"journal:api", "k8s:"},
		"journal:api":       {"", "journal: journal:api*"},
		`loki:{a="b"}`:      {"", `loki:{a="c"} loki:{a="b"}or{c="d"}`},
	} {
		for _, input := range append(strings.Fields(c.yes), allowed) {
			if !Covers(allowed, input) {
				t.Errorf("%s does not cover %s", allowed, input)
			}
		}
		for input := range strings.FieldsSeq(c.no) {
			if Covers(allowed, input) {
				t.Errorf("%s covers %s", allowed, input)
			}
		}
	}
}
