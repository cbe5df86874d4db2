// What would stop a commit in each project. The status and the list both show it, so they cannot disagree.
import * as vscode from 'vscode';
import { projectsOf } from './projects';
import type { Blocker, Readiness } from './protocol';
import { type Server, messageOf } from './server';
import { track } from './work';

/** The server's answer for one project, or why there is none. */
export interface Answer {
  blockers: Blocker[];
  failure?: string;
}

export class Blockers {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** Each project's answer, and the state of the project that it is for. */
  private readonly known = new Map<string, Answer & { state: Readiness }>();
  private updates = Promise.resolve();

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.server.onDidChange(() => this.update()),
      vscode.window.onDidChangeActiveTextEditor(() => this.update()),
    );
  }

  /** Returns undefined until the server has answered. */
  of({ root }: Readiness): Answer | undefined {
    return this.known.get(root);
  }

  /** Asks about each project whose state has changed, or about all. One update runs at a time, so a burst costs two. */
  update({ all = false } = {}): Promise<void> {
    const fetch = async () => {
      for (const state of projectsOf(this.server).filter((project) => all || this.known.get(project.root)?.state !== project)) {
        this.known.set(state.root, { state, ...(await this.ask(state)) });
      }
      this.changed.fire();
    };
    return (this.updates = track(this.updates.then(fetch)));
  }

  private async ask({ root, active, gated }: Readiness): Promise<Answer> {
    try {
      // With neither a contract nor a hook there is nothing to list, and the view and the status say that instead.
      return { blockers: active || gated === 'yes' ? (await this.server.query<{ owed: Blocker[] }>('synthls.contract.gate', { uri: root })).owed : [] };
    } catch (error) {
      return { blockers: [], failure: messageOf(error) };
    }
  }
}
