// The projects of a window. The server knows the window's folders, but one within them only once it is asked about it.
import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import * as vscode from 'vscode';
import { configName, rootOf } from './files';
import type { Readiness } from './protocol';
import type { Server } from './server';
import { track } from './work';

/** Returns the workspaces that count. A folder that merely holds others is left out, as nothing can be owed in it. */
export function projectsOf(server: Server): Readiness[] {
  const { workspaces } = server;
  const active = activeProject(server);
  const projects = workspaces.filter((state) => state.active || state.guards === 'all' || state.saves !== 'guarded' || state === active);
  return projects.length > 0 ? projects : workspaces;
}

export function activeProject(server: Server): Readiness | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === 'file' ? server.readinessOf(uri) : undefined;
}

/** Names a project by its folder, with as many of the folders above as tell it from the others. */
export function nameOf({ root }: Readiness, among: Readiness[]): string {
  const partsOf = (uri: string) => vscode.Uri.parse(uri).path.split(posix.sep);
  const parts = partsOf(root);
  const isUnique = (length: number) => among.every((other) => other.root === root || partsOf(other.root).slice(-length).join() !== parts.slice(-length).join());
  const length = parts.findIndex((_, i) => isUnique(i + 1)) + 1;
  return parts.slice(-length).join('/');
}

/** Finds the set-up projects in the window's folders, but not the examples and fixtures within a project. */
async function nestedProjects(): Promise<vscode.Uri[]> {
  const configs = await vscode.workspace.findFiles(`**/${configName}`, '**/node_modules/**');
  const folders = configs.map(({ fsPath }) => dirname(fsPath));
  return folders.filter((folder) => existsSync(join(folder, '.git')) || rootOf(folder) === undefined).map((folder) => vscode.Uri.file(folder));
}

/** Has each server that starts report on the nested projects, and on those that had a contract in this window before. */
export function registerProjects(server: Server, memory: vscode.Memento): vscode.Disposable {
  const isHere = (root: vscode.Uri) => vscode.workspace.getWorkspaceFolder(root) !== undefined && existsSync(root.fsPath);
  const remembered = () => memory.get<string[]>('projects', []).map((root) => vscode.Uri.parse(root)).filter(isHere);

  const open = async () => {
    for (const root of [...remembered(), ...(await nestedProjects())]) {
      // The server tells the user of a project that it cannot open.
      await server.query('synthls.contract.status', { uri: root.toString() }).catch(() => undefined);
    }
  };
  const remember = async () => {
    const known = remembered().map(String);
    const fresh = server.workspaces.filter(({ active }) => active).map(({ root }) => vscode.Uri.parse(root)).filter(isHere).map(String);
    if (fresh.some((root) => !known.includes(root))) {
      await memory.update('projects', [...new Set([...known, ...fresh])]);
    }
  };
  return vscode.Disposable.from(
    server.onDidStart(() => track(open())),
    server.onDidChange(() => track(remember())),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.wanted && track(open())),
  );
}
