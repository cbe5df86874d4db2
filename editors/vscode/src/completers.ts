// Finds or asks for what a command needs. A lens or a row brings its argument; the palette brings none.
import * as vscode from 'vscode';
import { shownSubject } from './diff';
import { activeProject, nameOf, projectsOf } from './projects';
import type { CommandArgument, Ref } from './protocol';
import { type RowSource, allRows, obligationRows, proposalRows } from './rows';
import type { Server } from './server';

/** Fills in what an argument lacks. Undefined means that the user backed out. */
export type Completer = (given: CommandArgument) => Promise<CommandArgument | undefined> | CommandArgument;

const reviewStates = /^pending (?!validation)/;

export class Completers {
  /** The file of the last command that took one. */
  private lastFile: string | undefined;

  constructor(private readonly server: Server) {}

  /** Takes the active file or, if a command's result is in front, the file that it came from. */
  readonly activeFile = (given: CommandArgument): CommandArgument => {
    const active = given.uri ?? vscode.window.activeTextEditor?.document.uri.toString();
    const uri = active === undefined || this.server.isResult(active) ? this.lastFile : active;
    if (!uri) {
      throw new Error('Open the file first.');
    }
    return { ...given, uri: (this.lastFile = uri) };
  };

  /** Takes the active file's project, or the only one, or asks. */
  readonly workspace: Completer = async (given) => {
    await this.server.start();
    const projects = projectsOf(this.server);
    const known = given.uri ?? activeProject(this.server)?.root;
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
      return known?.uri && !known.id ? known : this.pick('proposal', proposalRows, states);
    };
  }

  readonly change: Completer = (given) => (given.id ? given : this.pick('change', obligationRows, reviewStates));

  readonly reviewable: Completer = (given) => {
    const known = given.uri ? given : shownSubject();
    return known?.id || known?.all ? known : this.pick('change to review', obligationRows, reviewStates);
  };

  readonly waivable: Completer = async (given) => {
    const known = given.uri ? given : shownSubject();
    const argument = known?.id ? known : await this.pick('obligation', obligationRows, /./);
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
    const argument = this.activeFile(given);
    if (argument.refs) {
      return argument;
    }
    const { refs } = await this.server.query<{ refs: Ref[] }>('synthls.refs', { uri: argument.uri });
    if (refs.length === 0) {
      throw new Error('No branch has a commit that this one lacks, so there is nothing to compare.');
    }
    const items = refs.map(({ name, subject }) => ({ label: name, description: subject }));
    const picked = await vscode.window.showQuickPick(items, { canPickMany: true, matchOnDescription: true, placeHolder: 'Which branches?' });
    if (!picked?.length) {
      return undefined;
    }
    const own = { label: 'This workspace', description: 'as it stands' };
    const tests = await vscode.window.showQuickPick([own, ...picked], { placeHolder: 'Whose tests judge them all?' });
    return tests && { ...argument, refs: picked.map(({ label }) => label), tests_from: tests === own ? undefined : tests.label };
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
