package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the release build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

func versionCommand() *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  synthls version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return out.print(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform},
				func(w io.Writer) { fmt.Fprintln(w, "synthls", version(), runtime.Version(), platform) })
		},
	})
}
