package hook

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
)

// variables are those without which a hook finds neither the contract nor the user's tools, by their keys in git's
// configuration.
var variables = map[string]string{
	"synthls.path": "PATH", "synthls.home": "HOME", "synthls.datahome": "XDG_DATA_HOME", "synthls.confighome": "XDG_CONFIG_HOME",
}

// Remember notes in the repository's own configuration, which no clone inherits, where this program is and what its
// environment says.
func Remember(ctx context.Context, top string) error {
	wanted := programSettings()
	for key, name := range variables {
		wanted[key] = os.Getenv(name)
	}
	return store(ctx, top, wanted, settings(ctx, top))
}

func forget(ctx context.Context, top string) error {
	if len(settings(ctx, top)) == 0 {
		return nil
	}
	_, err := git.Run(ctx, top, "config", "--local", "--remove-section", "synthls")
	return err
}

// Follow notes where this program is, if the one that the hooks know has gone, as after an update.
func Follow(ctx context.Context, top string) error { return follow(ctx, top, settings(ctx, top)) }

func follow(ctx context.Context, top string, known map[string]string) error {
	if _, err := os.Stat(known["synthls.program"]); known["synthls.program"] == "" || err == nil {
		return nil
	}
	return store(ctx, top, programSettings(), known)
}

// Restore gives this process the variables that it lacks, as when a graphical client started git. It reports whether any
// but PATH was missing. It also does Follow, for the sake of the next client.
func Restore(ctx context.Context, top string) (changed bool) {
	known := settings(ctx, top)
	_ = follow(ctx, top, known) // This hook has found the program without it.
	for key, value := range known {
		switch name := variables[key]; {
		case name == "PATH":
			folders := filepath.SplitList(os.Getenv(name))
			for _, folder := range filepath.SplitList(value) {
				if !slices.Contains(folders, folder) {
					folders = append(folders, folder)
				}
			}
			_ = os.Setenv(name, strings.Join(folders, string(filepath.ListSeparator))) // It fails only on a zero byte.
		case name != "" && value != "" && os.Getenv(name) == "":
			changed = os.Setenv(name, value) == nil || changed
		}
	}
	return changed
}

func programSettings() map[string]string {
	program, err := os.Executable()
	if err != nil {
		return map[string]string{} // The hooks then search PATH.
	}
	// A package manager's link outlives the version that it leads to.
	if link, err := exec.LookPath("synthls"); err == nil && filepath.IsAbs(link) {
		linked, linkErr := os.Stat(link)
		own, ownErr := os.Stat(program)
		if linkErr == nil && ownErr == nil && os.SameFile(linked, own) {
			program = link
		}
	}
	folder := filepath.ToSlash(filepath.Dir(program))
	if drive := filepath.VolumeName(program); len(drive) == 2 { // The colon would split it in the PATH of git's shell.
		folder = "/" + drive[:1] + folder[2:]
	}
	return map[string]string{"synthls.program": filepath.ToSlash(program), "synthls.folder": folder}
}

func settings(ctx context.Context, top string) map[string]string {
	output, _ := git.Run(ctx, top, "config", "--local", "-z", "--get-regexp", `^synthls\.`) // There may be none.
	values := map[string]string{}
	for _, record := range git.Split(output) {
		key, value, _ := strings.Cut(record, "\n")
		values[key] = value
	}
	return values
}

func store(ctx context.Context, top string, wanted, known map[string]string) (err error) {
	for key, value := range wanted {
		if known[key] != value {
			_, failure := git.Run(ctx, top, "config", "--local", "--", key, value)
			err = errors.Join(err, failure)
		}
	}
	return err
}
