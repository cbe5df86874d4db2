// The server's commands, as commands of the editor.
import * as vscode from 'vscode';
import { LSPErrorCodes, ResponseError } from 'vscode-languageclient/node';
import type { Blockers } from './blockers';
import { Comparisons, isEvaluation } from './compare';
import { type Completer, Completers } from './completers';
import { Diffs, shownSubject } from './diff';
import { notify, reconcileButton } from './notify';
import { projectsOf } from './projects';
import type { Blocker, CommandArgument, Readiness } from './protocol';
import { Row } from './rows';
import { type Server, messageOf } from './server';
import { track } from './work';

type Runner = (argument: CommandArgument) => Promise<unknown>;
type Planner = (project: Readiness) => Promise<CommandArgument[]> | CommandArgument[];

/** The same command again within this time is the second half of a double click. */
const doubleClickMs = 600;

function report(error: unknown): void {
  if (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled) {
    return;
  }
  const message = messageOf(error);
  notify('error', message, message.includes('requires reconciliation') ? reconcileButton : {});
}

/** Turns whatever VS Code hands a command into an argument. Above a diff, that is a URI which names no file. */
function argumentFrom(given: unknown): CommandArgument {
  if (given instanceof Row) {
    return given.argument;
  }
  if (given instanceof vscode.Uri) {
    return ['file', 'untitled'].includes(given.scheme) ? { uri: given.toString() } : {};
  }
  return given ?? {};
}

/** Completes an argument and runs a command with it, unless the user backs out. A failure is told, not thrown. */
async function attempt(completer: Completer, run: Runner, given: CommandArgument, onFailure?: () => void): Promise<unknown> {
  try {
    const argument = await completer(given);
    return argument && (await run(argument));
  } catch (error) {
    onFailure?.();
    report(error);
    return undefined;
  }
}

/** Returns what the server said of a review whose file has changed again. */
function outdatedReview(error: unknown): { current_id?: string } | undefined {
  const data = error instanceof ResponseError ? (error.data as { outdated?: boolean; current_id?: string } | undefined) : undefined;
  return data?.outdated ? data : undefined;
}

/** Settles a review, and closes its diff if that is in front. If the file has changed again, the new diff opens. */
async function review(server: Server, diffs: Diffs, argument: CommandArgument): Promise<void> {
  const tab = argument.id && shownSubject()?.id === argument.id && vscode.window.tabGroups.activeTabGroup.activeTab;
  let current: string | undefined;
  try {
    await server.execute('synthls.contract.review', argument);
  } catch (error) {
    current = outdatedReview(error)?.current_id;
    if (!current) {
      throw error;
    }
  }
  if (tab) {
    await vscode.window.tabGroups.close(tab);
  }
  if (current) {
    await diffs.showObligation({ uri: argument.uri, id: current });
    notify('warning', 'The file has changed again, so nothing was marked as reviewed. This is the change as it is now.');
  }
}

export function registerCommands(server: Server, blockers: Blockers): vscode.Disposable[] {
  const complete = new Completers(server, blockers);
  const diffs = new Diffs(server);
  const comparisons = new Comparisons(server, report);
  let last = { call: '', at: 0 };
  const register = (id: string, completer: Completer, run: Runner = (argument) => server.execute(id, argument)) =>
    vscode.commands.registerCommand(id, async (given: unknown) => {
      const previous = last;
      last = { call: JSON.stringify([id, argumentFrom(given)]), at: Date.now() };
      if (given && last.call === previous.call && last.at - previous.at < doubleClickMs) {
        return undefined;
      }
      const current = last;
      return attempt(completer, run, argumentFrom(given), () => (current.at = 0)); // A failed command may be tried again at once.
    });
  /** Registers a command for the whole window. Whichever row is selected, it takes the steps that each project calls for. */
  const registerForAll = (id: string, command: string, usual: CommandArgument, stepsIn: Planner) =>
    vscode.commands.registerCommand(id, async (given: unknown) => {
      await server.start();
      const named = given instanceof Row ? {} : argumentFrom(given); // A lens names its project.
      const steps = new Map<string, CommandArgument>();
      for (const project of named.uri ? [] : projectsOf(server)) {
        for (const step of await stepsIn(project)) {
          steps.set(JSON.stringify([project.root, step]), { ...step, uri: project.root });
        }
      }
      for (const step of steps.size > 0 ? steps.values() : [{ ...usual, ...named }]) {
        await attempt(complete.workspace, (argument) => server.execute(command, argument), step);
      }
    });
  /** Plans a step for each blocker that a command settles. */
  const toSettle = (command: string, stepsFor: (blocker: Blocker) => CommandArgument[]): Planner => async (project) => {
    await blockers.update();
    return blockers.of(project)?.blockers.filter(({ remedy }) => remedy.command === command).flatMap(stepsFor) ?? [];
  };
  const [reconcile, rerun, markReviewed] = ['synthls.contract.reconcile', 'synthls.contract.rerun', 'synthls.contract.review'];
  /** Any other command of the server needs only the active file, or comes whole from a lens or a code action. It may be repeated at once. */
  const others: vscode.Disposable[] = [];
  const registerOthers = async () => {
    const known = await vscode.commands.getCommands();
    for (const id of server.commands.filter((command) => !known.includes(command))) {
      const run: Runner = (argument) => server.execute(id, argument);
      others.push(vscode.commands.registerCommand(id, (given: unknown) => attempt(complete.activeFile, run, argumentFrom(given))));
    }
  };

  return [
    server.onDidStart(() => track(registerOthers())),
    new vscode.Disposable(() => void vscode.Disposable.from(...others).dispose()),
    ...diffs.register(),
    register('synthls.inspect', complete.activeFile),
    register('synthls.run', complete.activeFile, async (argument) =>
      (await isEvaluation(server, argument.uri)) ? vscode.commands.executeCommand('synthls.compare', argument) : server.execute('synthls.run', argument),
    ),
    register('synthls.compare', complete.branches, (argument) => comparisons.compare(argument)),
    vscode.commands.registerCommand('synthls.pick', () => comparisons.pick().catch(report)),
    register('synthls.reviewBundle', complete.activeFile),
    register('synthls.contractBundle', complete.activeFile),

    register('synthls.proposal.diff', complete.proposal(/./), (argument) => diffs.showProposal(argument)),
    register('synthls.proposal.accept', complete.proposal(/^ready_for_human$/)),
    register('synthls.proposal.reject', complete.proposal(/^(ready_for_human|accepted|held)$/)),
    register('synthls.proposal.apply', complete.proposal(/^accepted$/)),

    register('synthls.init', complete.setup),
    register('synthls.contract.status', complete.workspace),
    register('synthls.contract.gate', complete.workspace),
    register('synthls.contract.obligations', complete.workspace),
    register('synthls.contract.preflight', complete.workspace),
    register('synthls.contract.diff', complete.change, (argument) => diffs.showObligation(argument)),
    register('synthls.contract.review', complete.reviewable, (argument) => review(server, diffs, argument)),
    register('synthls.contract.waive', complete.waivable),
    register('synthls.rerunOne', complete.workspace, (argument) => server.execute(rerun, argument)),
    register('synthls.newLedger', complete.workspace, ({ uri }) => server.execute(reconcile, { uri, new_ledger: true })),
    registerForAll(reconcile, reconcile, {}, ({ ready }) => (ready ? [] : [{}])),
    registerForAll(rerun, rerun, {}, toSettle(rerun, ({ failed, staged }) => (failed ? [] : [{ staged }]))),
    registerForAll('synthls.rerunAgain', rerun, { again: true }, toSettle(rerun, ({ failed, staged }) => (failed ? [{ again: true, staged }] : []))),
    registerForAll('synthls.reviewAll', markReviewed, { all: true }, toSettle(markReviewed, ({ kind, id }) => [kind === 'staged' ? { id } : { all: true }])),
  ];
}
