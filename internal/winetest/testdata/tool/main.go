// Command tool is what the walk's checks run.
package main

import (
	"log"
	"os"
	"os/exec"
	"strings"
	"time"
)

func main() {
	if len(os.Args) == 1 {
		time.Sleep(time.Hour)
	}
	scratch, err := os.CreateTemp("", "")
	if _, noCache := os.UserCacheDir(); err != nil || noCache != nil || strings.Contains(strings.ToLower(scratch.Name()), `c:\windows`) {
		log.Fatal("this is not a usable environment: ", os.Environ())
	}
	// The file says what to do.
	switch content, _ := os.ReadFile(os.Args[1]); strings.TrimSpace(string(content)) {
	case "pass":
	case "crash":
		os.Exit(0xC0000005)
	case "hang":
		self, _ := os.Executable()
		exec.Command(self).Run()
	default:
		os.Exit(1)
	}
}
