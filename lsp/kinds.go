package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/ide/feature"
)

// kinds says how each kind appears in the protocol's three vocabularies.
var kinds = [...]struct {
	completion protocol.CompletionItemKind
	symbol     protocol.SymbolKind
	token      string
}{
	feature.Keyword:   {protocol.CompletionItemKindKeyword, protocol.SymbolKindKey, "keyword"},
	feature.Namespace: {protocol.CompletionItemKindModule, protocol.SymbolKindNamespace, "namespace"},
	feature.Type:      {protocol.CompletionItemKindClass, protocol.SymbolKindClass, "type"},
	feature.Function:  {protocol.CompletionItemKindFunction, protocol.SymbolKindFunction, "function"},
	feature.Event:     {protocol.CompletionItemKindEvent, protocol.SymbolKindEvent, "event"},
	feature.Member:    {protocol.CompletionItemKindEnumMember, protocol.SymbolKindEnumMember, "enumMember"},
	feature.Variable:  {protocol.CompletionItemKindVariable, protocol.SymbolKindVariable, "variable"},
	feature.Property:  {protocol.CompletionItemKindProperty, protocol.SymbolKindProperty, "property"},
	feature.Path:      {protocol.CompletionItemKindFile, protocol.SymbolKindFile, "parameter"},
	feature.Folder:    {protocol.CompletionItemKindFolder, protocol.SymbolKindPackage, "struct"},
	feature.String:    {protocol.CompletionItemKindValue, protocol.SymbolKindString, "string"},
	feature.Number:    {protocol.CompletionItemKindValue, protocol.SymbolKindNumber, "number"},
	feature.Operator:  {protocol.CompletionItemKindOperator, protocol.SymbolKindOperator, "operator"},
	feature.Comment:   {protocol.CompletionItemKindText, protocol.SymbolKindString, "comment"},
	feature.Template:  {protocol.CompletionItemKindSnippet, protocol.SymbolKindObject, "macro"},
}
