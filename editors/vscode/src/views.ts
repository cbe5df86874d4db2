// The Proposals and Obligations views.
import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { State } from 'vscode-languageclient/node';
import type { CommandArgument, Obligation, Proposal } from './protocol';
import { type Server, messageOf } from './server';

/** A row of a view or a quick pick, with what a command needs to act on it. */
export class Row extends vscode.TreeItem {
  declare label: string;
  declare description: string;
  declare contextValue: string;

  constructor(label: string, readonly argument: CommandArgument) {
    super(label);
  }
}

const proposalIcons: Record<Proposal['status'], string> = {
  ready_for_human: 'git-pull-request',
  accepted: 'check',
  applied: 'git-merge',
  rejected: 'git-pull-request-closed',
  superseded: 'history',
  held: 'debug-pause',
  conflicted: 'warning',
};

const obligationIcons: Record<Obligation['kind'], string> = {
  review: 'eye',
  validation: 'beaker',
  unreserved_write: 'question',
};

const inWords = (name: string) => name.replaceAll('_', ' ');

export async function proposalRows(server: Server, root: vscode.Uri): Promise<Row[]> {
  const uri = root.toString();
  const { proposals } = await server.query<{ proposals: Proposal[] }>('synthls.proposal.list', { uri });
  return proposals.map(({ id, status, spec_id, selected, summary }) => {
    const row = new Row(selected || spec_id, { uri, proposal_id: id });
    row.description = `${inWords(status)} · ${spec_id}`;
    row.tooltip = `${id}\n${summary}`;
    row.contextValue = status;
    row.iconPath = new vscode.ThemeIcon(proposalIcons[status]);
    row.command = { title: 'Open Diff', command: 'synthls.proposal.diff', arguments: [row.argument] };
    return row;
  });
}

/** Returns the obligations that are pending or have failed. */
export async function obligationRows(server: Server, root: vscode.Uri): Promise<Row[]> {
  const uri = root.toString();
  const { obligations } = await server
    .query<{ obligations: Obligation[] }>('synthls.contract.obligations', { uri })
    .catch((error: unknown) => {
      if (messageOf(error).includes('no active change contract')) {
        return { obligations: [] };
      }
      throw error;
    });
  return obligations
    .filter(({ status }) => status === 'pending' || status === 'failed')
    .map(({ id, kind, status, target, explanation }) => {
      const row = new Row(target, { uri, id });
      row.description = status === 'failed' ? `${inWords(kind)} failed` : inWords(kind);
      row.tooltip = `${id}\n${explanation}`;
      row.contextValue = `${status} ${kind}`;
      row.iconPath = new vscode.ThemeIcon(status === 'failed' ? 'error' : obligationIcons[kind]);
      const file = vscode.Uri.joinPath(root, target);
      if (kind !== 'validation' && existsSync(file.fsPath)) {
        row.command = { title: 'Open', command: 'vscode.open', arguments: [file] };
      }
      return row;
    });
}

export type RowSource = typeof proposalRows;

export async function allRows(server: Server, source: RowSource): Promise<Row[]> {
  return (await Promise.all(server.roots.map((root) => source(server, root)))).flat();
}

export function registerViews(server: Server): vscode.Disposable {
  const stale = new vscode.EventEmitter<void>();
  const refresh = () => {
    stale.fire();
  };
  const view = (id: string, source: RowSource) => {
    const tree: vscode.TreeView<Row> = vscode.window.createTreeView<Row>(id, {
      treeDataProvider: {
        onDidChangeTreeData: stale.event,
        getTreeItem: (row) => row,
        async getChildren() {
          try {
            const rows = await allRows(server, source);
            const silence = server.state === State.Running ? 'has not reported on a workspace' : 'is not running';
            tree.message = server.roots.length > 0 ? undefined : `The server ${silence}.`;
            return rows;
          } catch (error) {
            tree.message = messageOf(error); // An empty list would read as "nothing to do".
            return [];
          }
        },
      },
    });
    return tree;
  };
  return vscode.Disposable.from(
    stale,
    view('synthls.proposals', proposalRows),
    view('synthls.obligations', obligationRows),
    server.onDidChange(refresh),
    vscode.window.onDidChangeWindowState(refresh), // The command line may have been at work meanwhile.
    vscode.commands.registerCommand('synthls.refresh', refresh),
  );
}
