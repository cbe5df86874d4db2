package contract

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/tree"
)

// A Surface maps paths to what validates them.
type Surface = surface.Surface

// Preflight is a dry report of what is still owed: the changed paths, and what would validate them.
type Preflight struct {
	SessionID string        `json:"session_id"`
	Paths     []string      `json:"paths"`
	Surfaces  []SurfacePlan `json:"surfaces"`
	Coverage
	// Warning says why the report may not match the disk.
	Warning string `json:"warning,omitempty"`
}

// SurfacePlan is one surface that has changes not yet validated.
type SurfacePlan struct {
	ID       string           `json:"id"`
	Status   ObligationStatus `json:"status"` // Pending, or Failed, which runs only when asked again
	Paths    []string         `json:"paths"`
	Commands [][]string       `json:"commands"`

	plan  surface.Plan
	since int64
}

// Coverage names the changed paths that nothing validates.
type Coverage struct {
	Uncovered  []string `json:"uncovered"`
	Suggestion string   `json:"suggestion,omitempty"` // a surface for them, to add to the configuration
}

// Preflight reports in sorted order, and runs nothing. It works while a ticket is pending.
func (o *Owner) Preflight() (report Preflight, err error) {
	surfaces := o.surfaces()
	err = o.view(func(s *state) error {
		if !s.Active && len(s.Tickets)+len(s.Intents) == 0 {
			return ErrNoContract
		}
		report = s.preflight(o.tree.Root, surfaces)
		report.SessionID = o.session
		if !s.Active {
			report.Warning = Unknown
		}
		return nil
	})
	return report, err
}

func (s *state) preflight(root string, surfaces []Surface) Preflight {
	report := Preflight{Surfaces: s.plans(root, surfaces)}
	owed := s.unreviewed()
	for _, plan := range report.Surfaces {
		for _, name := range plan.Paths {
			owed[name] = true
		}
	}
	report.Paths = append([]string{}, sortedNames(owed)...)
	report.Uncovered = s.uncovered(surfaces)
	report.Suggestion = suggestSurface(report.Uncovered)
	return report
}

// uncovered returns the files that have changed, are not committed, and that no surface covers.
func (s *state) uncovered(surfaces []Surface) []string {
	names, covers := []string{}, surface.Matcher(surfaces...)
	for name, f := range s.files {
		if (f.Epoch > 0 || f.Was != "") && !f.Committed && name != surface.ConfigName && !covers(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// unreviewed returns the files that a pending review or unreserved write is about.
func (s *state) unreviewed() map[string]bool {
	names := map[string]bool{}
	for _, o := range s.open() {
		switch {
		case o.Kind == Validation:
		case o.Target != WholeWorkspace:
			names[o.Target] = true
		default:
			for name, f := range s.files {
				if f.shares(o) {
					names[name] = true
				}
			}
		}
	}
	return names
}

// plans returns the surfaces that have something to validate, in order.
func (s *state) plans(root string, surfaces []Surface) []SurfacePlan {
	plans := []SurfacePlan{}
	for _, surface := range surfaces {
		if plan, ok := s.plan(root, surface); ok {
			plans = append(plans, plan)
		}
	}
	slices.SortFunc(plans, func(a, b SurfacePlan) int { return strings.Compare(a.ID, b.ID) })
	return plans
}

// plan returns what a surface has yet to validate. That includes changes from before it was declared.
func (s *state) plan(root string, of Surface) (SurfacePlan, bool) {
	last := s.obligations[s.latest[topic{Validation, of.ID}]]
	plan := SurfacePlan{ID: of.ID, Status: Pending, since: last.Epoch + 1}
	open := last.Status == Pending || last.Status == Failed
	if open {
		plan.Status, plan.since = last.Status, last.Since
	}
	var changed []string
	for name, f := range s.files {
		if f.Epoch >= max(plan.since, 1) {
			changed = append(changed, name)
		}
	}
	if open && last.AllFiles {
		changed = append(changed, of.Among(slices.Collect(s.seen))...)
	}
	slices.Sort(changed)
	plan.plan = of.Plan(root, slices.Compact(changed), s.seen, func(name string) bool { return s.files[name].Digest != tree.Absent })
	plan.Paths, plan.Commands = plan.plan.Paths, plan.plan.Commands
	return plan, open || len(plan.Paths) > 0
}

// seen yields the files of the baseline and those with a record, some twice.
func (s *state) seen(yield func(string) bool) {
	for _, f := range s.baseline {
		if !yield(f.Name) {
			return
		}
	}
	maps.Keys(s.files)(yield)
}

var escapeGlob = strings.NewReplacer("*", "?", "[", "?", "{", "?", `\`, "?")

func suggestSurface(uncovered []string) string {
	var globs []string
	for _, name := range uncovered {
		switch extension := path.Ext(name); {
		case path.IsAbs(name):
		case extension != "" && extension != path.Base(name):
			globs = append(globs, "**/*"+escapeGlob.Replace(extension))
		default:
			globs = append(globs, escapeGlob.Replace(name))
		}
	}
	if len(globs) == 0 {
		return ""
	}
	slices.Sort(globs)
	globs = slices.Compact(globs)
	list, _ := json.Marshal(globs[:min(len(globs), 10)]) // Strings always encode, and as valid TOML.
	return fmt.Sprintf("[[surfaces]]\nid = \"project\"\npaths = %s\ncommands = [[\"make\", \"test\"]]\n", list)
}
