import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Blockers } from './blockers';
import { registerCommands } from './commands';
import { trackSourceLines } from './facts';
import { configName, isGuarded, isServed, servedByName } from './files';
import { Guard } from './guard';
import { registerPicture } from './picture';
import { registerProjects } from './projects';
import { Server } from './server';
import { registerStatus } from './status';
import { Testing } from './testing';
import { registerViews } from './views';
import { idle, track } from './work';

let running: Server | undefined;

/** Starts the server as soon as the window holds something for it. */
function startWhenNeeded(server: Server): vscode.Disposable[] {
  const consider = (document: vscode.TextDocument) => {
    if (!server.wanted && (isServed(document) || isGuarded(document))) {
      void server.start();
    }
  };
  const search = async () => {
    const isSetUp = vscode.workspace.workspaceFolders?.some(({ uri }) => existsSync(join(uri.fsPath, configName)));
    const holds = async (glob: string) => (await vscode.workspace.findFiles(glob, '**/node_modules/**', 1)).length > 0;
    if (server.wanted || isSetUp || (await holds(servedByName)) || (await holds(`**/${configName}`))) {
      await server.start();
    }
  };
  vscode.workspace.textDocuments.forEach(consider);
  void track(search());

  const restart = () => server.wanted && server.restart();
  const watchers = [servedByName, `**/${configName}`].map((glob) => vscode.workspace.createFileSystemWatcher(glob, false, true, true));
  return [
    ...watchers.flatMap((watcher) => [watcher, watcher.onDidCreate(() => server.start())]),
    vscode.workspace.onDidChangeWorkspaceFolders(() => track(search())),
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      consider(document);
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('synthls.server.path') && restart()),
  ];
}

/** What the extension offers to other code. */
export interface Api {
  /** Resolves once neither the extension nor the server has anything left to do. */
  idle(): Promise<void>;
}

export function activate({ subscriptions, extensionUri, workspaceState }: vscode.ExtensionContext): Api {
  const server = (running = new Server(extensionUri));
  const blockers = new Blockers(server);
  subscriptions.push(
    blockers.register(),
    ...new Guard(server, workspaceState).register(),
    ...registerCommands(server, blockers),
    registerProjects(server, workspaceState),
    registerStatus(server, blockers),
    registerViews(server, blockers),
    new Testing(server).register(),
    trackSourceLines(),
    registerPicture(server, extensionUri),
    vscode.commands.registerCommand('synthls.restart', () => server.restart()),
    server.onDidChange(() => vscode.commands.executeCommand('setContext', 'synthls.started', server.wanted)),
    ...startWhenNeeded(server),
  );
  const flush = async () => {
    await vscode.commands.executeCommand('noop'); // The window answers after all that it has to tell.
    await server.flush();
  };
  return { idle: () => idle(flush) };
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
