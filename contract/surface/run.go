package surface

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/measure"
)

// DefaultTimeout is how long one command may run.
const DefaultTimeout = 10 * time.Minute

// RunOptions adjust a run.
type RunOptions struct {
	Timeout  time.Duration          // for each command; DefaultTimeout if zero
	Progress func(command []string) // called before each command; may be nil
}

// A Verdict is what came of running a surface.
type Verdict struct {
	Outcome     measure.Outcome `json:"outcome"`
	Explanation string          `json:"explanation"`
	Output      string          `json:"output,omitempty"`
}

// A Site is a folder with the files to validate, and the way to run a command there.
type Site struct {
	Root string
	Run  func(context.Context, measure.Command) measure.Result
}

// InPlace returns the site of a workspace's real files.
func InPlace(root string) Site {
	return Site{root, func(ctx context.Context, command measure.Command) measure.Result {
		return measure.InPlace(ctx, root, command)
	}}
}

// Run runs the commands in order, up to the first that does not pass.
func (p Plan) Run(ctx context.Context, site Site, options RunOptions) Verdict {
	timeout := cmp.Or(options.Timeout, DefaultTimeout)
	var output strings.Builder
	var passed []string
	for _, command := range p.Commands {
		if options.Progress != nil {
			options.Progress(command)
		}
		var result measure.Result
		if p.Surface.Check != nil {
			result = p.check(ctx, site.Root, timeout)
		} else {
			result = site.Run(ctx, measure.Command{Args: command, Timeout: timeout, MayChangeFiles: true})
		}
		output.WriteString(result.Output)
		shown := shell.Brief(command)
		switch result.Outcome {
		case measure.Passed:
			passed = append(passed, shown)
		case measure.Failed:
			return Verdict{measure.Failed, fmt.Sprintf("%s exited with status %d", shown, *result.ExitStatus), output.String()}
		default:
			return Verdict{measure.Unknown, fmt.Sprintf("unknown: %s gave no answer: %s", shown, result.Detail), output.String()}
		}
	}
	switch {
	case len(passed) == 0 && p.Surface.Check != nil:
		return Verdict{Outcome: measure.Passed, Explanation: "nothing was checked, as none of its files is left"}
	case len(passed) == 0:
		return Verdict{Outcome: measure.Unknown, Explanation: "unknown: its surface has no command"}
	}
	return Verdict{measure.Passed, "passed " + strings.Join(passed, ", "), output.String()}
}

func (p Plan) check(ctx context.Context, root string, timeout time.Duration) measure.Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	passed, output, err := p.Surface.Check(ctx, root, p.checked)
	switch {
	case err != nil:
		return measure.Result{Outcome: measure.Unknown, Detail: err.Error(), Output: output}
	case !passed:
		return measure.Result{Outcome: measure.Failed, ExitStatus: new(1), Output: output}
	}
	return measure.Result{Outcome: measure.Passed, Output: output}
}

// Watch notes the known files under a root. The function that it returns says which have been written since, even with the
// same bytes, as a run may have read any text that such a file held. It names one that the plan is about, or else "", and
// reports whether there are others.
func (p Plan) Watch(root string, known []string) func() (own string, others bool) {
	files := tree.Tree{Root: root}
	names := sorted.Set(known, p.checked, p.Paths)
	before := files.StatHashes(names)
	return func() (string, bool) {
		var written []string
		for i, now := range files.StatHashes(names) {
			if now != before[i] {
				written = append(written, names[i])
			}
		}
		about, covers := sorted.Set(p.checked, p.Paths), Matcher(p.Surface)
		for _, name := range written {
			if _, listed := slices.BinarySearch(about, name); listed || covers(name) {
				return name, len(written) > 1
			}
		}
		return "", len(written) > 0
	}
}

// Moved returns the verdict of a run during which a file was written.
func (v Verdict) Moved(name string) Verdict {
	if v.Outcome != measure.Unknown {
		v.Outcome, v.Explanation = measure.Unknown, name+" was written while it ran, so that run settles nothing"
	}
	return v
}
