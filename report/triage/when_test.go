package triage

import (
	"testing"
	"time"
)

func TestParseWhen(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 3, 29, 3, 0, 0, 0, time.UTC) // 05:00 in Paris, whose clocks went forward at 01:00 UTC
	for text, want := range map[string]string{
		"now":                        "2026-03-29T03:00:00Z",
		"30m":                        "2026-03-29T02:30:00Z",
		"-1h30m":                     "2026-03-29T01:30:00Z",
		"2d12h ago":                  "2026-03-26T15:00:00Z",
		"04:30":                      "2026-03-29T02:30:00Z",
		"5:00":                       "2026-03-29T03:00:00Z",
		"05:00:01":                   "2026-03-28T04:00:01Z",
		"02:30Z":                     "2026-03-29T02:30:00Z",
		"2026-03-10":                 "2026-03-09T23:00:00Z",
		"2026/03/10 02:30":           "2026-03-10T01:30:00Z",
		"2026-03-10t02:30:15z":       "2026-03-10T02:30:15Z",
		"2026-03-10 02:30:15,25 UTC": "2026-03-10T02:30:15.25Z",
		"2026-03-10T02:30-0500":      "2026-03-10T07:30:00Z",
		"2026-03-10T02:30:00+05:30":  "2026-03-09T21:00:00Z",
		"@1773109800":                "2026-03-10T02:30:00Z",
		"01/02/2026":                 "",
		"25:00":                      "",
		"30":                         "",
		"2d5":                        "",
		"d":                          "",
	} {
		got, err := parseWhen(text, now, paris)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q gives %v, %v; want %q", text, got.UTC(), err, want)
		}
	}
}
