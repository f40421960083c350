package model

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Answer returns what a model's output says to its reader: without its
// reasoning, its terminal's line breaks, and the fence that it came in.
func Answer(output string) string {
	text := strings.TrimPrefix(strings.ReplaceAll(output, "\r\n", "\n"), "\ufeff")
	if strings.Contains(text, "\x1b") {
		text = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`).ReplaceAllString(unwrapped(text), "")
	}
	for previous := ""; text != previous; {
		previous, text = text, unfenced(withoutReasoning(strings.TrimSpace(text)))
	}
	return text
}

// unwrapped undoes the word wrap of "ollama run", which even in a pipe prints the
// start of a word, moves the cursor back over it, and prints it again on the next line.
func unwrapped(text string) string {
	var out strings.Builder
	from := 0
	for _, m := range regexp.MustCompile(`(?:\x1b\[(\d{1,3})D)?\x1b\[K\n`).FindAllStringSubmatchIndex(text, -1) {
		line := text[from:m[0]]
		if m[2] >= 0 {
			back, _ := strconv.Atoi(text[m[2]:m[3]]) // three digits at most
			start := strings.LastIndexByte(line, '\n') + 1
			line = line[:start] + ansi.Truncate(line[start:], max(0, ansi.StringWidth(line[start:])-back), "")
		}
		out.WriteString(line)
		from = m[1]
	}
	return out.String() + text[from:]
}

// reasoningMarks stand around the reasoning with which a reply opens.
var reasoningMarks = [][2]string{
	{"Thinking...\n", "\n...done thinking.\n"}, // ollama run
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"[THINK]", "[/THINK]"},
}

// withoutReasoning drops one block of reasoning. If that never ends, nothing is left.
func withoutReasoning(text string) string {
	for _, marks := range reasoningMarks {
		if strings.HasPrefix(text+"\n", marks[0]) {
			_, answer, _ := strings.Cut(text+"\n", marks[1])
			return strings.TrimSpace(answer)
		}
	}
	// Some servers keep the opening mark to themselves. A closing one in a code span is only quoted.
	for _, marks := range reasoningMarks {
		before, answer, found := strings.Cut(text+"\n", marks[1])
		if found && strings.Count(before[strings.LastIndexByte(before, '\n')+1:], "`")%2 == 0 {
			return strings.TrimSpace(answer)
		}
	}
	return text
}

// unfenced takes a reply out of the fence in which models like to hand over Markdown.
func unfenced(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	if first = strings.TrimSpace(first); (first == "```markdown" || first == "```md") && strings.HasSuffix(rest, "\n```") {
		return strings.TrimSpace(strings.TrimSuffix(rest, "```"))
	}
	return text
}
