package review

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/modality/project"
)

const title = "Modality Synthesis Review Bundle"

// digest returns the SHA-256 that a bundle records for a text. It is that of the text saved with LF line breaks, a
// final one and no BOM, so that a checkout on another system makes nothing stale.
func digest(content string) string {
	return manifest.Sum(project.Normalized(content))
}

// seal is a last line that holds the digest of all before it. It tells generated text from text that someone has
// worked on. It is no signature: anyone can compute it.
type seal struct{ before, after string }

var (
	witnessSeal = seal{before: "// Synthesized by synthls, which may replace this file until you edit it. sha256:"}
	bundleSeal  = seal{before: "Written by synthls in bundle format 1. SHA-256 of the text above: `", after: "`"}

	// Any format, so that a later version's bundle is not mistaken for source text.
	bundleTitle = lazy.Regexp(`\A\x{FEFF}?\s*# ` + title + `[ \t]*(?:[\r\n]|\z)`)
)

func (s seal) apply(content string) string {
	return content + s.before + digest(content) + s.after + "\n"
}

func (s seal) intact(content string) bool {
	content = strings.TrimRight(project.Normalized(content), "\n")
	lastLine := strings.LastIndexByte(content, '\n') + 1
	return s.apply(content[:lastLine]) == content+"\n"
}

// IsUntouchedWitness reports whether a model file is just as synthesis wrote it. Any other model is a person's.
func IsUntouchedWitness(content string) bool { return witnessSeal.intact(content) }

// IsUntouchedBundle reports whether a text is a bundle that nobody has edited, so that replacing it loses nothing.
func IsUntouchedBundle(content string) bool { return bundleSeal.intact(content) }

// IsBundle reports whether a text is a review bundle, edited or not.
func IsBundle(content string) bool { return bundleTitle().MatchString(content) }
