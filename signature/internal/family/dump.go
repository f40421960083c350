package family

import (
	"regexp"
	"slices"
	"strings"
)

// minFlagFields is how many fields make a message the dump of an object. With fewer, a flag may be its point.
const minFlagFields = 3

var (
	// dumpField matches a field's name and its value, if that is a flag, nothing, a placeholder or a word.
	dumpField = regexp.MustCompile(`(\w+)['"]?(?:=>?|: ?| => | = )(['"]?<\w+>['"]?|\[(?:<\w+>)?\]|''|""|\w+)`)
	// verdictFields are the fields whose flag says what happened.
	verdictFields = strings.Fields(`ok success succeeded successful failed error err healthy ready result status valid allowed`)
)

// dumps joins templates that print the same fields, and differ only in which are true, false or empty.
func dumps(templates []string) map[string]string {
	type dump struct {
		template string
		values   []string
	}
	groups := map[string][]dump{}
	for _, t := range templates {
		if strings.Count(t, "=")+strings.Count(t, ":") < minFlagFields {
			continue
		}
		if frame, values := cutFlags(t); values != nil {
			groups[frame] = append(groups[frame], dump{t, values})
		}
	}
	changed := map[string]string{}
	for frame, group := range groups {
		if !slices.ContainsFunc(group, func(d dump) bool { return slices.ContainsFunc(d.values, isFlag) }) || len(group) == 1 {
			continue
		}
		for i := range group[0].values {
			value := group[0].values[i]
			if slices.ContainsFunc(group, func(d dump) bool { return d.values[i] != value }) {
				value = name
			}
			frame = strings.Replace(frame, "\x00", value, 1)
		}
		for _, d := range group {
			changed[d.template] = frame
		}
	}
	return changed
}

// cutFlags returns a dump with a zero byte for each value that is a flag or is masked, and those values.
func cutFlags(template string) (frame string, values []string) {
	fields := dumpField.FindAllStringSubmatchIndex(template, -1)
	if len(fields) < minFlagFields {
		return "", nil
	}
	var out strings.Builder
	done := 0
	for _, at := range fields {
		key, value := template[at[2]:at[3]], template[at[4]:at[5]]
		if (isFlag(value) || strings.ContainsAny(value, `<['"`)) && !slices.Contains(verdictFields, strings.ToLower(key)) {
			out.WriteString(template[done:at[4]] + "\x00")
			values, done = append(values, value), at[5]
		}
	}
	return out.String() + template[done:], values
}

func isFlag(value string) bool {
	switch strings.ToLower(value) {
	case "true", "false", "none", "null", "nil", "<nil>", "undefined":
		return true
	}
	return false
}
