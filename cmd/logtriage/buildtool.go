package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/logtriage/logtriage/report/packet"
)

// buildTool is build for the MCP server. It runs nothing: no command, git or model.
func buildTool() tool {
	return tool{
		name: "build",
		description: "Turn the saved log of a build or test run into a repair packet of a few KB of JSON: the verdict, root cause " +
			"candidates with file, line and cited log lines, whether the patch caused them, and next actions. Give exit-code and patch " +
			"if you have them. It reads Maven, Gradle, Go, Node, pytest, cargo, gcc and clang, and finds the failing passage of other tools.",
		params: []param{
			{name: "log", kind: "string", operand: true, description: "The saved log (plain, gzip or zstd), under the server's roots."},
			{name: "exit-code", kind: "integer", description: "The command's exit status; 124 for a timeout."},
			{name: "command", kind: "string", description: "The command that printed the log. It is not run."},
			{name: "workspace", kind: "string", description: "The repository's root during the build. It need not exist here."},
			{name: "patch", kind: "string", description: "A file with the change under test, as a unified diff."},
			{name: "baseline", kind: "string", description: "The log of the same command before the change."},
			{name: "rerun", kind: "array", description: "Logs of the same command on the same code, to tell flaky tests."},
			{name: "flaky", kind: "string", description: "A file that names the tests known to be flaky, one a line."},
			{name: "previous", kind: "string", description: "A file with the packet from before the last repair, to learn what that fixed, left and broke."},
			{name: "profile", kind: "string", description: "Your name for this check, given back as verifierProfileId."},
			{name: "budget", kind: "integer", description: "The most bytes to return, up to 65536. Default 8192."},
			{name: "format", kind: "string", description: "json (the default), text, markdown or github."},
		},
		call: (*toolServer).build,
	}
}

func (ts *toolServer) build(ctx context.Context, args arguments) (reply toolReply, err error) {
	var f buildFlags
	fs, err := args.parse(f.register)
	if err != nil {
		return reply, err
	}
	log := args.operands["log"][0]
	for _, name := range []*string{&log, &f.patch, &f.baseline, &f.flaky, &f.previous} {
		if *name != "" {
			if *name, err = ts.roots.resolve(*name); err != nil {
				return reply, err
			}
		}
	}
	if f.reruns, err = ts.roots.resolveAll(f.reruns); err != nil {
		return reply, err
	}
	// A workspace outside the roots is only a name to take off the log's paths.
	tree, _ := ts.roots.resolve(cmp.Or(f.workspace, "."))
	b, err := f.prepare(ctx, tree, strings.NewReader(""))
	if err != nil {
		return reply, err
	}
	defer b.close()
	if err := b.readSaved(ctx, log); b.log == nil {
		return reply, err
	} else if err != nil {
		reply.notes = []string{err.Error()}
	}
	format := packet.JSON
	if fs.Changed("format") {
		format = packet.Format(*f.format)
	}
	out, err := b.packet().Render(format, min(f.budget, maxReplyBytes))
	reply.result = string(out)
	return reply, err
}
