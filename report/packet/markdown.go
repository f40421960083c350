package packet

import (
	"fmt"
	"strings"

	"github.com/logtriage/logtriage/report/internal/quote"
)

// markdown is for a pull request's comment or a job's summary. All the log's words
// are in code spans and blocks.
func (doc *document) markdown() string {
	// Our own sentences hold plain names, which could still mention someone or set emphasis.
	prose := strings.NewReplacer("_", `\_`, "@", "@<!-- -->")
	var b strings.Builder
	fmt.Fprintf(&b, "## %s\n\n%s\n", quote.Code(string(doc.Verdict)), prose.Replace(doc.Summary))
	if len(doc.Candidates) > 0 {
		fmt.Fprintf(&b, "\n*%s*\n", doc.Notice)
	}
	for _, c := range doc.Candidates {
		members := membersOf(doc.Diagnostics, c)
		fmt.Fprintf(&b, "\n### %d. %s\n\n- evidence: %s, confidence %.2f\n", c.Rank, quote.Code(string(c.Kind)), quote.Code(c.Evidence), c.Confidence)
		for _, row := range c.details(members[0], members[1:]) {
			fmt.Fprintf(&b, "- %s: %s\n", row.label, quote.Code(row.value))
		}
		var excerpt []string
		for _, line := range members[0].excerpt {
			excerpt = append(excerpt, fmt.Sprintf("%5d | %s", line.Number, line.Text))
		}
		if len(excerpt) > 0 {
			fmt.Fprintf(&b, "\n%s\n", quote.Fence(strings.Join(excerpt, "\n")))
		}
		fmt.Fprintf(&b, "\n%s\n", c.Strategy)
	}
	if more := doc.Metrics.Clusters - len(doc.Candidates); more > 0 {
		fmt.Fprintf(&b, "\nNot shown: %s.\n", plural(more, "more cluster"))
	}
	var flaky, actions []string
	for _, f := range doc.Flaky {
		flaky = append(flaky, quote.Code(f.Test)+": "+quote.Code(f.Evidence))
	}
	for _, action := range doc.Actions {
		actions = append(actions, prose.Replace(action))
	}
	markdownList(&b, "Flaky", flaky)
	markdownList(&b, "Next", actions)
	markdownList(&b, "Run", doc.facts(quote.Code))
	return b.String()
}

func markdownList(b *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "\n### %s\n\n- %s\n", heading, strings.Join(items, "\n- "))
	}
}
