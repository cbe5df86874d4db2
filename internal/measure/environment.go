package measure

import (
	"cmp"
	"fmt"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/process"
)

// toolchainSettings are the variables that say how to build and test, and for whom. They are listed by name, because their
// neighbours, such as CARGO_REGISTRY_TOKEN, hold secrets. Those that name a folder for build output are left out, or
// one state's output would reach the next.
var toolchainSettings = strings.Fields(`
	GOFLAGS GOPATH GOROOT GOTOOLCHAIN GOWORK GO111MODULE GOEXPERIMENT GODEBUG GOFIPS140 GOMAXPROCS GORACE GOTMPDIR
	GOPRIVATE GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOINSECURE GOVCS
	GOOS GOARCH GO386 GOAMD64 GOARM GOARM64 GOMIPS GOMIPS64 GOPPC64 GORISCV64 GOWASM
	CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_FFLAGS CGO_LDFLAGS CGO_CFLAGS_ALLOW CGO_LDFLAGS_ALLOW
	CC CXX FC AR LD CFLAGS CPPFLAGS CXXFLAGS LDFLAGS LDLIBS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH
	LD_LIBRARY_PATH DYLD_LIBRARY_PATH PKG_CONFIG PKG_CONFIG_PATH CMAKE_PREFIX_PATH SDKROOT DEVELOPER_DIR
	RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL RUSTC RUSTFLAGS RUSTDOCFLAGS CARGO_BUILD_TARGET CARGO_NET_OFFLINE
	VIRTUAL_ENV CONDA_PREFIX PYENV_VERSION PYTHONPATH PYTHONHOME PYTHONHASHSEED PYTHONWARNINGS PYTHONUTF8
	PYTHONDONTWRITEBYTECODE PYTHONNOUSERSITE PYTEST_ADDOPTS
	NODE_ENV NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS
	JAVA_HOME JAVA_TOOL_OPTIONS MAVEN_OPTS DOTNET_ROOT GEM_HOME GEM_PATH RBENV_VERSION PERL5LIB
	SSL_CERT_FILE SSL_CERT_DIR
	LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME TZ USER LOGNAME SHELL`)

// toolchainHomes are the folders that tools would look for under the scratch HOME, with where they are in the real one.
var toolchainHomes = map[string]string{
	"RUSTUP_HOME": ".rustup", "CARGO_HOME": ".cargo", "PYENV_ROOT": ".pyenv", "PYTHONUSERBASE": ".local",
	"NVM_DIR": ".nvm", "VOLTA_HOME": ".volta", "COREPACK_HOME": ".cache/node/corepack", "RBENV_ROOT": ".rbenv",
	"ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise"}

// hookVariables are those by which git tells a hook where its repository is. A test's own git would work on that one.
var hookVariables = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX GIT_OBJECT_DIRECTORY
	GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_NO_REPLACE_OBJECTS
	GIT_REPLACE_REF_BASE GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_AUTHOR_DATE GIT_REFLOG_ACTION`)

func userEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(hookVariables, name)
	})
}

// toolchainEnvironment returns what a command with a home of its own takes from the user.
func toolchainEnvironment(passthrough []string) []string {
	environment := append(goEnvironment(), "PATH="+os.Getenv("PATH"))
	for _, name := range slices.Sorted(maps.Keys(toolchainHomes)) {
		if _, err := os.Stat(toolchainHome(name)); err == nil {
			environment = append(environment, name+"="+toolchainHome(name))
		}
	}
	for _, name := range slices.Concat(toolchainSettings, passthrough) {
		if value, ok := os.LookupEnv(name); ok {
			environment = append(environment, name+"="+value)
		}
	}
	return environment
}

func toolchainHome(name string) string {
	return cmp.Or(os.Getenv(name), under(os.UserHomeDir, toolchainHomes[name]))
}

// cargoSharesOutput reports whether the user has Cargo build every project in one folder, or through a server such as
// sccache. The first goes by path and time, so it would take one state's program for the next one's; the second would
// compile the real files.
func cargoSharesOutput(environment []string) bool {
	if lookup(environment, "CARGO_TARGET_DIR")+lookup(environment, "RUSTC_WRAPPER") != "" {
		return true
	}
	sharing := regexp.MustCompile(`target-dir|build-dir|rustc-wrapper`)
	return slices.ContainsFunc([]string{"config.toml", "config"}, func(name string) bool {
		settings, _ := os.ReadFile(filepath.Join(toolchainHome("CARGO_HOME"), name)) // most users have none
		return sharing.Match(settings)
	})
}

// environmentFor returns a command's variables. Of two for one name, the later holds.
func (d *WorkDir) environmentFor(command Command, dir string) ([]string, error) {
	w := d.workspace
	environment := slices.Concat(w.environment, command.Env, []string{"PWD=" + dir})
	for index, variable := range environment {
		environment[index] = d.moves.inText(variable)
	}
	if w.hasPython && d.isolation.Means != Namespaces {
		environment = d.redirectPython(environment)
	}
	if !w.UserEnvironment {
		home, err := process.MakeHome(d.slot.home(), d.slot.temp())
		if err != nil {
			return nil, err
		}
		environment = append(environment, home...)
	} else if d.isolation.Means == Landlock && pathset.Inside(pathset.Real(os.TempDir()), w.top) != "" {
		// Nothing can be created in a folder above the workspace.
		if err := os.MkdirAll(d.slot.temp(), 0o700); err != nil {
			return nil, err
		}
		environment = append(environment, "TMPDIR="+d.slot.temp())
	}
	if w.cargoShares {
		target := filepath.Join(d.slot.home(), "target")
		environment = append(environment, "CARGO_TARGET_DIR="+target, "CARGO_BUILD_BUILD_DIR="+target, "RUSTC_WRAPPER=")
	}
	if w.hasGoTests || slices.ContainsFunc(slices.Collect(maps.Keys(d.changes)), isGoTest) {
		environment = keyGoTestCache(environment, w.filesKey()+w.Fingerprint()+command.CacheKey)
	}
	return environment, nil
}

func isGoTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

func lookup(environment []string, name string) string {
	for _, variable := range slices.Backward(environment) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// keyGoTestCache keeps `go test` from answering with the cached result of other inputs. At a stable path it would, since
// it does not notice what a subprocess reads, or a package before its tests start. It does always notice GODEBUG, in
// which the runtime ignores keys that it does not know. The build cache is not affected.
func keyGoTestCache(environment []string, inputs string) []string {
	settings := lookup(environment, "GODEBUG")
	if settings != "" {
		settings += ","
	}
	key := manifest.Sum(fmt.Sprintf("%q %s", environment, inputs))[:16]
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
