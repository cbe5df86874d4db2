// Finds or asks for what a command needs. A lens or a row brings its argument; the palette brings none.
import * as vscode from 'vscode';
import type { Blockers } from './blockers';
import { askWhatToCompare } from './compare';
import { shownSubject } from './diff';
import { activeProject, nameOf, projectsOf } from './projects';
import type { CommandArgument } from './protocol';
import { type RowSource, allRows, blockerRows, proposalRows } from './rows';
import type { Server } from './server';

/** Fills in what an argument lacks. Undefined means that the user backed out. */
export type Completer = (given: CommandArgument) => Promise<CommandArgument | undefined> | CommandArgument;

const reviewable = /contract\.review/;

export class Completers {
  /** The file of the last command that took one. */
  private lastFile: string | undefined;

  private readonly owed: RowSource;

  constructor(private readonly server: Server, blockers: Blockers) {
    this.owed = blockerRows(blockers);
  }

  /** Takes the active file or, if a command's result is in front, the file that it came from. */
  readonly activeFile = (given: CommandArgument): CommandArgument => {
    const active = given.uri ?? vscode.window.activeTextEditor?.document.uri.toString();
    const uri = active === undefined || this.server.isResult(active) ? this.lastFile : active;
    if (!uri) {
      throw new Error('Open the file first.');
    }
    return { ...given, uri: (this.lastFile = uri) };
  };

  /** Takes the active file, which stands for its project, or else the only project, or asks. */
  readonly workspace: Completer = async (given) => {
    await this.server.start();
    const projects = projectsOf(this.server);
    const active = vscode.window.activeTextEditor?.document.uri;
    const inFolder = active && vscode.workspace.getWorkspaceFolder(active) && active.toString();
    const known = given.uri ?? inFolder ?? activeProject(this.server)?.root;
    if (known !== undefined || projects.length < 2) {
      const uri = known ?? projects[0]?.root ?? vscode.workspace.workspaceFolders?.[0]?.uri.toString();
      return uri ? { ...given, uri } : this.activeFile(given);
    }
    const items = projects.map((project) => ({ label: nameOf(project, projects), root: project.root }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: 'Which project?' });
    return picked && { ...given, uri: picked.root };
  };

  proposal(states: RegExp): Completer {
    return (given) => {
      const known = given.uri ? given : shownSubject();
      return known?.uri && !known.id ? known : this.pick('proposal', proposalRows(this.server), states);
    };
  }

  readonly change: Completer = (given) => (given.id ? given : this.pick('change', this.owed, reviewable));

  readonly reviewable: Completer = (given) => {
    const known = given.uri ? given : shownSubject();
    return known?.id || known?.all ? known : this.pick('change to review', this.owed, reviewable);
  };

  readonly waivable: Completer = async (given) => {
    const known = given.uri ? given : shownSubject();
    const argument = known?.id ? known : await this.pick('obligation', this.owed, /contract\.waive/);
    if (!argument || argument.reason) {
      return argument;
    }
    const reason = await vscode.window.showInputBox({
      prompt: 'Why is this obligation waived? The ledger keeps the reason.',
      validateInput: (text) => (text.trim() ? undefined : 'A waiver needs a reason.'),
    });
    return reason ? { ...argument, reason } : undefined;
  };

  readonly setup: Completer = async (given) => {
    const argument = await this.workspace(given);
    if (!argument) {
      return undefined;
    }
    const choices = [
      { label: 'Set up, with a pre-commit hook', detail: 'git then refuses a commit while a review or a validation is owed.', hook: true },
      { label: 'Set up, without a hook', hook: false },
    ];
    const choice = await vscode.window.showQuickPick(choices, { placeHolder: 'Write .synthls.toml, and guard every file of this workspace?' });
    return choice && { ...argument, hook: choice.hook };
  };

  readonly branches: Completer = async (given) => {
    const argument = await this.workspace(given);
    return !argument || argument.refs ? argument : askWhatToCompare(this.server, argument);
  };

  private async pick(what: string, source: RowSource, states: RegExp): Promise<CommandArgument | undefined> {
    await this.server.start();
    const rows = (await allRows(this.server, source)).filter((row) => states.test(row.contextValue));
    if (rows.length === 0) {
      throw new Error(`There is no ${what} that this applies to.`);
    }
    const items = rows.map(({ label, description, argument }) => ({ label, description, argument }));
    return (await vscode.window.showQuickPick(items, { placeHolder: `Which ${what}?` }))?.argument;
  }
}
