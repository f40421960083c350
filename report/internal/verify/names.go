package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
)

// A referent is what one stretch of a report stands for, however many names it
// takes to say so, as in "DiskFull (`9c41d7`)".
type referent struct {
	subjects []subject
	stranger string // a class-like name that is no class, if subjects is empty
	alias    bool   // not spelled as in the logs: it can be wrong, but names nothing
	byID     bool
}

// maxBetween is how many tokens may part two names of one thing, as in "A (signature id".
const maxBetween = 4

// namesIn returns the names of the i-th statement, and adds what they stand for to r.referents.
func (r *reading) namesIn(i int) (names []prose.Name) {
	tokens := r.statements[i].Tokens
	mentions := slices.DeleteFunc(slices.Clone(r.mentions[i]), func(m mention) bool { return m.vague })
	mentions = append(mentions, r.otherNames(i)...)
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.start, b.start) })
	for _, m := range mentions {
		if n := len(names) - 1; n >= 0 {
			last := &r.referents[names[n].Subject]
			if m.start < names[n].End {
				continue
			}
			if between := tokens[names[n].End:m.start]; len(between) <= maxBetween && last.absorbs(m.referent, between) {
				names[n].End = m.end
				if slices.ContainsFunc(between, func(t prose.Token) bool { return t.Text == "(" }) && m.end < len(tokens) && tokens[m.end].Text == ")" {
					names[n].End++
				}
				continue
			}
		}
		names = append(names, prose.Name{Start: m.start, End: m.end, Subject: len(r.referents)})
		r.referents = append(r.referents, m.referent)
	}
	if r.statements[i].IsRow() && len(names) <= maxBetween {
		shareSubjects(r.referents[len(r.referents)-len(names):])
	}
	return names
}

// shareSubjects makes one thing of a class and its signature that stand in two cells of a row.
func shareSubjects(row []referent) {
	apart := slices.Clone(row)
	for i := range row {
		for j, other := range apart {
			for _, s := range other.subjects {
				if i != j && !other.alias && slices.ContainsFunc(apart[i].subjects, s.overlaps) {
					row[i].subjects = append(slices.Clip(row[i].subjects), s)
				}
			}
		}
	}
}

// absorbs takes next into ref if it is another name for the same records.
func (ref *referent) absorbs(next referent, between []prose.Token) bool {
	if len(ref.subjects) == 0 || slices.ContainsFunc(between, func(t prose.Token) bool {
		return t.IsWord() && !prose.In("signature sig id class", t.Text) || t.Text == "|" || t.Text == ";"
	}) {
		return false
	}
	shared := slices.DeleteFunc(slices.Clone(next.subjects), func(s subject) bool { return !slices.ContainsFunc(ref.subjects, s.overlaps) })
	if len(shared) == 0 {
		// What follows an id is its template, which may be cut so as to read as another.
		return ref.byID && !next.byID && len(between) == 0 && (len(next.subjects) == 0 || next.subjects[0].signature != nil)
	}
	ref.subjects = slices.DeleteFunc(slices.Clone(ref.subjects), func(s subject) bool { return !slices.ContainsFunc(shared, s.overlaps) })
	ref.subjects, ref.alias, ref.byID = append(ref.subjects, shared...), ref.alias && next.alias, ref.byID || next.byID
	return true
}

// maxAliasWords is the most words that a class is spelled out in.
const maxAliasWords = 4

// otherNames finds classes spelled another way, as in "payment timeouts", and names that only look like a class.
func (r *reading) otherNames(statement int) (found []mention) {
	tokens, column := r.statements[statement].Tokens, prose.ClassCell(r.statements, statement)
tokens:
	for i := 0; i < len(tokens); i++ {
		if m, ok := r.partOfTemplate(tokens, i); ok {
			found = append(found, m)
		}
		key := ""
		for end := i; end < min(len(tokens), i+maxAliasWords) && tokens[end].IsWord(); end++ {
			key += aliasKey(tokens[end].Text)
			if class, ok := r.aliases[strings.TrimSuffix(key, "s")]; ok {
				spelled := end == i && tokens[i].Text == class.class+"s"
				found = append(found, mention{start: i, end: end + 1, referent: referent{subjects: []subject{class}, alias: !spelled}})
				i = end
				continue tokens
			}
		}
		if word := tokens[i].Text; (i == column || looksLikeClass(word)) && !inURL(tokens, i) {
			found = append(found, mention{start: i, end: i + 1, referent: referent{stranger: word}})
		}
	}
	return found
}

// maxPartTokens is the longest quotation that is looked for in the templates.
const maxPartTokens = 40

// partOfTemplate reads a quotation that opens at tokens[i], if one signature alone has those words.
func (r *reading) partOfTemplate(tokens []prose.Token, i int) (m mention, ok bool) {
	if tokens[i].Text != `"` || len(r.findings.Signatures) > maxTemplates {
		return m, false
	}
	inside := tokens[i+1 : min(len(tokens), i+maxPartTokens)]
	n := slices.IndexFunc(inside, func(t prose.Token) bool { return t.Text == `"` })
	if n < minTemplateWords || inside[0].Gap != prose.Glued {
		return m, false
	}
	m, part := mention{start: i, end: i + n + 2, referent: referent{alias: true}}, prose.Join(inside[:n])
	for _, s := range r.findings.Signatures {
		if strings.Contains(s.Template, part) && len(part) < len(s.Template) {
			m.subjects = append(m.subjects, subjectOf(s.Signature))
		} else if s.Template == part {
			return m, false
		}
	}
	return m, len(m.subjects) == 1
}

func aliasKey(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// products are written as a class is, and stand in reports with counts of their own.
const products = "PagerDuty OpsGenie PostgreSQL MySQL MariaDB MongoDB DynamoDB RabbitMQ ActiveMQ GitHub GitLab CloudWatch CloudFront " +
	"OpenSearch ElasticSearch ElastiCache DataDog PgBouncer HAProxy GraphQL JavaScript TypeScript PayPal SendGrid OAuth ClickHouse BigQuery ZooKeeper"

var classShape = sync.OnceValue(func() *regexp.Regexp {
	const failure = `(?:err|error|fail|failed|failure|full|timeout|exhausted|refused|denied|expired|invalid|unavailable|exceeded|rejected|lost|found|reset)`
	return regexp.MustCompile(`^(?:[A-Z][a-z0-9]+[A-Z][A-Za-z0-9]+|[A-Z]{2,}[a-z]{3,}\w*|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|` +
		`E(?:CONN|NO[A-Z]|TIME|ACCES|PIPE|HOST|NET|ADDR|MFILE)[A-Z]*|(?:[a-z0-9]+_)+` + failure + `|` + failure + `(?:_[a-z0-9]+)+)$`)
})

// looksLikeClass reports whether word is written as error classes are: DiskFull, OOMKilled, DISK_FULL, disk_full, ENOSPC.
func looksLikeClass(word string) bool {
	return len(word) > 1 && (strings.Contains(word, "_") || strings.ToLower(word[1:]) != word[1:]) && classShape().MatchString(word) && !prose.In(products, word)
}

// servicesIn marks the tokens of a statement that name a service, and returns those services by their first token.
func (r *reading) servicesIn(s prose.Statement) (marks []bool, named map[int]string) {
	marks = make([]bool, len(s.Tokens))
	for _, m := range r.services.Find(lowered(s.Tokens)) {
		if next := m.End; next+1 < len(marks) && s.Tokens[next].Text == "-" && s.Tokens[next].Gap == prose.Glued && s.Tokens[next+1].Gap == prose.Glued {
			continue // an instance, such as ledger-2
		}
		if named == nil {
			named = map[int]string{}
		}
		named[m.Start] = r.findings.Period.Services[m.Values[0]].Name
		for i := m.Start; i < m.End; i++ {
			marks[i] = true
		}
	}
	return marks, named
}

func lowered(tokens []prose.Token) []prose.Token {
	tokens = slices.Clone(tokens)
	for i := range tokens {
		tokens[i].Text = strings.ToLower(tokens[i].Text)
	}
	return tokens
}
