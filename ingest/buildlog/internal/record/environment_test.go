package record

import "testing"

func TestAVersionHoldsNoVariablesValue(t *testing.T) {
	const version = `openjdk version "17.0.15"`
	if got := versionLine("Picked up JAVA_TOOL_OPTIONS: -Dpassword=hunter2\n" + version + "\nmore\n"); got != version {
		t.Errorf("got %q", got)
	}
}
