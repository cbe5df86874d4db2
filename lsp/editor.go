package lsp

import (
	"slices"
	"time"

	"go.lsp.dev/protocol"
)

// editor is what the client can do, and what it asked for. The server sends nothing that it did not declare.
type editor struct {
	trusted    bool // false where the user has not agreed to run the workspace's commands
	wantsDiffs bool // false for a client that opens proposal diffs itself
	// wantsContractActions is false for a client that has its own place for the change contract's commands.
	wantsContractActions bool
	// guardsServedOnly is for a client that, in a root with no .synthls.toml, reserves only the files synthls serves.
	guardsServedOnly bool
	// answerWithin is how long a reservation may take, so that its answer comes before the client gives up.
	answerWithin time.Duration

	utf8           bool
	watchesFiles   bool
	versionedEdits bool
	renamesFiles   bool
	appliesEdits   bool
	showsDocuments bool
	showsProgress  bool
	refreshes      views

	pullsDiagnostics   bool
	relatedInformation bool
	literalActions     bool
	preferredActions   bool
	preparesRenames    bool
	snippets           bool
	parameterOffsets   bool
	nestedSymbols      bool
	linkTooltips       bool

	hoverFormats, completionFormats, signatureFormats []protocol.MarkupKind

	completionKinds                           []protocol.CompletionItemKind
	documentSymbolKinds, workspaceSymbolKinds []protocol.SymbolKind
}

func describeEditor(params *protocol.InitializeParams) (editor, error) {
	var e editor
	e.readWorkspaceAbilities(params.Capabilities)
	e.readDocumentAbilities(orZero(params.Capabilities.TextDocument))
	err := e.readOptions(params.InitializationOptions)
	return e, err
}

func (e *editor) readWorkspaceAbilities(declared protocol.ClientCapabilities) {
	window, workspace := orZero(declared.Window), orZero(declared.Workspace)
	e.utf8 = slices.Contains(orZero(declared.General).PositionEncodings, protocol.PositionEncodingKindUTF8)
	e.showsDocuments = orZero(window.ShowDocument).Support
	e.showsProgress = orZero(window.WorkDoneProgress)
	e.watchesFiles = orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration)
	e.versionedEdits = orZero(orZero(workspace.WorkspaceEdit).DocumentChanges)
	e.renamesFiles = slices.Contains(orZero(workspace.WorkspaceEdit).ResourceOperations, protocol.ResourceOperationKindRename)
	e.versionedEdits = e.versionedEdits || e.renamesFiles // Neovim declares only the one, which needs the other
	e.appliesEdits = orZero(workspace.ApplyEdit)
	e.workspaceSymbolKinds = orZero(orZero(workspace.Symbol).SymbolKind).ValueSet
	for view, supported := range map[views]*bool{
		diagnosticsView: orZero(workspace.Diagnostics).RefreshSupport,
		lensesView:      orZero(workspace.CodeLens).RefreshSupport,
		hintsView:       orZero(workspace.InlayHint).RefreshSupport,
	} {
		if orZero(supported) {
			e.refreshes |= view
		}
	}
}

func (e *editor) readDocumentAbilities(declared protocol.TextDocumentClientCapabilities) {
	// A client that cannot be asked to pull again would miss late findings, so it gets pushes instead.
	e.pullsDiagnostics = declared.Diagnostic != nil && e.refreshes&diagnosticsView != 0
	e.relatedInformation = orZero(orZero(declared.PublishDiagnostics).RelatedInformation) ||
		orZero(orZero(declared.Diagnostic).RelatedInformation)
	e.preparesRenames = orZero(orZero(declared.Rename).PrepareSupport)
	e.linkTooltips = orZero(orZero(declared.DocumentLink).TooltipSupport)
	e.hoverFormats = orZero(declared.Hover).ContentFormat

	actions := orZero(declared.CodeAction)
	e.literalActions = actions.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
	e.preferredActions = orZero(actions.IsPreferredSupport)

	completion := orZero(declared.Completion)
	e.snippets = orZero(orZero(completion.CompletionItem).SnippetSupport)
	e.completionFormats = orZero(completion.CompletionItem).DocumentationFormat
	e.completionKinds = orZero(completion.CompletionItemKind).ValueSet

	signature := orZero(orZero(declared.SignatureHelp).SignatureInformation)
	e.signatureFormats = signature.DocumentationFormat
	e.parameterOffsets = orZero(orZero(signature.ParameterInformation).LabelOffsetSupport)

	symbols := orZero(declared.DocumentSymbol)
	e.nestedSymbols = orZero(symbols.HierarchicalDocumentSymbolSupport)
	e.documentSymbolKinds = orZero(symbols.SymbolKind).ValueSet
}

func (e *editor) readOptions(given protocol.LSPAny) error {
	var options struct {
		Trusted          *bool   `json:"trusted"`
		ShowResults      *bool   `json:"show_results"`
		ContractActions  *bool   `json:"contract_actions"`
		GuardsServedOnly bool    `json:"guards_served_only"`
		ReserveTimeoutMs *uint32 `json:"reserve_timeout_ms"`
	}
	// Lua cannot tell an empty object from an empty list, so only an object is read.
	if given.Kind() == '{' {
		if err := protocol.Unmarshal(given, &options); err != nil {
			return invalidParams("initializationOptions: %v", err)
		}
	}
	e.trusted = or(options.Trusted, true)
	e.wantsDiffs = or(options.ShowResults, true)
	e.wantsContractActions = or(options.ContractActions, true)
	e.guardsServedOnly = options.GuardsServedOnly
	e.answerWithin = time.Duration(or(options.ReserveTimeoutMs, 1000)) * time.Millisecond * 3 / 4
	return nil
}

func or[T any](pointer *T, fallback T) T {
	if pointer == nil {
		return fallback
	}
	return *pointer
}

func orZero[T any](pointer *T) (zero T) { return or(pointer, zero) }
