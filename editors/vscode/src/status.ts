// The status bar item, which speaks for every project of the window.
import * as vscode from 'vscode';
import { State } from 'vscode-languageclient/node';
import type { Blockers } from './blockers';
import { nameOf, projectsOf } from './projects';
import type { Readiness } from './protocol';
import type { Server } from './server';

interface Look {
  text: string;
  tooltip: string;
  command?: string;
  alarm?: 'warning' | 'error';
}

/** Counts what would stop a commit, and says where the contract covers less than every file and commit for good. */
function details(projects: Readiness[], blockers: Blockers): string {
  const owed = projects.flatMap((project) => blockers.of(project)?.blockers ?? []).filter(({ kind }) => kind !== 'ticket');
  const failed = owed.filter((blocker) => blocker.failed).length;
  const counts = Object.entries({ pending: owed.length - failed, failed });
  const limits = Object.entries<(project: Readiness) => boolean>({
    'no contract yet': ({ active }) => !active,
    'own files only': ({ guards }) => guards === 'served',
    'in memory': ({ kept }) => !kept,
    'commits not gated': ({ gated }) => gated === 'no',
    'what is owed is unknown': (project) => blockers.of(project)?.failure !== undefined,
  });
  const notes = limits.filter(([, applies]) => projects.some(applies)).map(([note]) => note);
  return counts.map(([what, n]) => (n > 0 ? `, ${n} ${what}` : '')).join('') + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
}

function explanation({ message, guards, kept, gated }: Readiness): string {
  return [
    message,
    guards === 'all' ? 'Every file of the workspace is guarded.' : 'Only contracts, source texts and specs are guarded: run "Synthls: Set Up This Workspace".',
    kept ? 'What is owed is kept when the editor closes.' : 'What is owed ends with the server.',
    ...(gated === 'no' ? ['No hook stops a commit while something is owed: run "Synthls: Set Up This Workspace".'] : []),
  ].join('\n');
}

/** A tick says that nothing would stop a commit, so it waits until that is known of every project. */
function iconOf(projects: Readiness[], blockers: Blockers): string {
  const answers = projects.map((project) => blockers.of(project));
  if (answers.some((answer) => answer?.failure !== undefined || answer?.blockers.some(({ failed }) => failed))) {
    return 'error';
  }
  return answers.every((answer) => answer?.blockers.length === 0) && projects.every(({ active }) => active) ? 'check' : 'circle-large-outline';
}

function look(server: Server, blockers: Blockers): Look {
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
  const owed = details(projects, blockers);
  const heading = (project: Readiness) => (projects.length > 1 ? `${nameOf(project, projects)}${details([project], blockers)}\n` : '');
  const tooltip = projects.map((project) => heading(project) + explanation(project)).join('\n\n');
  if (projects.some(({ saves }) => saves === 'refused')) {
    return { text: `$(lock) synthls: blocked${owed}`, tooltip: `${tooltip}\nClick to reconcile.`, command: 'synthls.contract.reconcile', alarm: 'error' };
  }
  if (projects.some(({ saves }) => saves === 'unguarded')) {
    return { text: `$(warning) synthls: unguarded${owed}`, tooltip, command: 'synthls.contract.status' };
  }
  return { text: `$(${iconOf(projects, blockers)}) synthls: ready${owed}`, tooltip, command: 'synthls.obligations.focus' };
}

export function registerStatus(server: Server, blockers: Blockers): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('readiness', vscode.StatusBarAlignment.Left);
  item.name = 'synthls';
  const update = () => {
    if (!server.wanted) {
      return;
    }
    const { text, tooltip, command, alarm } = look(server, blockers);
    Object.assign(item, { text, tooltip, command });
    item.backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
    item.show();
    const projects = projectsOf(server);
    void vscode.commands.executeCommand('setContext', 'synthls.canInit', projects.some(({ can_init, gated }) => can_init || gated === 'no'));
    void vscode.commands.executeCommand('setContext', 'synthls.hasContract', projects.length > 0 && projects.every(({ active }) => active));
  };
  return vscode.Disposable.from(item, server.onDidChange(update), blockers.onDidChange(update));
}
