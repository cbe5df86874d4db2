package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/spec"
)

// Ripple names what depends on written files, given by root-relative paths: paired models and rules, bundles now
// stale, specs that capture them, and proposals whose preimage is gone. It is advice, so what it cannot read it omits.
func (a *App) Ripple(ctx context.Context, written []string) []write.Dependent {
	found := slices.Concat(a.pairedWith(written), a.outdatedProposals(ctx, written))
	data := pathset.Real(a.Config().DataDirectory)
	_ = ide.Walk(a.Root, func(path string) error {
		switch name := (tree.Tree{Root: a.Root}).Name(path); {
		case !workspace.Contains(data, a.Root) && workspace.Contains(data, path): // Reports hold copies of specs.
		case strings.HasSuffix(name, ".md"):
			found = append(found, a.staleBundle(name, written)...)
		default:
			found = append(found, a.capturingSpec(name, written)...)
		}
		return ctx.Err()
	})
	slices.SortFunc(found, func(a, b write.Dependent) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Message, b.Message))
	})
	return found
}

// pairedWith leaves out a partner that was written too.
func (a *App) pairedWith(written []string) (found []write.Dependent) {
	files := a.savedFiles()
	add := func(kind, path, format, subject string) {
		if name, ok := a.Relative(path); ok && !slices.Contains(written, name) {
			found = append(found, write.Dependent{Kind: kind, Path: name, Message: fmt.Sprintf(format, name, subject)})
		}
	}
	for _, name := range written {
		if !project.IsModality(name) && !project.IsProse(name) {
			continue
		}
		file, err := files.File(a.Absolute(name))
		if err != nil || review.IsBundle(file.Text) {
			continue
		}
		doc := feature.Document{File: file, Snapshot: files}
		if project.IsModality(name) && len(modality.Parse(file).Formulas) > 0 {
			contract := modality.ContractOf(doc)
			for _, model := range contract.ModelsOf(contract.FileAt(file.Path)) {
				add("model", model.Path, "the model %s must satisfy the rules of %s", name)
			}
		}
		for _, rule := range modality.RuleFilesOf(doc) {
			add("rule", rule, "the rules of %s are paired with %s", name)
		}
	}
	return found
}

func (a *App) staleBundle(bundle string, written []string) (found []write.Dependent) {
	files := a.savedFiles()
	file, err := files.File(a.Absolute(bundle))
	if err != nil || !review.IsBundle(file.Text) {
		return nil
	}
	for _, stale := range modality.StalenessOf(files, file) {
		if name, _ := a.Relative(stale.Path); slices.Contains(written, name) {
			message := fmt.Sprintf("the bundle %s is stale, as %s has changed", bundle, name)
			found = append(found, write.Dependent{Kind: "bundle", Path: bundle, Message: message})
		}
	}
	return found
}

func (a *App) capturingSpec(name string, written []string) []write.Dependent {
	content, ok := savedFiles{root: a.Root}.readPossibleSpec(name)
	if !ok || !strings.Contains(content, "bmo-change-") {
		return nil
	}
	decoded, err := spec.Decode(content)
	if err != nil {
		return nil
	}
	rules := decoded.Scope().Rules()
	captured := slices.DeleteFunc(slices.Clone(written), func(file string) bool { return !rules.TakesIn(file) })
	if len(captured) == 0 {
		return nil
	}
	message := fmt.Sprintf("the spec %s captures %s", name, strings.Join(captured, ", "))
	return []write.Dependent{{Kind: "spec", Path: name, Message: message}}
}

func (a *App) outdatedProposals(ctx context.Context, written []string) (found []write.Dependent) {
	if !proposal.Exists(a.Config().DataDirectory) {
		return nil
	}
	store, err := a.Proposals(ctx)
	if err != nil {
		return nil
	}
	measuring, _ := store.Measuring(ctx, written)
	for _, p := range measuring {
		if retained, err := store.Verified(ctx, p.ID); err == nil && retained.CheckPreimage(a.Root) != nil {
			message := fmt.Sprintf("the proposal %s can no longer be applied, as its preimage is gone", p.ID)
			found = append(found, write.Dependent{Kind: "proposal", ID: p.ID, Message: message})
		}
	}
	return found
}
