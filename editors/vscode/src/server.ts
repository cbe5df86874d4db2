// The server's life, and what it last said about each workspace.
import * as vscode from 'vscode';
import { ExecuteCommandRequest, State } from 'vscode-languageclient/node';
import { Client } from './client';
import { contains } from './files';
import type { CommandArgument, Readiness } from './protocol';
import { track } from './work';

export class Server {
  private readonly log = vscode.window.createOutputChannel('synthls', { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly started = new vscode.EventEmitter<void>();
  private readonly contractChanged = new vscode.EventEmitter<string[]>();
  /** The keys are the roots' paths. */
  private readonly readinessByRoot = new Map<string, Readiness>();
  private client: Client | undefined;
  private starting: Promise<void> | undefined;

  /** Fires when the server starts or stops, when readiness or the window's folders change, and after each command. */
  readonly onDidChange = this.changed.event;
  /** Fires when a server is ready for requests, also after a crash. */
  readonly onDidStart = this.started.event;
  /** Fires with the files whose contract has changed since the server was last asked about them. */
  readonly onDidChangeContract = this.contractChanged.event;

  constructor(private readonly extensionUri: vscode.Uri) {
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      this.changed.fire();
    });
  }

  /** Whether a start was ever asked for. A window with nothing for synthls runs no server. */
  get wanted(): boolean {
    return this.starting !== undefined;
  }

  get state(): State {
    return this.client?.state ?? State.Stopped;
  }

  /** The commands that the running server has. */
  get commands(): string[] {
    return this.client?.initializeResult?.capabilities.executeCommandProvider?.commands ?? [];
  }

  /** The state of each workspace that the window has a folder or a file of. The server keeps one that has left it. */
  get workspaces(): Readiness[] {
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
    const files = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : [])));
    const inUse = new Set([...folders, ...files].map((uri) => this.readinessOf(uri)));
    return [...this.readinessByRoot]
      .filter(([root, state]) => inUse.has(state) || folders.some((folder) => contains(folder.fsPath, root)))
      .map(([, state]) => state)
      .sort((a, b) => a.root.localeCompare(b.root));
  }

  /** Returns the state of the innermost workspace that holds uri. */
  readinessOf(uri: vscode.Uri): Readiness | undefined {
    const roots = [...this.readinessByRoot.keys()].filter((root) => contains(root, uri.fsPath));
    return this.readinessByRoot.get(roots.sort((a, b) => b.length - a.length)[0] ?? '');
  }

  /** Reports whether a file is the output of a command. */
  isResult(uri: string): boolean {
    return this.client?.results.has(uri) ?? false;
  }

  /** Starts the server, once. It never rejects: the client reports a failure, and the state shows it. */
  start(): Promise<void> {
    return (this.starting ??= track(this.launch()));
  }

  restart(): Promise<void> {
    return (this.starting = track(this.stop().then(() => this.launch())));
  }

  async stop(): Promise<void> {
    await this.starting;
    await this.client?.dispose().catch((error: unknown) => {
      this.log.warn('The server did not stop cleanly', error);
    });
  }

  /** Resolves once the server has heard of every change so far, and has nothing left to do. */
  async flush(): Promise<void> {
    if (this.state === State.Running || this.state === State.Starting) {
      await this.client?.flush().catch(() => undefined); // A server that ends meanwhile has nothing left to do either.
    }
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    return (await this.connected()).sendRequest<Result>(method, params);
  }

  async reportSave(file: vscode.Uri): Promise<void> {
    await (await this.connected()).sendNotification('textDocument/didSave', { textDocument: { uri: file.toString() } });
  }

  /** Runs a command that only reads, and has the server show nothing. */
  query<Result>(command: string, argument: CommandArgument): Promise<Result> {
    return this.request(ExecuteCommandRequest.method, { command, arguments: [{ ...argument, quiet: true }] });
  }

  async execute<Result>(command: string, argument: CommandArgument): Promise<Result> {
    try {
      return await this.request<Result>(ExecuteCommandRequest.method, { command, arguments: [argument] });
    } finally {
      this.changed.fire();
    }
  }

  private async connected(): Promise<Client> {
    await this.start();
    if (!this.client || this.state === State.Stopped || this.state === State.StartFailed) {
      throw new Error('the server is not running');
    }
    return this.client;
  }

  private async launch(): Promise<void> {
    const name = process.platform === 'win32' ? 'synthls.exe' : 'synthls';
    const bundled = vscode.Uri.joinPath(this.extensionUri, 'bin', name);
    const configured = vscode.workspace.getConfiguration('synthls').get<string>('server.path', '');
    this.client = new Client(configured || bundled.fsPath, this.log);
    this.client.onNotification('synthls/readiness', (readiness: Readiness) => {
      this.readinessByRoot.set(vscode.Uri.parse(readiness.root).fsPath, readiness);
      this.changed.fire();
    });
    this.client.onNotification('synthls/contractChanged', ({ uris }: { uris: string[] }) => {
      this.contractChanged.fire(uris.map((uri) => vscode.Uri.parse(uri).toString()));
    });
    this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) {
        this.started.fire();
      } else {
        this.readinessByRoot.clear();
      }
      this.changed.fire();
    });
    await this.client.start().catch((error: unknown) => {
      this.log.error('The server did not start', error);
    });
    this.changed.fire();
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
