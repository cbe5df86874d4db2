// Proposals and obligations, as rows of a view or a quick pick.
import * as vscode from 'vscode';
import { nameOf, projectsOf } from './projects';
import type { CommandArgument, Obligation, Proposal } from './protocol';
import { type Server, messageOf } from './server';

/** A row, with what a command needs to act on it. Its contextValue is its state. */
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

function when(timestamp: string): string {
  const time = new Date(timestamp);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(vscode.env.language, isToday ? { timeStyle: 'medium' } : { dateStyle: 'short', timeStyle: 'short' });
}

export async function proposalRows(server: Server, uri: string): Promise<Row[]> {
  const { proposals } = await server.query<{ proposals: Proposal[] }>('synthls.proposal.list', { uri });
  return proposals.map(({ id, status, spec_id, selected, summary, created_at }) => {
    const row = new Row(selected || spec_id, { uri, proposal_id: id });
    row.description = [inWords(status), when(created_at), id, spec_id].join(' · ');
    row.tooltip = `${row.description}\n${summary}`;
    row.contextValue = status;
    row.iconPath = new vscode.ThemeIcon(proposalIcons[status]);
    row.command = { title: 'Open Diff', command: 'synthls.proposal.diff', arguments: [row.argument] };
    return row;
  });
}

/** Returns the obligations that are pending or have failed. */
export async function obligationRows(server: Server, uri: string): Promise<Row[]> {
  const { obligations } = await server
    .query<{ obligations: Obligation[] }>('synthls.contract.obligations', { uri })
    .catch((error: unknown) => {
      if (messageOf(error).includes('no active change contract')) {
        return { obligations: [] }; // The view says so, and offers to start one.
      }
      throw error;
    });
  return obligations
    .filter(({ status, replaced_by }) => (status === 'pending' || status === 'failed') && !replaced_by)
    .map(({ id, kind, status, target, explanation }) => {
      const row = new Row(target === '.' ? 'The whole workspace' : target, { uri, id });
      row.description = status === 'failed' ? `${inWords(kind)} failed` : inWords(kind);
      row.tooltip = `${id}\n${explanation}`;
      row.contextValue = `${status} ${kind}`;
      row.iconPath = new vscode.ThemeIcon(status === 'failed' ? 'error' : obligationIcons[kind]);
      if (kind !== 'validation' || status === 'failed') {
        row.command = { title: 'Open', command: 'synthls.contract.diff', arguments: [row.argument] };
      }
      return row;
    });
}

export type RowSource = typeof proposalRows;

/** Returns the rows of every workspace. Where there are several projects, each row begins by naming its own. */
export async function allRows(server: Server, source: RowSource): Promise<Row[]> {
  const projects = projectsOf(server);
  const lists = server.workspaces.map(async (workspace) => {
    const rows = await source(server, workspace.root);
    for (const row of projects.length > 1 || !projects.includes(workspace) ? rows : []) {
      row.description = `${nameOf(workspace, server.workspaces)} · ${row.description}`;
    }
    return rows;
  });
  return (await Promise.all(lists)).flat();
}
