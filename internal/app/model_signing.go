package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/signing"
)

// analyzeAt returns the analysis of the contract in a folder, or of the one that a file of any kind belongs to.
func (a *App) analyzeAt(ctx context.Context, snapshot *workspace.Snapshot, path string) (*analysis.Analysis, error) {
	if !isFolder(path) && !project.IsModality(path) {
		if around := modality.ContractAround(snapshot, FromCurrentFolder(path)); around != nil {
			path = around.Layout.Folder
		}
	}
	contract, _, err := newModelInputs(snapshot).load(path)
	if err != nil {
		return nil, err
	}
	theory, err := a.chosenTheory("")
	if err != nil {
		return nil, err
	}
	return analysis.Analyze(ctx, *contract, analysis.Options{Theory: theory})
}

// DiffModel compares a contract with a base, which is a folder or else a git ref, or with its log if that is "".
func (a *App) DiffModel(ctx context.Context, snapshot *workspace.Snapshot, path, base string) (*signing.Diff, error) {
	later, err := a.analyzeAt(ctx, snapshot, path)
	if err != nil {
		return nil, err
	}
	if base == "" {
		diff, err := signing.AgainstLog(ctx, later)
		if errors.Is(err, signing.ErrNoLog) {
			err = fmt.Errorf("%w; name a git ref or another folder with --base", err)
		}
		return diff, err
	}
	earlier, err := a.analyzeBase(ctx, snapshot, later, base)
	if err != nil {
		return nil, err
	}
	return signing.Against(ctx, earlier, later)
}

// analyzeBase takes a name for a git ref unless it is the folder of another contract. A branch may well be called
// "review" or "rules", and a contract compared with itself would seem not to have changed.
func (a *App) analyzeBase(ctx context.Context, snapshot *workspace.Snapshot, later *analysis.Analysis, base string) (*analysis.Analysis, error) {
	if !isFolder(base) {
		return analyzeRef(ctx, later, base)
	}
	earlier, err := a.analyzeAt(ctx, snapshot, base)
	if err == nil && (later.StandsAlone || !isSameFolder(earlier.Layout.Folder, later.Layout.Folder)) {
		return earlier, nil
	}
	if atRef, refErr := analyzeRef(ctx, later, base); refErr == nil {
		return atRef, nil
	}
	return nil, cmp.Or(err, fmt.Errorf("--base %s is a folder of this very contract; name an earlier copy, or a git ref that has one", base))
}

func isSameFolder(one, other string) bool {
	first, firstErr := os.Stat(one)
	second, secondErr := os.Stat(other)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// analyzeRef returns the analysis of a contract's folder as a git ref has it.
func analyzeRef(ctx context.Context, now *analysis.Analysis, ref string) (*analysis.Analysis, error) {
	folder := now.Layout.Folder
	if now.StandsAlone {
		return nil, errors.New("only a contract's folder can be compared with a git ref")
	}
	treeID, err := git.Run(ctx, folder, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	if err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("--base %s is neither a folder nor a git ref of the contract's repository", ref))
	}
	files, err := filesInTree(ctx, folder, strings.TrimSpace(treeID))
	if err != nil {
		return nil, err
	}
	source := project.Overlay(nil, ".", files)
	contract := project.Load(source, project.LayoutIn(source, "."))
	if len(contract.Files()) == 0 && contract.Log == nil {
		return nil, fmt.Errorf("%s has no contract in that folder", ref)
	}
	return analysis.Analyze(ctx, *contract, now.Options)
}

// mostBaseBytes bounds one file of a git tree, as one on the disk is.
const mostBaseBytes = 64 << 20

// filesInTree lists what a git tree has under a folder. It reads each subfolder at once, when a file of it is first needed.
func filesInTree(ctx context.Context, folder, treeID string) (files project.Changes, err error) {
	entries, err := gitfiles.Set{Dir: folder, Tree: treeID}.List(ctx)
	unread, texts := map[string][]gitfiles.Entry{}, map[string]string{}
	for _, entry := range entries {
		files.Written = append(files.Written, entry.Name)
		top, _, _ := strings.Cut(entry.Name, "/")
		unread[top] = append(unread[top], entry)
	}
	files.Read = func(name string) (string, error) {
		top, _, _ := strings.Cut(name, "/")
		if batch := unread[top]; batch != nil {
			for i, text := range (gitfiles.Disk{Tree: tree.Tree{Root: folder}}).Texts(ctx, batch, mostBaseBytes) {
				if batch[i].IsRegular() && !text.Omitted {
					texts[batch[i].Name] = text.Content
				}
			}
			delete(unread, top)
		}
		content, found := texts[name]
		if !found {
			return "", fmt.Errorf("git has no plain file for %s; check the base out, and name its folder", name)
		}
		return content, nil
	}
	return files, err
}

// PowersReport says who can do what.
type PowersReport struct {
	Powers []reach.Power `json:"powers"`
	// Note says what the answer takes for granted.
	Note string `json:"note,omitempty"`
}

// ModelPowers lists the moves of a contract as it is after its pending commit.
func (a *App) ModelPowers(ctx context.Context, snapshot *workspace.Snapshot, path string) (*PowersReport, error) {
	analysed, err := a.analyzeAt(ctx, snapshot, path)
	if err != nil {
		return nil, err
	}
	powers, err := analysed.Powers(ctx)
	if err != nil {
		return nil, err
	}
	return &PowersReport{Powers: append([]reach.Power{}, powers...), Note: reachNote(analysed)}, nil
}
