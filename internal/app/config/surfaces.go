package config

import "github.com/synthls/synthls/internal/workspace"

// WorkspaceText returns the text of the root's .synthls.toml, as it was loaded.
func (c Config) WorkspaceText() string { return c.workspace.text }

// SurfacesUnder returns the surfaces and the theory that would be in force if the root's file had another text, such as
// the one in a commit.
func (c Config) SurfacesUnder(text string) (surfaces []Surface, theory string, err error) {
	local, err := parse(workspace.ConfigName, text)
	if err != nil {
		return nil, "", err
	}
	merged := Config{ModalityTheory: "auto"}
	for _, f := range []file{c.user, local, c.pinned} {
		merged.merge(f)
	}
	return merged.Surfaces, merged.ModalityTheory, nil
}
