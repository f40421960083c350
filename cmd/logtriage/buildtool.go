package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/logtriage/logtriage/cmd/logtriage/internal/mcp"
	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/report/triage"
)

// buildTool is build for the MCP server. It runs nothing: no command, git or model.
func buildTool() mcp.Tool {
	return mcp.Tool{
		Name: "build",
		Description: "Turn the saved log of a build or test run into a repair packet of a few KB of JSON: the verdict, root cause " +
			"candidates with file, line and cited log lines, whether the patch caused them, and next actions. Give exit-code and patch " +
			"if you have them. It reads Maven, Gradle, Go, Node, pytest, cargo, gcc and clang, and finds the failing passage of other tools.",
		Required: []string{"log"},
		New: func(roots *mcp.Roots) ([]triage.Option, func(context.Context) (mcp.Reply, error)) {
			var (
				f      buildFlags
				log    string
				format packet.Format
			)
			fs := newFlagSet("build", "")
			f.register(fs)
			flag := func(name string, t triage.Type) triage.Option {
				return triage.Option{Name: name, Type: t, Usage: fs.Lookup(name).Usage, Set: fs.Lookup(name).Value.Set}
			}
			return []triage.Option{
				triage.TextOption(&log, "log", "the saved log, plain or compressed, under the server's roots"),
				flag("exit-code", triage.Integer), flag("command", triage.Text), flag("workspace", triage.Text), flag("patch", triage.Text),
				flag("baseline", triage.Text), flag("rerun", triage.List), flag("flaky", triage.Text), flag("previous", triage.Text),
				flag("profile", triage.Text), flag("budget", triage.Integer), triage.FormatOption(&format, "json", "text", "markdown", "github"),
			}, func(ctx context.Context) (mcp.Reply, error) { return f.reply(ctx, roots, log, format) }
		},
	}
}

func (f *buildFlags) reply(ctx context.Context, roots *mcp.Roots, log string, format packet.Format) (reply mcp.Reply, err error) {
	for _, name := range []*string{&log, &f.patch, &f.baseline, &f.flaky, &f.previous} {
		if *name != "" {
			if *name, err = roots.Resolve(*name); err != nil {
				return reply, err
			}
		}
	}
	if f.reruns, err = roots.ResolveAll(f.reruns); err != nil {
		return reply, err
	}
	// A workspace outside the roots is only a name to take off the log's paths.
	tree, _ := roots.Resolve(cmp.Or(f.workspace, "."))
	b, err := f.prepare(ctx, tree, strings.NewReader(""))
	if err != nil {
		return reply, err
	}
	defer b.close()
	if err := b.readSaved(ctx, log); b.log == nil {
		return reply, err
	} else if err != nil {
		reply.Notes = []triage.Warning{triage.WarningOf(err)}
	}
	p := b.packet()
	reply.Result, err = mcp.Fit(f.budget, func(budget int) (string, error) {
		out, err := p.Render(format, budget)
		return string(out), err
	})
	return reply, err
}
