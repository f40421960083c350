package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/report/triage"
)

// buildTool is build as a tool. It runs nothing: no command, git or model.
func buildTool() Tool {
	return Tool{
		Name: "build",
		Description: "Turn the saved log of a build or test run into a repair packet of a few KB of JSON: the verdict, root cause " +
			"candidates with file, line and cited log lines, whether the patch caused them, and next actions. Give exit-code and patch " +
			"if you have them. It reads Maven, Gradle, Go, Node, pytest, cargo, gcc and clang, and finds the failing passage of other tools.",
		Required: []string{"log"},
		New: func(roots *Roots) ([]triage.Option, func(context.Context) (Reply, error)) {
			var (
				c      triage.BuildConfig
				format packet.Format
			)
			options := append(c.Options(), triage.TextOption(&c.Log, "log", "the saved log, plain or compressed, under the server's roots"),
				triage.FormatOption(&format, "json", "text", "markdown", "github"))
			return options, func(ctx context.Context) (Reply, error) { return buildReply(ctx, roots, &c, format) }
		},
	}
}

func buildReply(ctx context.Context, roots *Roots, c *triage.BuildConfig, format packet.Format) (reply Reply, err error) {
	if c.Log == "" {
		return reply, errors.New("log is empty: give the path of a saved log")
	}
	for _, name := range []*string{&c.Log, &c.Patch, &c.Baseline, &c.Flaky, &c.Previous} {
		if *name != "" {
			if *name, err = roots.Resolve(*name); err != nil {
				return reply, err
			}
		}
	}
	if c.Reruns, err = roots.ResolveAll(c.Reruns); err != nil {
		return reply, err
	}
	// A workspace outside the roots is only a name to take off the log's paths.
	c.Tree, _ = roots.Resolve(cmp.Or(c.Workspace, "."))
	c.Stdin = strings.NewReader("")
	built, err := triage.Build(ctx, c)
	if built == nil {
		return reply, err
	} else if err != nil {
		reply.Notes = []triage.Warning{triage.WarningOf(err)}
	}
	reply.Result, err = Fit(c.Budget, func(budget int) (string, error) {
		out, err := built.Packet.Render(format, budget)
		return string(out), err
	})
	return reply, err
}
