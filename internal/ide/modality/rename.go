package modality

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality/names"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
)

// rename changes every use of a name, or refuses.
func (f family) rename(ctx context.Context, uses names.Uses, newName string) (feature.Renaming, error) {
	edits, move, err := uses.Rename(newName, f.records())
	if err != nil || len(edits) == 0 {
		return feature.Renaming{}, err
	}
	timeline := f.contract.Timeline()
	for _, edit := range edits {
		if _, committed := timeline.Committed(f.contract.FileAt(edit.Path)); committed {
			return feature.Renaming{}, fmt.Errorf("the log has fixed the text of %s: changed, it would be posted as a second rule", filepath.Base(edit.Path))
		}
	}
	renaming := feature.Renaming{Edits: edits, Moves: map[string]string{}}
	moved := map[*project.File]string{}
	for _, file := range f.stateFiles() {
		if to, moves := move.Apply(file.PostedAs); moves && move.From != "" {
			folder := file.Path[:len(file.Path)-len(file.PostedAs)]
			renaming.Moves[filepath.Join(folder, move.From)], moved[file] = filepath.Join(folder, move.To), filepath.Join(folder, to)
		}
	}
	return renaming, f.keepsResults(ctx, edits, moved)
}

func (f family) stateFiles() []*project.File {
	if f.contract.State == nil {
		return nil
	}
	return f.contract.State.Files
}

// records returns the names that the contract has outside its texts: those of state/, and those that the log has fixed.
func (f family) records() []names.File {
	state, log := names.File{Path: "state"}, names.File{Path: "the log", Fixed: true}
	for _, file := range f.stateFiles() {
		state.Mentions = append(state.Mentions, names.Mention{Kind: names.Path, Text: file.PostedAs})
	}
	if f.contract.Log == nil {
		return []names.File{state}
	}
	log.Broken = f.contract.Log.Err != nil
	for _, entry := range f.contract.Log.Entries {
		for _, action := range entry.Body {
			log.Mentions = append(log.Mentions, names.Mention{Kind: names.Label, Text: strings.ToUpper(action.Method)})
			if action.Path != "" {
				log.Mentions = append(log.Mentions, names.Mention{Kind: names.Path, Text: "/" + strings.TrimLeft(action.Path, "/")})
			}
			if rule, isText := action.Value.(string); isText && action.Is("rule") {
				log.Mentions = append(log.Mentions, names.Shared(rule)...)
			}
		}
	}
	return []names.File{state, log}
}

// keepsResults judges the renamed contract, which catches what no rule about names can: a spelling that the validator
// refuses, say, or a new model that nobody may post.
func (f family) keepsResults(ctx context.Context, edits []diag.Edit, moved map[*project.File]string) error {
	if f.contract.Folder() == nil {
		return nil
	}
	layout, byPath := f.contract.Layout, map[string][]diag.Edit{}
	for _, edit := range edits {
		byPath[edit.Path] = append(byPath[edit.Path], edit)
	}
	texts, deleted := map[string]string{}, []string{}
	for path, edits := range byPath {
		file, err := f.doc.Snapshot.File(path)
		if err != nil {
			return err
		}
		texts[layout.Name(path)] = text.Apply(file.Text, edits)
	}
	for file, to := range moved {
		texts[layout.Name(to)], deleted = file.Content, append(deleted, layout.Name(file.Path))
	}
	changes := project.Texts(texts)
	changes.Deleted = deleted
	source := project.Overlay(Source(f.doc.Snapshot), layout.Folder, changes)
	before := Analyze(ctx, f.doc.Snapshot, f.contract)
	if before == nil {
		return ctx.Err()
	}
	after, err := analysis.Analyze(ctx, *project.Load(source, project.LayoutAt(source, layout.Folder)), before.Options)
	if err != nil {
		return err
	}
	if !slices.Equal(results(ctx, before), results(ctx, after)) && ctx.Err() == nil {
		return fmt.Errorf("the rename would change what comes of the contract. %s", after.Report(ctx).Summary())
	}
	return ctx.Err()
}

// results lists the outcome, each verdict and each test's result.
func results(ctx context.Context, a *analysis.Analysis) []any {
	all := []any{a.Report(ctx).Outcome}
	for _, verdict := range a.Verdicts {
		all = append(all, verdict.Verdict)
	}
	for _, run := range a.AllRuns(ctx) {
		all = append(all, run.Passed)
	}
	return all
}
