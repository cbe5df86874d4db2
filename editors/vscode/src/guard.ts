// The save guard. No extension can veto a save, so while a ticket is pending the editor is made read-only beforehand.
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isGuarded } from './files';
import { Locks } from './locks';
import { notify, reconcileButton } from './notify';
import type { Readiness, Reservation } from './protocol';
import { type Server, messageOf } from './server';

/** VS Code stops asking an extension that four times took more than 1.5 s over a save, or failed. */
const reserveTimeoutMs = 1200;

/** VS Code says nothing when a save fails, so one that is not done by then is taken to be over. */
const longestSaveMs = 10_000;

export class Guard {
  private readonly locks = new Locks((document) => this.isBlocked(document));
  /** The reservation that each save under way got, by URI. */
  private readonly reservations = new Map<string, Reservation>();
  /** The number of each save that is not yet reported, by URI. */
  private readonly unreported = new Map<string, number>();
  private saves = 0;
  /** The last warning, so that autosave does not repeat it. */
  private warned = '';
  private blocked = false;
  private overriding = false;

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable[] {
    return [
      vscode.workspace.onWillSaveTextDocument((event) => {
        if (guards(event.document) && !this.overriding) {
          event.waitUntil(this.reserve(event.document.uri.toString()));
        }
      }),
      vscode.workspace.onDidSaveTextDocument((document) => {
        if (guards(document)) {
          this.reportSave(document);
        }
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.locks.update()),
      this.server.onDidChange(() => this.onReadiness()),
    ];
  }

  /** Saves the active file without a ticket. The server records that as an unreserved write. */
  async override(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    this.overriding = true;
    try {
      await this.locks.update();
      await document?.save();
    } finally {
      this.overriding = false;
      await this.locks.update();
    }
  }

  private isBlocked(document: vscode.TextDocument): boolean {
    const overridden = this.overriding && document === vscode.window.activeTextEditor?.document;
    return this.blocked && !overridden && this.server.readinessOf(document.uri)?.saves === 'refused' && guards(document);
  }

  private refusal(): Readiness | undefined {
    return this.server.roots.map((root) => this.server.readinessOf(root)).find((state) => state?.saves === 'refused');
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
    if (announced && !this.blocked && !(await this.isConfirmed(announced))) {
      return;
    }
    const refusal = this.refusal();
    const isNews = refusal !== undefined && !this.blocked;
    this.blocked = refusal !== undefined;
    await this.locks.update();
    if (isNews && vscode.workspace.isTrusted) {
      notify('warning', `Editors are read-only until you reconcile. The cause: ${refusal.message}`, {
        ...reconcileButton,
        'Save Anyway': 'synthls.override',
      });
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

/** An untrusted workspace cannot reconcile, so it must not be blocked either. */
function guards(document: vscode.TextDocument): boolean {
  return vscode.workspace.isTrusted && isGuarded(document);
}
