// The language client, narrowed so that synthls is invisible in files it does not serve.
import { setImmediate } from 'node:timers/promises';
import { type LogOutputChannel, type TextDocument, Uri, commands, workspace } from 'vscode';
import {
  type DocumentSelector,
  type DynamicFeature,
  type FileEvent,
  type Middleware,
  type StaticFeature,
  DidChangeWatchedFilesNotification,
  LanguageClient,
  RevealOutputChannelOn,
  ShowMessageRequest,
} from 'vscode-languageclient/node';
import { isGuarded, isServed, mayBecomeSource, servedLanguages } from './files';
import { ask } from './notify';
import { track } from './work';

/** VS Code stops asking an extension that four times took more than 1.5 s over a save, or failed. */
export const reserveTimeoutMs = 1350;

const idleMethod = 'synthls/idle';

const schemes = ['file', 'untitled'];
const everyFile = schemes.map((scheme) => ({ scheme }));
const inLanguages = (languages: string[]) =>
  schemes.flatMap((scheme) => languages.map((language) => ({ scheme, language })));

/** Features that apply to other documents than the served languages. */
const selectors = new Map<string, DocumentSelector>([
  // An apply must see that a Go file has unsaved changes, and a blocked one shows why.
  ['textDocument/didOpen', everyFile],
  ['textDocument/didChange', everyFile],
  ['textDocument/didClose', everyFile],
  ['textDocument/diagnostic', everyFile],
  ['textDocument/codeAction', everyFile],
  // A second formatter for JSON or Markdown would stop format-on-save until the user picks one.
  ['textDocument/formatting', inLanguages(['modality'])],
]);

/** Features that the extension provides itself: see guard.ts and commands.ts. */
const replaced = new Set([
  'textDocument/willSave',
  'textDocument/willSaveWaitUntil',
  'textDocument/didSave',
  'workspace/executeCommand',
]);

export class Client extends LanguageClient {
  /** The reports and listings that commands have opened, by URI. */
  readonly results = new Set<string>();
  /** The changes on disk that VS Code is reporting at this moment. */
  private readonly fileEvents: FileEvent[] = [];

  constructor(program: string, outputChannel: LogOutputChannel) {
    super('synthls', 'synthls', { command: program, args: ['serve', '--keep-contract'] }, {
      documentSelector: inLanguages(servedLanguages),
      initializationOptions: {
        trusted: workspace.isTrusted,
        show_results: false,
        contract_actions: false,
        guards_served_only: true,
        reserve_timeout_ms: reserveTimeoutMs,
      },
      outputChannel,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        ...onlyOurDocuments(),
        workspace: { didChangeWatchedFile: (event) => track(this.report(event)) },
        window: {
          showDocument: async (params, token, show) => {
            const uri = Uri.parse(params.uri);
            // A report is for reading. A bundle is in the workspace, and opens as text for its links and warnings.
            const isMarkdown = uri.path.endsWith('.md');
            if (isMarkdown && workspace.getWorkspaceFolder(uri)) {
              return show(params, token);
            }
            this.results.add(uri.toString());
            if (!isMarkdown) {
              return show(params, token);
            }
            await commands.executeCommand('markdown.showPreview', uri);
            return { success: true };
          },
        },
      },
    });
    this.onRequest(ShowMessageRequest.type, ask);
  }

  /** VS Code has already gathered changes into batches, so the library's further quarter of a second only delays verdicts. */
  private async report(event: FileEvent): Promise<void> {
    if (this.fileEvents.push(event) === 1) {
      await setImmediate();
      await this.sendNotification(DidChangeWatchedFilesNotification.type, { changes: this.fileEvents.splice(0) });
    }
  }

  async flush(): Promise<void> {
    await this.sendRequest(idleMethod);
  }

  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    const method = 'registrationType' in feature ? feature.registrationType.method : '';
    if (replaced.has(method)) {
      return;
    }
    const selector = selectors.get(method);
    if (selector) {
      const initialize = feature.initialize.bind(feature);
      feature.initialize = (capabilities) => {
        initialize(capabilities, selector);
      };
    }
    super.registerFeature(feature);
  }
}

/**
 * Keeps other documents from the server. A selector cannot do it, as a text file becomes ours
 * in the middle of typing, with its first source line.
 */
function onlyOurDocuments(): Middleware {
  const open = new Set<string>();
  let announce: ((document: TextDocument) => Promise<void>) | undefined;
  const isOurs = (document: TextDocument) => isServed(document) || isGuarded(document) || mayBecomeSource(document);
  return {
    async didOpen(document, next) {
      announce = next; // The library asks for the diagnostics only of a document that it has opened itself.
      open.delete(document.uri.toString()); // A restarted server is told of every document afresh.
      if (isOurs(document)) {
        open.add(document.uri.toString());
        await next(document);
      }
    },
    async didChange(event, next) {
      if (open.has(event.document.uri.toString())) {
        await next(event);
      } else if (isOurs(event.document)) {
        open.add(event.document.uri.toString());
        await announce?.(event.document);
      }
    },
    async didClose(document, next) {
      if (open.delete(document.uri.toString())) {
        await next(document);
      }
    },
    async sendRequest(type, params, token, next) {
      const uri = (params as { textDocument?: { uri: string } } | undefined)?.textDocument?.uri;
      if (uri !== undefined && !open.has(uri)) {
        return null as never;
      }
      return type === idleMethod ? next(type, params, token) : track(next(type, params, token));
    },
  };
}
