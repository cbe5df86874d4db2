// Compare Branches: asks which branches and which command, and then what to do with the result.
import * as vscode from 'vscode';
import type { CodeLens } from 'vscode-languageclient/node';
import { asText } from './notify';
import type { Branches, CommandArgument, Comparison } from './protocol';
import type { Server } from './server';

/** Reports whether an open file is an evaluation, a spec whose candidates are branches. Only that has the lens to compare. */
export async function isEvaluation(server: Server, uri: string | undefined): Promise<boolean> {
  const lenses = uri?.endsWith('.json') && (await server.request<CodeLens[] | null>('textDocument/codeLens', { textDocument: { uri } }));
  return Array.isArray(lenses) && lenses.some(({ command }) => command?.command === 'synthls.compare');
}

/** Fills in the branches and, unless the file is an evaluation and so names its own checks, the command. */
export async function askWhatToCompare(server: Server, given: CommandArgument): Promise<CommandArgument | undefined> {
  const { refs, command_line } = await server.query<Branches>('synthls.refs', { uri: given.uri });
  if (refs.length === 0) {
    throw new Error('No branch has a commit that this one lacks, so there is nothing to compare.');
  }
  const title = 'Compare Branches';
  const items = refs.map(({ name, subject }) => ({ label: name, description: subject }));
  const picked = await vscode.window.showQuickPick(items, { title, canPickMany: true, matchOnDescription: true, placeHolder: 'Tick the branches to compare' });
  if (!picked?.length) {
    return undefined;
  }
  const argument = { ...given, refs: picked.map(({ label }) => label) };
  if (await isEvaluation(server, given.uri)) {
    return argument;
  }
  const command = await vscode.window.showInputBox({
    title,
    value: command_line,
    placeHolder: 'npm test',
    prompt: "The command that runs the tests. It will run each branch's code.",
    validateInput: (text) => (text.trim() ? undefined : 'Type the command that runs the tests.'),
    ignoreFocusOut: true,
  });
  return command ? { ...argument, command_line: command } : undefined;
}

/** Runs comparisons, and remembers the last so that the user can still pick another of its candidates. */
export class Comparisons {
  private last: { uri: string | undefined; comparison: Comparison } | undefined;

  constructor(private readonly server: Server, private readonly report: (error: unknown) => void) {}

  async compare(argument: CommandArgument): Promise<Comparison> {
    const comparison = await this.server.execute<Comparison>('synthls.compare', argument);
    this.last = { uri: argument.uri, comparison };
    await vscode.commands.executeCommand('setContext', 'synthls.canPick', Boolean(comparison.choices?.length));
    if (comparison.proposal_id) {
      await vscode.commands.executeCommand('synthls.proposals.focus', { preserveFocus: true }); // Its buttons outlast the question.
    }
    this.offerSteps(comparison).catch(this.report);
    return comparison;
  }

  /** Makes a proposal of the candidate that the user picks. No test runs again. */
  async pick(): Promise<void> {
    const { uri, comparison } = this.last ?? {};
    if (!comparison?.choices?.length) {
      throw new Error('There is no branch to pick. Run Compare Branches first.');
    }
    const items = comparison.choices.map(({ candidate, result, why }) => ({ label: candidate, description: result, detail: why }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: 'Which branch do you want?' });
    if (picked) {
      const outcome = await this.server.execute<Comparison>('synthls.pick', { uri, candidate: picked.label, report_path: comparison.report_path });
      this.offerSteps(outcome).catch(this.report);
    }
  }

  /** Offers a button for each thing that can be done about an outcome, which the server has told. */
  private async offerSteps({ selected, proposal_id }: Comparison): Promise<void> {
    const proposal = { uri: this.last?.uri, proposal_id };
    const steps = new Map<string, () => Thenable<unknown>>();
    if (proposal_id) {
      steps.set('Apply', async () => {
        await this.server.query('synthls.proposal.accept', proposal);
        await this.server.execute('synthls.proposal.apply', proposal);
      });
      steps.set('Show Diff', () => vscode.commands.executeCommand('synthls.proposal.diff', proposal));
    }
    if (this.last?.comparison.choices?.some(({ candidate }) => !proposal_id || candidate !== selected)) {
      steps.set(proposal_id ? 'Pick Another…' : 'Pick One…', () => this.pick());
    }
    if (steps.size > 0) {
      const question = proposal_id ? `Apply ${selected ?? 'the winner'} to your files?` : 'No branch won, but you can pick one.';
      const chosen = await vscode.window.showInformationMessage(asText(question), ...steps.keys());
      await steps.get(chosen ?? '')?.();
    }
  }
}
