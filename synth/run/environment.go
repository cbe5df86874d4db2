package run

import (
	"cmp"
	"fmt"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/synth/internal/digest"
)

// inheritedEnvironment returns what every checker takes from the user.
func inheritedEnvironment(passthrough []string) []string {
	environment := goEnvironment()
	for _, name := range passthrough {
		if value, ok := os.LookupEnv(name); ok {
			environment = append(environment, name+"="+value)
		}
	}
	return environment
}

// environment completes a checker's environment. Of two values for one name, the later one holds.
func (b *bench) environment(inherited []string, scenario map[string]string) []string {
	environment := slices.Clone(inherited)
	for _, name := range slices.Sorted(maps.Keys(scenario)) {
		environment = append(environment, name+"="+scenario[name])
	}
	return append(environment, "PATH="+os.Getenv("PATH"), "HOME="+b.home(), "TMPDIR="+b.temp())
}

// keyGoTestCache keeps `go test` from answering with the cached result of other inputs. At a stable path it would, since
// it does not notice what a subprocess reads, or a package before its tests start. It does always notice GODEBUG, in
// which the runtime ignores keys that it does not know. The build cache is not affected.
func keyGoTestCache(environment []string, inputs string) []string {
	settings := ""
	for _, variable := range environment {
		if value, ok := strings.CutPrefix(variable, "GODEBUG="); ok {
			settings = value + ","
		}
	}
	key := digest.Of(fmt.Sprintf("%q %s", environment, inputs))[:16]
	return append(environment, "GODEBUG="+settings+"synthls="+key)
}

// goEnvironment names the user's Go settings and caches, which the go command would otherwise look for under the
// scratch HOME. It follows `go help environment`: the variable, else the settings file, else the default.
func goEnvironment() []string {
	settingsFile := cmp.Or(os.Getenv("GOENV"), under(os.UserConfigDir, "go", "env"))
	settings, _ := os.ReadFile(settingsFile) // most users have none
	setting := func(name, fallback string) string {
		for line := range strings.Lines(string(settings)) {
			if value, ok := strings.CutPrefix(strings.TrimSpace(line), name+"="); ok {
				fallback = cmp.Or(value, fallback)
			}
		}
		return cmp.Or(os.Getenv(name), fallback)
	}
	modules := ""
	if workspaces := filepath.SplitList(setting("GOPATH", build.Default.GOPATH)); len(workspaces) > 0 {
		modules = filepath.Join(workspaces[0], "pkg", "mod")
	}
	return []string{
		"GOENV=" + settingsFile,
		"GOCACHE=" + setting("GOCACHE", under(os.UserCacheDir, "go-build")),
		"GOMODCACHE=" + setting("GOMODCACHE", modules),
	}
}

// under returns "", which Go reads as unset, if the user has no such folder.
func under(folder func() (string, error), names ...string) string {
	parent, err := folder()
	if err != nil {
		return ""
	}
	return filepath.Join(parent, filepath.Join(names...))
}
