package frame

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/logtriage/logtriage/ingest/internal/role"
)

// headings gives the usual keys for the column names that only tables and lists have.
var headings = map[string]string{
	"date_and_time": "timestamp", "date/time": "timestamp", "timecreated": "timestamp", "time_created": "timestamp",
	"log_date_time": "timestamp", "entrytype": "level", "content": "message", "log_line": "line", "cs-uri": "uri",
}

// lastResorts are headings that have a role only if no other column has it.
var lastResorts = map[string]role.Role{"details": role.Message, "detail": role.Message, "information": role.Message, "priority": role.Level}

// zoneInName finds the zone in a heading such as "Time (UTC+01:00)" or "Date [PDT]".
var zoneInName = regexp.MustCompile(`[(\[ ]((?:UTC|GMT)(?:[+-][\d:]+)?|[A-Z]{2,3}T|[+-]\d\d:?\d\d|[A-Z][a-z]+/[A-Z][\w/]+)[)\]]?\s*$`)

// keyOf returns the key for a column's name, such as "Time Generated [UTC]".
func keyOf(name string, index int) string {
	name = strings.TrimLeft(strings.TrimSpace(name), "# ")
	if open := strings.LastIndexAny(name, "[("); open > 1 && (name[open-1] == ' ' || strings.EqualFold(name[open+1:], "utc)")) {
		switch unit := strings.ToLower(strings.Trim(name[open:], "[]()")); unit {
		case "ms", "s", "us", "ns":
			name = name[:open] + unit
		default:
			name = strings.TrimSpace(name[:open])
		}
	}
	key := strings.ReplaceAll(name, " ", "_")
	if usual, ok := headings[strings.ToLower(key)]; ok {
		return usual
	}
	if key == "" {
		return "column" + strconv.Itoa(index+1)
	}
	return key
}

// keysOf returns the keys for a row of names, and their roles. A message that no other column judges is taken for a program's whole line.
func keysOf(names []string) ([]string, role.Set) {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = keyOf(name, i)
	}
	plan := role.NewPlan(keys, nil)
	for i, key := range keys {
		if r, ok := lastResorts[strings.ToLower(key)]; ok && !plan.Roles.Has(r) && plan.Roles.Has(role.Time) && (r != role.Message || plan.Roles&saysSomething == 0) {
			keys[i] = r.String()
			plan = role.NewPlan(keys, nil)
		}
	}
	if plan.Carrier < 0 && plan.Roles.Has(role.Message) && !plan.Roles.Has(role.Level) {
		at := plan.First(role.Message)
		key := keys[at]
		if keys[at] = "log"; role.NewPlan(keys, nil).Carrier != at {
			keys[at] = key
		}
	}
	return keys, plan.Roles
}
