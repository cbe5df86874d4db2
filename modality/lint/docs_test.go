package lint

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryExampleOfTheManualGetsItsLint(t *testing.T) {
	page, err := os.ReadFile("../../docs/lints.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| `([^`]+)` \\|").FindAllStringSubmatch(string(page), -1)
	if len(rows) != 28 {
		t.Errorf("the manual has %d lints", len(rows))
	}
	for _, row := range rows {
		source := strings.ReplaceAll(row[2], `\|`, "|")
		if !strings.Contains(source, "{") {
			source = "model M { open -> done } rule r { formula { " + source + " } }"
		}
		if len(only(kind{code: row[1]}, lintsOf(t, source))) == 0 {
			t.Errorf("%s does not get %s", row[2], row[1])
		}
	}
}
