package lsp

import (
	"maps"
	"slices"

	"go.lsp.dev/protocol"
)

// editor is what the client can do, and what it asked for.
type editor struct {
	trusted    bool // false where the user has not agreed to run the workspace's commands
	wantsDiffs bool // false for a client that opens proposal diffs itself
	// guardsServedOnly is for a client that, in a root with no .synthls.toml, reserves only the files synthls serves.
	guardsServedOnly bool

	utf8             bool
	pullsDiagnostics bool
	watchesFiles     bool
	snippets         bool
	nestedSymbols    bool
	versionedEdits   bool
	showsDocuments   bool
	showsProgress    bool
	refreshes        views
}

func describeEditor(params *protocol.InitializeParams) (editor, error) {
	general, window := orZero(params.Capabilities.General), orZero(params.Capabilities.Window)
	document, workspace := orZero(params.Capabilities.TextDocument), orZero(params.Capabilities.Workspace)
	e := editor{
		utf8:             slices.Contains(general.PositionEncodings, protocol.PositionEncodingKindUTF8),
		pullsDiagnostics: document.Diagnostic != nil,
		watchesFiles:     orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		snippets:         orZero(orZero(orZero(document.Completion).CompletionItem).SnippetSupport),
		nestedSymbols:    orZero(orZero(document.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		versionedEdits:   orZero(orZero(workspace.WorkspaceEdit).DocumentChanges),
		showsDocuments:   orZero(window.ShowDocument).Support,
		showsProgress:    orZero(window.WorkDoneProgress),
	}
	for view, supported := range map[views]*bool{
		diagnosticsView: orZero(workspace.Diagnostics).RefreshSupport,
		lensesView:      orZero(workspace.CodeLens).RefreshSupport,
		hintsView:       orZero(workspace.InlayHint).RefreshSupport,
	} {
		if orZero(supported) {
			e.refreshes |= view
		}
	}

	var options struct {
		Trusted          *bool `json:"trusted"`
		ShowResults      *bool `json:"show_results"`
		GuardsServedOnly bool  `json:"guards_served_only"`
	}
	// Lua cannot tell an empty object from an empty list, so only an object is read.
	if params.InitializationOptions.Kind() == '{' {
		if err := protocol.Unmarshal(params.InitializationOptions, &options); err != nil {
			return editor{}, invalidParams("initializationOptions: %v", err)
		}
	}
	e.trusted = options.Trusted == nil || *options.Trusted
	e.wantsDiffs = options.ShowResults == nil || *options.ShowResults
	e.guardsServedOnly = options.GuardsServedOnly
	return e, nil
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func (s *server) capabilities() protocol.ServerCapabilities {
	yes := protocol.Boolean(true)
	encoding := protocol.PositionEncodingKindUTF16
	if s.editor.utf8 {
		encoding = protocol.PositionEncodingKindUTF8
	}
	everyFile := protocol.FileOperationRegistrationOptions{Filters: []protocol.FileOperationFilter{
		{Scheme: new("file"), Pattern: protocol.FileOperationPattern{Glob: "**/*"}},
	}}
	return protocol.ServerCapabilities{
		PositionEncoding: encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose:         new(true),
			Change:            new(protocol.TextDocumentSyncKindIncremental),
			WillSaveWaitUntil: new(true),
			Save:              &protocol.SaveOptions{IncludeText: new(false)},
		},
		DiagnosticProvider:     &protocol.DiagnosticOptions{Identifier: new("synthls"), InterFileDependencies: true},
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{"+", "-", "/", `"`, "(", "$"}},
		SignatureHelpProvider:  &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},
		SemanticTokensProvider: &protocol.SemanticTokensOptions{Legend: tokenLegend(), Full: yes},

		HoverProvider:              yes,
		DefinitionProvider:         yes,
		ReferencesProvider:         yes,
		DocumentHighlightProvider:  yes,
		RenameProvider:             &protocol.RenameOptions{PrepareProvider: new(true)},
		DocumentSymbolProvider:     yes,
		WorkspaceSymbolProvider:    yes,
		DocumentLinkProvider:       &protocol.DocumentLinkOptions{ResolveProvider: new(false)},
		FoldingRangeProvider:       yes,
		DocumentFormattingProvider: yes,
		InlayHintProvider:          yes,
		CodeLensProvider:           &protocol.CodeLensOptions{ResolveProvider: new(false)},
		CodeActionProvider:         yes,
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{
			WorkDoneProgressOptions: protocol.WorkDoneProgressOptions{WorkDoneProgress: new(true)},
			Commands:                slices.Sorted(maps.Keys(s.commands())),
		},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
			FileOperations: &protocol.FileOperationOptions{
				WillCreate: everyFile, DidCreate: everyFile,
				WillRename: everyFile, DidRename: everyFile,
				WillDelete: everyFile, DidDelete: everyFile,
			},
		},
	}
}
