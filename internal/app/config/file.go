package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/workspace"
)

// file is one configuration file. Zero values mean that it does not set the key.
type file struct {
	Options struct {
		ContractEnabled *bool    `toml:"change_contract_enabled"`
		StoreMode       string   `toml:"change_contract_store_mode"`
		DataDirectory   string   `toml:"data_directory"`
		SandboxMode     string   `toml:"sandbox_mode"`
		EnvPassthrough  []string `toml:"synthesis_env_passthrough"`
		Isolation       string   `toml:"synthesis_isolation"`
		ModalityTheory  string   `toml:"modality_theory"`
		AutoCheckpoint  struct {
			Enabled *bool `toml:"enabled"`
		} `toml:"auto_checkpoint"`
		ResourceProfiles struct {
			Profile string `toml:"profile"`
		} `toml:"resource_profiles"`
		Resources resources `toml:"synthesis_resources"`
	} `toml:"options"`
	Surfaces []Surface `toml:"surfaces"`

	path, text string
}

func read(path string) (file, error) {
	content, err := workspace.ReadFile(path)
	if err != nil {
		return file{}, fmt.Errorf("read configuration: %w", err)
	}
	return parse(path, content)
}

func parse(path, content string) (file, error) {
	f := file{path: path, text: strings.TrimPrefix(content, text.BOM)}
	if findings := text.CheckEncoding(f.text, ""); findings != nil {
		return file{}, fmt.Errorf("%s: %s", path, findings[0].Message)
	}
	if err := toml.NewDecoder(strings.NewReader(f.text)).DisallowUnknownFields().Decode(&f); err != nil {
		return file{}, f.explain(err)
	}
	return f, errors.Join(
		f.checkChoice("options.change_contract_store_mode", f.Options.StoreMode, "memory", "file"),
		f.checkChoice("options.sandbox_mode", f.Options.SandboxMode, "direct", "staged"),
		f.checkChoice("options.synthesis_isolation", f.Options.Isolation, "auto", "off"),
		f.checkChoice("options.modality_theory", f.Options.ModalityTheory, "auto", "network", "standard", "opaque"),
		f.checkResources(),
		f.checkSurfaces(),
	)
}

func (f file) checkChoice(key, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return f.errorAt(key, "is %q; write one of %q", value, choices)
}

func (f file) checkSurfaces() error {
	var problems []error
	for index, surface := range f.Surfaces {
		report := func(format string, args ...any) {
			message := fmt.Sprintf("surface %d: %s", index+1, fmt.Sprintf(format, args...))
			problems = append(problems, f.errorAtOffset(f.offsetOf("surfaces", index), message))
		}
		if surface.ID == "" {
			report(`id is missing or empty; write one such as id = "go"`)
		}
		if len(surface.Paths) == 0 {
			report(`paths is missing or empty; write some such as paths = ["**/*.go"]`)
		}
		if len(surface.Commands) == 0 {
			report(`commands is missing or empty; write some such as commands = [["go", "test", "./..."]]`)
		}
		if surface.ID != "" && slices.ContainsFunc(f.Surfaces[:index], func(s Surface) bool { return s.ID == surface.ID }) {
			report("the id %q is already taken", surface.ID)
		}
		for _, pattern := range surface.Paths {
			if !doublestar.ValidatePattern(pattern) || strings.Contains(pattern, `\`) || !filepath.IsLocal(pattern) {
				report("%q is not a pattern of relative paths with forward slashes", pattern)
			}
		}
		if slices.ContainsFunc(surface.Commands, func(command []string) bool { return len(command) == 0 || command[0] == "" }) {
			report("a command is empty")
		}
	}
	return errors.Join(problems...)
}

// checkUntrusted refuses the keys with which a repository could switch off its own guard or reach outside itself.
func (f file) checkUntrusted() error {
	var problems []error
	refuse := func(key string, set bool) {
		if set {
			problems = append(problems, f.errorAt(key, "may not be set by a workspace; move it to the user's configuration"))
		}
	}
	refuse("options.change_contract_enabled", f.Options.ContractEnabled != nil)
	refuse("options.change_contract_store_mode", f.Options.StoreMode != "")
	refuse("options.data_directory", f.Options.DataDirectory != "")
	refuse("options.synthesis_env_passthrough", f.Options.EnvPassthrough != nil)
	refuse("options.synthesis_isolation", f.Options.Isolation != "")
	refuse("options.auto_checkpoint.enabled", f.Options.AutoCheckpoint.Enabled != nil)
	return errors.Join(problems...)
}

// dataDirectory resolves the setting against the file's own folder, so that it means the same from any directory.
func (f file) dataDirectory() string {
	directory := f.Options.DataDirectory
	if inHome, ok := strings.CutPrefix(directory, "~/"); ok {
		return filepath.Join(xdg.Home, inHome)
	}
	if directory == "" || filepath.IsAbs(directory) {
		return directory
	}
	return filepath.Join(filepath.Dir(f.path), directory)
}
