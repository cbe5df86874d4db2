// A contract's tests, in the Testing view and the gutter. The server runs them in memory, on the unsaved text.
import * as vscode from 'vscode';
import { isServed } from './files';
import type { PlacedMessage, TestsOfFile } from './protocol';
import { type Server, messageOf } from './server';
import { track } from './work';

const testFiles = '**/*.test.json';

const mayHoldTests = (document: vscode.TextDocument) =>
  document.uri.scheme === 'file' && (document.languageId === 'modality' ? /^\s*test\s/m.test(document.getText()) : document.uri.path.endsWith('.test.json'));

const rangeOf = ({ range: { start, end } }: Pick<PlacedMessage, 'range'>) => new vscode.Range(start.line, start.character, end.line, end.character);

function messagesIn(uri: vscode.Uri, placed: PlacedMessage[]): vscode.TestMessage[] {
  return placed.map((each) => Object.assign(new vscode.TestMessage(each.message), { location: new vscode.Location(uri, rangeOf(each)) }));
}

const itemsOf = (collection: vscode.TestItemCollection) => [...collection].map(([, item]) => item);

export class Testing {
  /** It is made with the first test, since it brings up the Testing view. */
  private controller: vscode.TestController | undefined;
  /** The files to list again, after the listing under way. */
  private readonly due = new Set<string>();
  private listings = Promise.resolve();

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(testFiles);
    const onDisk = (uri: vscode.Uri) => this.server.wanted && !uri.path.includes('/node_modules/') && this.listSoon(uri);
    const inEditor = (document: vscode.TextDocument) => (mayHoldTests(document) || this.controller?.items.get(document.uri.toString())) && onDisk(document.uri);
    return vscode.Disposable.from(
      watcher,
      watcher.onDidCreate(onDisk),
      watcher.onDidChange(onDisk),
      watcher.onDidDelete((uri) => this.controller?.items.delete(uri.toString())),
      this.server.onDidStart(() => track(this.discover())),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.server.wanted && track(this.discover())),
      vscode.workspace.onDidOpenTextDocument(inEditor),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && this.controller && isServed(document)) {
          this.controller.invalidateTestResults(); // Any file of a contract can change what comes of its tests.
        }
        return inEditor(document);
      }),
      new vscode.Disposable(() => this.controller?.dispose()),
    );
  }

  /** Lists the files of tests, and the open Modality files that have test blocks. */
  private async discover(): Promise<void> {
    const onDisk = await vscode.workspace.findFiles(testFiles, '**/node_modules/**');
    const found = [...onDisk, ...vscode.workspace.textDocuments.filter(mayHoldTests).map(({ uri }) => uri)].filter((uri) => vscode.workspace.getWorkspaceFolder(uri));
    const wanted = new Set(found.map(String));
    this.controller?.items.replace(itemsOf(this.controller.items).filter(({ id }) => wanted.has(id)));
    await Promise.all(found.map((uri) => this.listSoon(uri)));
  }

  private listSoon(uri: vscode.Uri): Promise<void> {
    if (!this.due.has(uri.toString())) {
      this.due.add(uri.toString());
      const list = async () => {
        this.due.delete(uri.toString());
        await this.list(uri).catch(() => undefined); // A run says why the server gives no answer.
      };
      this.listings = track(this.listings.then(list));
    }
    return this.listings;
  }

  /** Asks the server about a file, and brings its items in line with the answer. */
  private async list(uri: vscode.Uri): Promise<TestsOfFile> {
    const answer = await this.server.request<TestsOfFile>('synthls/tests', { uri: uri.toString() });
    if (answer.tests.length + answer.errors.length === 0) {
      this.controller?.items.delete(uri.toString());
      return answer;
    }
    const controller = (this.controller ??= this.createController());
    const file = controller.items.get(uri.toString()) ?? controller.createTestItem(uri.toString(), vscode.workspace.asRelativePath(uri, false), uri);
    const tests = new Map(answer.tests.map((test) => [test.id, test])); // Two with one id are an error of the file.
    file.children.replace([...tests].map(([id, test]) => Object.assign(file.children.get(id) ?? controller.createTestItem(id, id, uri), { range: rangeOf(test) })));
    controller.items.add(file);
    return answer;
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController('synthls', 'Modality contracts');
    controller.refreshHandler = () => this.discover();
    controller.createRunProfile('Run', vscode.TestRunProfileKind.Run, (request, token) => track(this.run(controller, request, token)), true);
    return controller;
  }

  private async run(controller: vscode.TestController, request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = controller.createTestRun(request);
    const chosen = request.include ?? itemsOf(controller.items);
    const among = (items: readonly vscode.TestItem[] | undefined, item: vscode.TestItem) => items?.some((each) => each === item || each === item.parent);
    const isWanted = (item: vscode.TestItem) => among(chosen, item) && !among(request.exclude, item);
    for (const file of new Set(chosen.map((item) => item.parent ?? item))) {
      if (!token.isCancellationRequested && !among(request.exclude, file)) {
        await this.runFile(run, file, isWanted).catch((error: unknown) => {
          run.errored(file, new vscode.TestMessage(messageOf(error)));
        });
      }
    }
    run.end();
  }

  private async runFile(run: vscode.TestRun, file: vscode.TestItem, isWanted: (item: vscode.TestItem) => boolean | undefined): Promise<void> {
    const uri = vscode.Uri.parse(file.id);
    const { tests, errors } = await this.list(uri);
    if (errors.length > 0) {
      run.errored(file, messagesIn(uri, errors));
    }
    for (const { id, outcome, problems } of tests) {
      const item = file.children.get(id);
      if (!item || !isWanted(item)) {
        continue;
      }
      const lines = [`${id}: ${outcome}`, ...problems.map(({ message }) => `  ${message}`)];
      run.appendOutput(lines.map((line) => `${line.replace(/\p{Cc}/gu, ' ')}\r\n`).join('')); // The output is a terminal.
      if (outcome === 'passed') {
        run.passed(item);
      } else {
        run[outcome === 'failed' ? 'failed' : 'errored'](item, messagesIn(uri, problems));
      }
    }
  }
}
