// Package narrate has a language model write the incident report, behind a
// deterministic gate that can say no.
package narrate
