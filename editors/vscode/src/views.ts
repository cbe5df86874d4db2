// The Proposals and Obligations views, and the buttons above a diff, which follow its row.
import * as vscode from 'vscode';
import { State } from 'vscode-languageclient/node';
import type { Blockers } from './blockers';
import { shownSubject } from './diff';
import { type Row, type RowSource, allRows, blockerRows, proposalRows } from './rows';
import { type Server, messageOf } from './server';
import { track } from './work';

/** Nothing announces a proposal that the command line made or decided, so those on show are asked for again. */
const pollMs = 2000;

/** A view that is redrawn only when its rows change, since that takes a row from under the pointer. */
class View implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly tree: vscode.TreeView<Row>;
  private rows: Row[] = [];
  private fetches = 0;
  /** Ends the wait for VS Code to take the newest rows. */
  private taken: (() => void) | undefined;

  constructor(private readonly server: Server, id: string, private readonly source: RowSource) {
    this.tree = vscode.window.createTreeView(id, { treeDataProvider: this });
    this.tree.onDidChangeVisibility(() => this.taken?.());
  }

  getTreeItem = (row: Row) => row;

  getChildren(): Row[] {
    this.taken?.();
    return this.rows;
  }

  async refresh(): Promise<Row[]> {
    const fetch = ++this.fetches;
    const silence = this.server.state === State.Running ? 'has not reported on a workspace' : 'is not running';
    let message = this.server.workspaces.length > 0 ? undefined : `The server ${silence}.`;
    const rows = await allRows(this.server, this.source).catch((error: unknown) => {
      message = messageOf(error); // An empty list would read as "nothing to do".
      return [];
    });
    if (fetch === this.fetches && (message !== this.tree.message || JSON.stringify(rows) !== JSON.stringify(this.rows))) {
      [this.rows, this.tree.message] = [rows, message];
      this.taken?.();
      if (this.tree.visible) {
        void track(new Promise<void>((resolve) => (this.taken = resolve)));
      }
      this.changed.fire();
    }
    return this.rows;
  }
}

export function registerViews(server: Server, blockers: Blockers): vscode.Disposable {
  const proposals = new View(server, 'synthls.proposals', proposalRows(server));
  const obligations = new View(server, 'synthls.obligations', blockerRows(blockers));

  const refreshProposals = async () => {
    const rows = proposals.tree.visible || shownSubject()?.proposal_id ? await proposals.refresh() : [];
    const shown = shownSubject();
    const review = shown?.id && (shown.id.startsWith('staged-') ? 'staged' : 'review');
    const state = review ?? rows.find(({ argument }) => argument.proposal_id === shown?.proposal_id)?.contextValue;
    await vscode.commands.executeCommand('setContext', 'synthls.shownDiff', state);
  };
  const poll = setTimeout(() => {
    const isWatched = vscode.window.state.focused && (proposals.tree.visible || shownSubject());
    void (isWatched ? refreshProposals() : Promise.resolve()).finally(() => poll.refresh());
  }, pollMs);

  return vscode.Disposable.from(
    proposals.tree,
    obligations.tree,
    new vscode.Disposable(() => {
      clearTimeout(poll);
    }),
    blockers.onDidChange(() => obligations.refresh()),
    proposals.tree.onDidChangeVisibility(refreshProposals),
    server.onDidChange(refreshProposals),
    vscode.window.onDidChangeWindowState(refreshProposals),
    vscode.window.tabGroups.onDidChangeTabs(refreshProposals),
    vscode.window.tabGroups.onDidChangeTabGroups(refreshProposals),
    vscode.commands.registerCommand('synthls.refresh', () => Promise.all([refreshProposals(), blockers.update({ all: true })])),
  );
}
