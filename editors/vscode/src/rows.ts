// Proposals and obligations, as rows of a view or a quick pick.
import * as vscode from 'vscode';
import type { Blockers } from './blockers';
import { nameOf, projectsOf } from './projects';
import type { Blocker, CommandArgument, Proposal, Readiness } from './protocol';
import type { Server } from './server';

/** A row, with what a command needs to act on it. Its contextValue names its state or its buttons. */
export class Row extends vscode.TreeItem {
  declare label: string;
  declare description: string;
  declare contextValue: string;

  constructor(label: string, readonly argument: CommandArgument) {
    super(label);
  }
}

/** Returns the rows of one workspace. */
export type RowSource = (workspace: Readiness) => Promise<Row[]> | Row[];

const proposalIcons: Record<Proposal['status'], string> = {
  ready_for_human: 'git-pull-request',
  accepted: 'check',
  applied: 'git-merge',
  rejected: 'git-pull-request-closed',
  superseded: 'history',
  held: 'debug-pause',
  conflicted: 'warning',
};

const blockerLooks: Record<Blocker['kind'], { words: string; icon: string }> = {
  review: { words: 'review', icon: 'eye' },
  validation: { words: 'validation', icon: 'beaker' },
  unreserved_write: { words: 'unreserved write', icon: 'question' },
  staged: { words: 'review of the staged text', icon: 'git-commit' },
  ticket: { words: 'pending ticket', icon: 'lock' },
  contract: { words: 'change contract', icon: 'warning' },
};

const inWords = (name: string) => name.replaceAll('_', ' ');

function when(timestamp: string): string {
  const time = new Date(timestamp);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(vscode.env.language, isToday ? { timeStyle: 'medium' } : { dateStyle: 'short', timeStyle: 'short' });
}

export const proposalRows = (server: Server): RowSource => async ({ root: uri }) => {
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
};

function blockerRow(uri: string, { kind, id, target, explanation, failed, staged, remedy, view }: Blocker): Row {
  const { words, icon } = blockerLooks[kind];
  const isObligation = !staged && ['review', 'validation', 'unreserved_write'].includes(kind);
  const row = new Row(['.', ''].includes(target) ? 'The whole workspace' : target, isObligation ? { uri, id } : { ...remedy.arguments, uri });
  row.description = words + (staged && kind === 'validation' ? ' of the staged files' : '') + (failed ? ' failed' : '');
  row.tooltip = explanation;
  row.contextValue = [remedy.arguments?.new_ledger ? 'synthls.newLedger' : remedy.command, ...(isObligation ? ['synthls.contract.waive'] : [])].join(' ');
  row.iconPath = new vscode.ThemeIcon(failed ? 'error' : icon);
  row.command = view && { title: view.title, command: view.command, arguments: [{ ...view.arguments, uri }] };
  return row;
}

/** Lists all that would stop a commit. Each row has a button that settles it. */
export const blockerRows = (blockers: Blockers): RowSource => (workspace) => {
  const { blockers: found = [], failure } = blockers.of(workspace) ?? {};
  if (failure !== undefined) {
    throw new Error(failure);
  }
  return found.map((blocker) => blockerRow(workspace.root, blocker));
};

/** Returns the rows of every workspace. Where there are several projects, each row begins by naming its own. */
export async function allRows(server: Server, source: RowSource): Promise<Row[]> {
  const projects = projectsOf(server);
  const lists = server.workspaces.map(async (workspace) => {
    const rows = await source(workspace);
    for (const row of projects.length > 1 || !projects.includes(workspace) ? rows : []) {
      row.description = `${nameOf(workspace, server.workspaces)} · ${row.description}`;
    }
    return rows;
  });
  return (await Promise.all(lists)).flat();
}
