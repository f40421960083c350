package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/logtriage/logtriage/cmd/logtriage/internal/mcp"
	"github.com/logtriage/logtriage/report/triage"
)

const mcpHelp = `Serve logtriage to an agent, by the Model Context Protocol on standard input and output.

Usage:
  logtriage mcp [--root DIR]... [--allow STORE]...

The tools are triage, show, verify and build. They only read, and only under the roots
and in the stores that are allowed. Replies are bounded in size and always redacted.

Examples:
  claude mcp add logtriage -- logtriage mcp --root /var/log/app
  claude mcp add logtriage -- logtriage mcp --allow k8s:shop --allow s3://logs/shop/
`

func runMCP(ctx context.Context, args []string, s streams) int {
	fs := newFlagSet("mcp", mcpHelp)
	dirs := fs.StringArray("root", nil, "let the tools read under `DIR` (repeatable; default the working directory)")
	stores := fs.StringArray("allow", nil, "let the tools read `STORE`, such as k8s:shop, and its parts (repeatable)")
	if status, done := fs.parse(args, s); done {
		return status
	}
	if fs.NArg() > 0 {
		return s.fail(triage.WithHint(fmt.Errorf("mcp takes no input, and got %q", fs.Arg(0)), "name the folder of the logs with --root"))
	}
	server, err := mcp.NewServer(version(), *dirs)
	if err != nil {
		return s.fail(err)
	}
	defer server.Close()
	for _, store := range *stores {
		if err := server.Allow(store); err != nil {
			return s.fail(err)
		}
	}

	s.setFormat("json")
	err = server.Serve(ctx, s.in, s.out)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err == nil || errors.Is(err, io.EOF) || isClosedPipe(err):
		return exitOK
	}
	return s.fail(fmt.Errorf("the MCP session broke off: %w", err))
}
