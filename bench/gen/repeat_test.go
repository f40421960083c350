package gen

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"
)

func TestRepeatShiftsTheShippersTimeAndTheProgramsAlike(t *testing.T) {
	dir := t.TempDir()
	if err := Repeat("../../testdata/systems/media", dir, 4e6); err != nil {
		t.Fatal(err)
	}
	log, err := os.ReadFile(filepath.Join(dir, "all.jsonl"))
	lines := regexp.MustCompile(`(?m)^\{"time":"([^"]+)".{0,60}"ts\\":(\d+)`).FindAllSubmatch(log, -1)
	if err != nil || len(lines) == 0 {
		t.Fatalf("no line has both times: %v", err)
	}
	var last time.Time
	for _, line := range lines {
		shipped, err := time.Parse(time.RFC3339, string(line[1]))
		written, _ := strconv.ParseInt(string(line[2]), 10, 64)
		if err != nil || shipped.Sub(time.Unix(written, 0)).Abs() > time.Minute || !last.IsZero() && shipped.Sub(last).Abs() > 10*time.Minute {
			t.Fatalf("after %v: %s", last, line[0])
		}
		last = shipped
	}
}
