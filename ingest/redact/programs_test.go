package redact

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each line of these files spells a made-up secret as some program does.
func TestFieldSecretsAreHidden(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/field/secrets/*")
	if len(files) == 0 {
		t.Fatal("no files")
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			line = strings.TrimSpace(line)
			for range 3 { // as it is, in JSON, and in JSON in JSON
				clean, _ := Text(line)
				if strings.Contains(clean, "marmot") || strings.Contains(clean, "zebra") || json.Valid([]byte(line)) && !json.Valid([]byte(clean)) {
					t.Errorf("%s: %s", filepath.Base(file), clean)
					break
				}
				wrapped, _ := json.Marshal(map[string]string{"log": line})
				line = string(wrapped)
			}
		}
	}
}
