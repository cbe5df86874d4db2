// The server's commands, as commands of the editor.
import * as vscode from 'vscode';
import { LSPErrorCodes, ResponseError } from 'vscode-languageclient/node';
import { type Completer, Completers } from './completers';
import { Diffs, shownSubject } from './diff';
import { notify, reconcileButton } from './notify';
import { projectsOf } from './projects';
import type { CommandArgument, Readiness } from './protocol';
import { Row } from './rows';
import { type Server, messageOf } from './server';

type Runner = (argument: CommandArgument) => Promise<unknown>;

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

/** Settles a review, and closes its diff if that is in front. */
async function review(server: Server, argument: CommandArgument): Promise<void> {
  const tab = argument.id && shownSubject()?.id === argument.id && vscode.window.tabGroups.activeTabGroup.activeTab;
  await server.execute('synthls.contract.review', argument);
  if (tab) {
    await vscode.window.tabGroups.close(tab);
  }
}

export function registerCommands(server: Server): vscode.Disposable[] {
  const complete = new Completers(server);
  const diffs = new Diffs(server);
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
  /** Registers a command for the whole window: it runs in each project that needs it, whichever row is selected. */
  const registerForAll = (id: string, command: string, more: CommandArgument, needs: (project: Readiness) => boolean) =>
    vscode.commands.registerCommand(id, async (given: unknown) => {
      await server.start();
      const named = given instanceof Row ? {} : argumentFrom(given); // A lens names its project.
      const inNeed = projectsOf(server).filter(needs).map(({ root }) => ({ uri: root }));
      for (const target of named.uri || inNeed.length === 0 ? [named] : inNeed) {
        await attempt(complete.workspace, (argument) => server.execute(command, { ...argument, ...more }), target);
      }
    });

  return [
    ...diffs.register(),
    register('synthls.inspect', complete.activeFile),
    register('synthls.run', complete.activeFile),
    register('synthls.compare', complete.branches),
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
    register('synthls.contract.review', complete.reviewable, (argument) => review(server, argument)),
    register('synthls.contract.waive', complete.waivable),
    register('synthls.rerunOne', complete.workspace, (argument) => server.execute('synthls.contract.rerun', argument)),
    registerForAll('synthls.contract.reconcile', 'synthls.contract.reconcile', {}, ({ ready }) => !ready),
    registerForAll('synthls.contract.rerun', 'synthls.contract.rerun', {}, ({ pending_obligations }) => pending_obligations > 0),
    registerForAll('synthls.rerunAgain', 'synthls.contract.rerun', { again: true }, ({ failed_validations }) => failed_validations > 0),
    registerForAll('synthls.reviewAll', 'synthls.contract.review', { all: true }, ({ pending_obligations }) => pending_obligations > 0),
  ];
}
