// The status bar item.
import * as vscode from 'vscode';
import { State } from 'vscode-languageclient/node';
import type { Server } from './server';

interface Look {
  text: string;
  tooltip: string;
  command?: string;
  alarm?: 'warning' | 'error';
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

  const readiness = [vscode.window.activeTextEditor?.document.uri, ...server.roots]
    .map((uri) => uri && server.readinessOf(uri))
    .find((found) => found !== undefined);
  if (!readiness) {
    return { text: 'synthls', tooltip: 'No workspace has a change contract yet.' };
  }
  const count = (n: number, what: string) => (n > 0 ? `, ${n} ${what}` : '');
  const owed = count(readiness.pending_obligations, 'pending') + count(readiness.failed_validations, 'failed');
  const tooltip = readiness.message;
  switch (readiness.saves) {
    case 'refused':
      return {
        text: `$(lock) synthls: blocked${owed}`,
        tooltip: `${tooltip}\nClick to reconcile.`,
        command: 'synthls.contract.reconcile',
        alarm: 'error',
      };
    case 'unguarded':
      return { text: `$(warning) synthls: unguarded${owed}`, tooltip, command: 'synthls.contract.status' };
    case 'guarded': {
      const icon = readiness.failed_validations > 0 ? 'error' : 'check';
      return { text: `$(${icon}) synthls: ready${owed}`, tooltip, command: 'synthls.obligations.focus' };
    }
  }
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
  };
  return vscode.Disposable.from(item, server.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update));
}
