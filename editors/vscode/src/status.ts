// The status bar item, which speaks for every project of the window.
import * as vscode from 'vscode';
import { State } from 'vscode-languageclient/node';
import { nameOf, projectsOf } from './projects';
import type { Readiness } from './protocol';
import type { Server } from './server';

interface Look {
  text: string;
  tooltip: string;
  command?: string;
  alarm?: 'warning' | 'error';
}

const total = (projects: Readiness[], count: (project: Readiness) => number) => projects.reduce((sum, project) => sum + count(project), 0);

/** Says what is owed, and where the contract covers less than every file for good. */
function details(projects: Readiness[]): string {
  const counts = Object.entries({
    pending: total(projects, ({ pending_obligations }) => pending_obligations),
    failed: total(projects, ({ failed_validations }) => failed_validations),
  });
  const limits = Object.entries<(project: Readiness) => boolean>({
    'no contract yet': ({ active }) => !active,
    'own files only': ({ guards }) => guards === 'served',
    'in memory': ({ kept }) => !kept,
  });
  const notes = limits.filter(([, applies]) => projects.some(applies)).map(([note]) => note);
  return counts.map(([what, n]) => (n > 0 ? `, ${n} ${what}` : '')).join('') + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
}

function explanation({ message, guards, kept }: Readiness): string {
  return [
    message,
    guards === 'all' ? 'Every file of the workspace is guarded.' : 'Only contracts, source texts and specs are guarded: run "Synthls: Set Up This Workspace".',
    kept ? 'What is owed is kept when the editor closes.' : 'What is owed ends with the server.',
  ].join('\n');
}

function look(server: Server): Look {
  if (server.state === State.Starting) {
    return { text: '$(loading~spin) synthls', tooltip: 'The server is starting.' };
  }
  if (server.state !== State.Running) {
    const tooltip = 'The server is not running, so saves take no ticket. Click to restart it.';
    return { text: '$(warning) synthls: unguarded', tooltip, command: 'synthls.restart', alarm: 'warning' };
  }
  if (!vscode.workspace.isTrusted) {
    const tooltip = 'Until you trust this workspace, synthls gives diagnostics and runs nothing.';
    return { text: '$(shield) synthls: restricted', tooltip, command: 'workbench.trust.manage' };
  }

  const projects = projectsOf(server);
  if (projects.length === 0) {
    return { text: 'synthls', tooltip: 'No workspace has a change contract yet.' };
  }
  const owed = details(projects);
  const heading = (project: Readiness) => (projects.length > 1 ? `${nameOf(project, projects)}${details([project])}\n` : '');
  const tooltip = projects.map((project) => heading(project) + explanation(project)).join('\n\n');
  if (projects.some(({ saves }) => saves === 'refused')) {
    return { text: `$(lock) synthls: blocked${owed}`, tooltip: `${tooltip}\nClick to reconcile.`, command: 'synthls.contract.reconcile', alarm: 'error' };
  }
  if (projects.some(({ saves }) => saves === 'unguarded')) {
    return { text: `$(warning) synthls: unguarded${owed}`, tooltip, command: 'synthls.contract.status' };
  }
  const isPending = projects.some(({ pending_obligations }) => pending_obligations > 0);
  const icon = projects.some(({ failed_validations }) => failed_validations > 0) ? 'error' : isPending ? 'circle-large-outline' : 'check';
  return { text: `$(${icon}) synthls: ready${owed}`, tooltip, command: 'synthls.obligations.focus' };
}

export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('readiness', vscode.StatusBarAlignment.Left);
  item.name = 'synthls';
  const update = () => {
    if (!server.wanted) {
      return;
    }
    const { text, tooltip, command, alarm } = look(server);
    Object.assign(item, { text, tooltip, command });
    item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
    item.show();
    const projects = projectsOf(server);
    void vscode.commands.executeCommand('setContext', 'synthls.canInit', projects.some(({ can_init }) => can_init));
    void vscode.commands.executeCommand('setContext', 'synthls.hasContract', projects.length > 0 && projects.every(({ active }) => active));
  };
  return vscode.Disposable.from(item, server.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update));
}
