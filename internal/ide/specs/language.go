// Package specs serves one kind of file to the editor.
package specs

import "github.com/synthls/synthls/internal/ide/feature"

// Language implements feature.Language.
type Language struct{ feature.Plain }

// New returns the language.
func New() *Language { return &Language{} }
