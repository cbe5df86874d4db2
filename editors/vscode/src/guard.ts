// The save guard: reserves a ticket before a save, reports the save after it, and blocks while one is pending.
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Block, guards } from './block';
import { reserveTimeoutMs } from './client';
import { notify, reconcileButton } from './notify';
import type { Readiness, Reservation } from './protocol';
import { type Server, messageOf } from './server';

/** VS Code says nothing when a save fails, so one that is not done by then is taken to be over. */
const longestSaveMs = 10_000;

export class Guard {
  private readonly block: Block;
  /** The reservation that each save under way got, by URI. */
  private readonly reservations = new Map<string, Reservation>();
  /** The number of each save that is not yet reported, by URI. */
  private readonly unreported = new Map<string, number>();
  private saves = 0;
  /** The last warning, so that autosave does not repeat it. */
  private warned = '';

  constructor(private readonly server: Server, memory: vscode.Memento) {
    this.block = new Block(server, memory);
    void this.block.update(); // Before the extensions restarted, files may have been left locked.
  }

  register(): vscode.Disposable[] {
    return [
      vscode.workspace.onWillSaveTextDocument((event) => {
        if (guards(event.document) && !this.block.isOverridden(event.document)) {
          event.waitUntil(this.reserve(event.document.uri.toString()));
        }
      }),
      vscode.workspace.onDidSaveTextDocument((document) => {
        if (guards(document)) {
          this.reportSave(document);
        }
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.block.update()),
      // A rename can change a file in the background. An event with no changes says that a document has turned dirty.
      vscode.workspace.onDidChangeTextDocument(({ contentChanges }) => this.block.isOn && contentChanges.length === 0 && this.block.update()),
      this.server.onDidChange(() => this.onReadiness()),
      vscode.commands.registerCommand('synthls.override', () => this.block.override()),
    ];
  }

  private refusal(): Readiness | undefined {
    return this.server.workspaces.find(({ saves }) => saves === 'refused');
  }

  /**
   * On a busy machine our own save can outlast its ticket, which is then pending until the save is reported. That is no
   * reason to lock, so a refusal counts only if the server repeats it with every save reported.
   */
  private async isConfirmed({ root }: Readiness): Promise<boolean> {
    if (this.unreported.size > 0) {
      return false;
    }
    const saves = this.saves;
    const now = await this.server.query<Readiness>('synthls.contract.status', { uri: root }).catch(() => undefined);
    return now?.saves === 'refused' && saves === this.saves;
  }

  private async onReadiness(): Promise<void> {
    const announced = this.refusal();
    if (!announced || this.block.isOn || (await this.isConfirmed(announced))) {
      await this.block.set(this.refusal());
    }
  }

  private async endSave(uri: string, save: number | undefined): Promise<void> {
    if (this.unreported.get(uri) === save && this.unreported.delete(uri)) {
      await this.onReadiness();
    }
  }

  /** Never rejects, and never outlasts the timeout. */
  private async reserve(uri: string): Promise<void> {
    const save = ++this.saves;
    this.unreported.set(uri, save);
    void setTimeout(longestSaveMs).then(() => this.endSave(uri, save));

    const unguarded = (cause: string) => ({ admitted: true, message: `this save is unguarded: ${cause}` });
    const answer = this.server.request<Reservation>('synthls/reserve', { uri });
    const reservation = await Promise.race([
      answer.catch((error: unknown) => unguarded(messageOf(error))),
      setTimeout(reserveTimeoutMs, unguarded('the server did not answer in time')),
    ]);
    this.reservations.set(uri, reservation);
  }

  private reportSave(document: vscode.TextDocument): void {
    const uri = document.uri.toString();
    const save = this.unreported.get(uri);
    void this.server
      .reportSave(document.uri)
      .catch(() => undefined) // With no server there is nobody to tell, and the reservation has already said so.
      .then(() => this.endSave(uri, save));

    const reservation = this.reservations.get(uri);
    this.reservations.delete(uri);
    const message = reservation?.message ?? '';
    if (reservation?.admitted === false) {
      const name = vscode.workspace.asRelativePath(document.uri);
      this.warn(`${name} was saved without a ticket, as an unreserved write: ${message}`, reconcileButton);
    } else if (message) {
      this.warn(`synthls: ${message}`, { 'Restart Server': 'synthls.restart' });
    } else {
      this.warned = '';
    }
  }

  private warn(message: string, buttons: Record<string, string>): void {
    if (message !== this.warned) {
      notify('warning', message, buttons);
    }
    this.warned = message;
  }
}
