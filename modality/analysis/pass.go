package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/source"
)

// Pass finds one kind of thing to tell a contract's author. Each runs at most once for an analysis, when a reader first
// asks for its findings. What it returns after its context has ended is thrown away.
type Pass struct {
	Topic Topic
	Stage Stage
	// Advisory says that it never finds an error, so that the outcome need not wait for it.
	Advisory bool

	// One of these two is set. File is given each Modality file and each test file of the contract.
	File     func(*Analysis, context.Context, *File) []diag.Diagnostic
	Contract func(*Analysis, context.Context) []Finding
}

// passes lists every pass. To add a kind of finding, add a row: every reader then shows it.
func passes() []Pass {
	return []Pass{
		{Topic: Texts, File: (*Analysis).textErrors},
		{Topic: Clauses, Advisory: true, File: (*Analysis).clauseFindings},
		{Topic: Lints, File: (*Analysis).lints},
		{Topic: Posting, File: (*Analysis).postingFindings},
		{Topic: Validator, File: (*Analysis).validatorFindings},
		{Topic: Lints, Advisory: true, File: (*Analysis).methodFindings},
		{Topic: Lints, Advisory: true, File: (*Analysis).vacuityFindings},
		{Topic: Coverage, File: (*Analysis).missingVerdicts},
		{Topic: Coverage, File: (*Analysis).uncheckedParts},
		{Topic: Verdicts, File: (*Analysis).verdictFindings},
		{Topic: Queries, File: unmetQueries(diag.Error)},
		{Topic: Tests, File: (*Analysis).testFindings},
		{Topic: Tests, Stage: AfterPause, File: (*Analysis).questionFindings},
		{Topic: Lints, Stage: AfterPause, Advisory: true, Contract: (*Analysis).pathSlips},
		{Topic: Lints, Stage: AfterPause, Advisory: true, Contract: (*Analysis).defeatFindings},
		{Topic: Conflicts, Stage: AfterPause, Advisory: true, Contract: (*Analysis).conflictFindings},
		{Topic: Lints, Stage: InReports, Advisory: true, Contract: (*Analysis).acceptedDefeats},
		{Topic: Queries, Stage: InReports, Advisory: true, File: unmetQueries(diag.Info)},
		{Topic: Remarks, Stage: InReports, Advisory: true, Contract: (*Analysis).remarks},
	}
}

// Topic says what a pass is about, so that a reader which shows some findings in its own way can tell them from the rest.
type Topic int

// The topics.
const (
	Texts     Topic = iota // syntax errors, and files that cannot be read
	Clauses                // the clauses and facts in comments
	Lints                  // what is legal, but probably not meant
	Validator              // what Modality's validator would refuse, given the model and the log
	Posting                // files that it would refuse whatever the model: for their spelling, their names or their values
	Coverage               // what is left unchecked
	Verdicts               // rules that fail or are undecided
	Queries                // the same for formulas that bind nobody
	Tests
	Conflicts // rules that no model satisfies together
	Remarks
)

// Stage says when a pass runs.
type Stage int

// The stages.
const (
	// WhileTyping is for passes that are quick enough for every keystroke.
	WhileTyping Stage = iota
	// AfterPause is for those that may take seconds. An editor starts them once typing has paused, and an edit cancels them.
	AfterPause
	// InReports is for what a report should say, and an editor need not underline.
	InReports
)

// Finding is a diagnostic with its file.
type Finding struct {
	File *File
	diag.Diagnostic
	Topic Topic
}

// String returns the finding's place and message.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s", f.File.Place(f.Range.Start), f.Message)
}

// runningPass is a pass within one analysis.
type runningPass struct {
	Pass
	index  int
	byFile memo[map[*File][]diag.Diagnostic] // what Contract found
}

func startPasses() (all []*runningPass) {
	for i, pass := range passes() {
		all = append(all, &runningPass{Pass: pass, index: i})
	}
	return all
}

func (a *Analysis) run(ctx context.Context, pass *runningPass, file *File) []diag.Diagnostic {
	if file.Offline && pass.Topic != Texts {
		return nil
	}
	if pass.File != nil {
		return a.byFile[file].findings[pass.index].get(ctx, func() []diag.Diagnostic { return pass.File(a, ctx, file) })
	}
	return pass.byFile.get(ctx, func() map[*File][]diag.Diagnostic {
		byFile := map[*File][]diag.Diagnostic{}
		for _, finding := range pass.Contract(a, ctx) {
			byFile[finding.File] = append(byFile[finding.File], finding.Diagnostic)
		}
		return byFile
	})[file]
}

// Findings returns what the passes of one stage find in one of the contract's files, in order of position.
func (a *Analysis) Findings(ctx context.Context, stage Stage, file *File) (findings []diag.Diagnostic) {
	for _, pass := range a.passes {
		if pass.Stage == stage {
			findings = append(findings, a.run(ctx, pass, file)...)
		}
	}
	diag.Sort(findings)
	return findings
}

// About returns all the findings of some topics, whatever their stage, in order of file and position.
func (a *Analysis) About(ctx context.Context, topics ...Topic) []Finding {
	return a.collect(ctx, func(pass Pass) bool { return slices.Contains(topics, pass.Topic) })
}

// withCodes returns those of the quick lints that have one of some codes.
func (a *Analysis) withCodes(ctx context.Context, codes ...string) []Finding {
	quick := func(pass Pass) bool {
		return pass.Stage == WhileTyping && (pass.Topic == Lints || pass.Topic == Validator)
	}
	return slices.DeleteFunc(a.collect(ctx, quick), func(f Finding) bool { return !slices.Contains(codes, f.Code) })
}

func (a *Analysis) collect(ctx context.Context, wanted func(Pass) bool) (all []Finding) {
	saidOfLog := false // an editor needs that in every file, and a list only once
	for _, file := range slices.Concat(a.Files(), a.Tests) {
		var found []Finding
		for _, pass := range a.passes {
			if !wanted(pass.Pass) {
				continue
			}
			for _, finding := range a.run(ctx, pass, file) {
				if finding.Code != codeLog || !saidOfLog {
					found = append(found, Finding{file, finding, pass.Topic})
				}
				saidOfLog = saidOfLog || finding.Code == codeLog
			}
		}
		slices.SortStableFunc(found, func(a, b Finding) int { return a.Range.Start - b.Range.Start })
		all = append(all, found...)
	}
	return all
}

// CodeUnreadable marks a file that cannot be read.
const CodeUnreadable = "file/unreadable"

func (a *Analysis) textErrors(_ context.Context, file *File) []diag.Diagnostic {
	if file.Unread != nil {
		return []diag.Diagnostic{diag.New(diag.Error, CodeUnreadable, diag.Range{}, "%v", file.Unread)}
	}
	return file.Errors
}

func (a *Analysis) clauseFindings(_ context.Context, file *File) []diag.Diagnostic {
	return source.CheckContract(file.Tree)
}
