// Package config merges the user's, the workspace's and a pinned configuration file. A cloned repository is
// untrusted, so the workspace's file can only describe the workspace and tighten what the user allows.
package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/workspace"
)

// Sources says where configuration comes from. The paths are absolute, and all but Root optional.
type Sources struct {
	Root          string
	Name          string // under which the workspace's data is filed, if it has moved since; Root if empty
	PinnedFile    string
	DataDirectory string
	// KeepContract asks for a ledger, unless a file chooses the mode.
	KeepContract bool
}

// Config is the effective configuration of one workspace.
type Config struct {
	DataDirectory string

	ContractEnabled bool
	// FileStore keeps the change contract in a ledger under DataDirectory rather than in memory.
	FileStore bool
	// StoreMode is the mode that a file chose, if one did. Otherwise a ledger is used if it is asked for, or exists.
	StoreMode      string
	Staged         bool
	AutoCheckpoint bool
	Surfaces       []Surface

	EnvPassthrough []string
	// Unisolated runs checks without namespaces even where those can be had.
	Unisolated bool

	ModalityTheory string

	// HasWorkspaceFile reports whether the root has a .synthls.toml, which puts all its files under guard.
	HasWorkspaceFile bool

	user, workspace, pinned file
}

// Surface maps paths to the commands that validate them.
type Surface struct {
	ID       string     `toml:"id"`
	Paths    []string   `toml:"paths"`
	Commands [][]string `toml:"commands"`
}

// Load reads and checks the files. Only a pinned one must exist.
func Load(sources Sources) (Config, error) {
	user, userErr := readOptional(filepath.Join(xdg.ConfigHome, "synthls", "config.toml"))
	local, localErr := readOptional(filepath.Join(sources.Root, workspace.ConfigName))
	var pinned file
	var pinnedErr error
	if sources.PinnedFile != "" {
		pinned, pinnedErr = read(sources.PinnedFile)
	}
	if err := errors.Join(userErr, localErr, pinnedErr, local.checkUntrusted()); err != nil {
		return Config{}, err
	}

	config := Config{ContractEnabled: true, ModalityTheory: "auto", HasWorkspaceFile: local.path != "", user: user, workspace: local, pinned: pinned}
	if err := config.checkCeilings(); err != nil {
		return Config{}, err
	}
	config.merge(user)
	stagedByUser := config.Staged
	config.merge(local)
	config.Staged = config.Staged || stagedByUser
	config.merge(pinned)

	config.DataDirectory = cmp.Or(sources.DataDirectory, config.DataDirectory)
	if config.DataDirectory == "" {
		if config.StoreMode == "file" {
			return Config{}, errors.New(`change_contract_store_mode = "file" needs an explicit data directory: ` +
				"set options.data_directory in the user's or a pinned configuration file, or pass --data-dir")
		}
		config.DataDirectory = DefaultDataDirectory(cmp.Or(sources.Name, sources.Root))
	}
	config.FileStore = config.StoreMode == "file" ||
		config.StoreMode == "" && (sources.KeepContract || ledger.Exists(config.DataDirectory))
	return config, nil
}

func readOptional(path string) (file, error) {
	f, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{}, nil
	}
	return f, err
}

func (c *Config) merge(f file) {
	options := f.Options
	c.DataDirectory = cmp.Or(f.dataDirectory(), c.DataDirectory)
	c.ContractEnabled = *cmp.Or(options.ContractEnabled, &c.ContractEnabled)
	c.AutoCheckpoint = *cmp.Or(options.AutoCheckpoint.Enabled, &c.AutoCheckpoint)
	c.StoreMode = cmp.Or(options.StoreMode, c.StoreMode)
	c.ModalityTheory = cmp.Or(options.ModalityTheory, c.ModalityTheory)
	if options.SandboxMode != "" {
		c.Staged = options.SandboxMode == "staged"
	}
	if options.Isolation != "" {
		c.Unisolated = options.Isolation == "off"
	}
	if options.EnvPassthrough != nil {
		c.EnvPassthrough = options.EnvPassthrough
	}
	for _, surface := range f.Surfaces {
		c.Surfaces = append(slices.DeleteFunc(c.Surfaces, func(s Surface) bool { return s.ID == surface.ID }), surface)
	}
}

// DefaultDataDirectory returns where a workspace's data is kept unless the user chooses a place.
func DefaultDataDirectory(root string) string {
	return filepath.Join(xdg.DataHome, "synthls", FolderName(root))
}

// FolderName names a workspace's folder among those of others. It is part of the stored format: a change of it would
// hide users' proposals.
func FolderName(root string) string {
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("%s-%x", filepath.Base(root), sum[:6])
}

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
