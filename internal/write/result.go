package write

import (
	"context"
	"fmt"
	"slices"
)

// Result says what a write did.
type Result struct {
	// Written lists the files whose content changed: root-relative, or absolute if outside the root.
	Written []string `json:"written"`
	// Staged is the id under which the write is held. Nothing has been written then.
	Staged string `json:"staged,omitempty"`
	// Checkpoint is the commit that auto-checkpoint made.
	Checkpoint string      `json:"checkpoint,omitempty"`
	Ripple     []Dependent `json:"ripple,omitempty"`
	Warnings   []string    `json:"warnings,omitempty"`
}

// Dependent is something that a written file affects.
type Dependent struct {
	Kind    string `json:"kind"`
	Path    string `json:"path,omitempty"`
	ID      string `json:"id,omitempty"`
	Message string `json:"message"`
}

// Notes returns what a person should be told besides the files' names, one line each.
func (r Result) Notes() []string {
	var notes []string
	if r.Staged != "" {
		notes = append(notes, fmt.Sprintf("Staged as %[1]s and not written: see `synthls staged diff %[1]s`, "+
			"then `synthls staged accept %[1]s`", r.Staged))
	}
	if r.Checkpoint != "" {
		notes = append(notes, "Auto-checkpoint: committed "+r.Checkpoint)
	}
	for _, dependent := range r.Ripple {
		notes = append(notes, "Ripple: "+dependent.Message)
	}
	return append(notes, r.Warnings...)
}

func (r Result) insideRoot() []string { return slices.DeleteFunc(slices.Clone(r.Written), isOutside) }

// ripple reads the whole workspace, so it runs once the turn is over and keeps no other write waiting.
func (w *Writer) ripple(ctx context.Context, result *Result) {
	if inside := result.insideRoot(); w.Ripple != nil && len(inside) > 0 {
		result.Ripple = w.Ripple(ctx, inside)
	}
}
