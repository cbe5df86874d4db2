// Shows a proposal in the diff editor, from the retained texts rather than from today's files.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { CommandArgument, ProposalDiff } from './protocol';
import type { Server } from './server';

const scheme = 'synthls-proposal';

type Side = 'before' | 'after';

/** A side's URI names its proposal, so that a restored editor can fetch its text again. */
function sideUri(argument: CommandArgument, path: string, side: Side): vscode.Uri {
  const query = JSON.stringify({ uri: argument.uri, proposal_id: argument.proposal_id, side });
  return vscode.Uri.from({ scheme, path: `/${path}`, query });
}

/** Returns the proposal that a document of the diff editor belongs to. */
export function proposalOf(uri: vscode.Uri): CommandArgument | undefined {
  if (uri.scheme !== scheme) {
    return undefined;
  }
  const { uri: workspace, proposal_id } = JSON.parse(uri.query) as CommandArgument;
  return { uri: workspace, proposal_id };
}

export async function showDiff(server: Server, argument: CommandArgument): Promise<void> {
  const { proposal_id, files } = await server.query<ProposalDiff>('synthls.proposal.diff', argument);
  const sides = files.map(({ path }) => ({
    name: posix.basename(path),
    before: sideUri({ ...argument, proposal_id }, path, 'before'),
    after: sideUri({ ...argument, proposal_id }, path, 'after'),
  }));
  const [first, ...others] = sides;
  if (!first) {
    throw new Error(`Proposal ${proposal_id} changes no file.`);
  } else if (others.length === 0) {
    await vscode.commands.executeCommand('vscode.diff', first.before, first.after, `${first.name} (proposal)`);
  } else {
    const resources = sides.map(({ before, after }) => [after, before, after]);
    await vscode.commands.executeCommand('vscode.changes', `Proposal ${proposal_id}`, resources);
  }
}

export function registerDiffs(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(scheme, {
    async provideTextDocumentContent(uri) {
      const { side, ...argument } = JSON.parse(uri.query) as CommandArgument & { side: Side };
      const { files } = await server.query<ProposalDiff>('synthls.proposal.diff', argument);
      return files.find(({ path }) => `/${path}` === uri.path)?.[side];
    },
  });
}
