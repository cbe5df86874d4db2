package app

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/signing"
)

// analyzeAt returns the analysis of the contract in a folder, or of the one that a file belongs to.
func (a *App) analyzeAt(ctx context.Context, snapshot *workspace.Snapshot, path string) (*analysis.Analysis, error) {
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
	var earlier *analysis.Analysis
	if isFolder(base) {
		earlier, err = a.analyzeAt(ctx, snapshot, base)
	} else {
		earlier, err = analyzeRef(ctx, later, base)
	}
	if err != nil {
		return nil, err
	}
	return signing.Against(ctx, earlier, later)
}

// analyzeRef returns the analysis of a contract's folder as a git ref has it.
func analyzeRef(ctx context.Context, now *analysis.Analysis, ref string) (*analysis.Analysis, error) {
	folder := now.Layout.Folder
	if now.StandsAlone {
		return nil, errors.New("only a contract's folder can be compared with a git ref")
	}
	tree, err := git.Run(ctx, folder, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	if err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("--base %s is neither a folder nor a git ref of the contract's repository", ref))
	}
	files, err := filesInTree(ctx, folder, strings.TrimSpace(tree))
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

// filesInTree lists what a git tree has under a folder. It reads each subfolder at once, when a file of it is first needed.
func filesInTree(ctx context.Context, folder, tree string) (files project.Changes, err error) {
	listing, err := git.Run(ctx, folder, "ls-tree", "-r", "-z", tree)
	if err != nil {
		return files, err
	}
	blobs, unread, texts := map[string]string{}, map[string][]string{}, map[string]string{}
	for _, entry := range git.Split(listing) {
		about, name, _ := strings.Cut(entry, "\t")
		files.Written = append(files.Written, name)
		if fields := strings.Fields(about); strings.HasPrefix(fields[0], "100") { // "MODE TYPE ID", and no link
			top, _, _ := strings.Cut(name, "/")
			blobs[name], unread[top] = fields[2], append(unread[top], fields[2])
		}
	}
	files.Read = func(name string) (string, error) {
		top, _, _ := strings.Cut(name, "/")
		if err := readBlobs(ctx, folder, unread[top], texts); err != nil {
			return "", err
		}
		delete(unread, top)
		content, found := texts[blobs[name]]
		if !found {
			return "", fmt.Errorf("git has no plain file for %s; check the base out, and name its folder", name)
		}
		return content, nil
	}
	return files, nil
}

// readBlobs adds to texts, by id, those of some blobs that git has.
func readBlobs(ctx context.Context, folder string, ids []string, texts map[string]string) error {
	if len(ids) == 0 {
		return nil
	}
	rest, err := git.Command{Dir: folder, Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: strings.Join(ids, "\n") + "\n"}.Output(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(rest) { // otherwise it says "missing"
			texts[id], rest = rest[:size], rest[size+1:]
		}
	}
	return nil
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
