// The save guard. No extension can veto a save, so while a ticket is pending the editor is made read-only beforehand.
import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isGuarded } from './files';
import { Locks } from './locks';
import { notify } from './notify';
import type { Reservation } from './protocol';
import { type Server, messageOf } from './server';

/** VS Code stops asking an extension that four times took more than 1.5 s over a save, or failed. */
const reserveTimeoutMs = 1200;

const reconcile = { Reconcile: 'synthls.contract.reconcile' };

export class Guard {
  private readonly locks = new Locks((document) => this.isBlocked(document));
  /** The reservation that each save under way got, by URI. */
  private readonly reservations = new Map<string, Reservation>();
  /** The last warning, so that autosave does not repeat it. */
  private warned = '';
  private wasBlocked = false;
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
    return !overridden && this.server.readinessOf(document.uri)?.saves === 'refused' && guards(document);
  }

  private async onReadiness(): Promise<void> {
    const blocked = this.server.roots.map((root) => this.server.readinessOf(root)).find((r) => r?.saves === 'refused');
    const isNews = blocked !== undefined && !this.wasBlocked;
    this.wasBlocked = blocked !== undefined;
    await this.locks.update();
    if (isNews && vscode.workspace.isTrusted) {
      notify('warning', `Files are read-only until a pending ticket is reconciled: ${blocked.message}`, {
        ...reconcile,
        'Save Anyway': 'synthls.override',
      });
    }
  }

  /** Never rejects, and never outlasts the timeout. */
  private async reserve(uri: string): Promise<void> {
    const unguarded = (message: string): Reservation => ({ admitted: true, message });
    const reservation = await Promise.race([
      this.server.request<Reservation>('synthls/reserve', { uri }).catch((error: unknown) => unguarded(messageOf(error))),
      setTimeout(reserveTimeoutMs, unguarded('synthls did not answer in time')),
    ]);
    this.reservations.set(uri, reservation);
  }

  private reportSave(document: vscode.TextDocument): void {
    const uri = document.uri.toString();
    // With no server there is nobody to tell, and the reservation has already said so.
    this.server.notify('textDocument/didSave', { textDocument: { uri } }).catch(() => undefined);

    const reservation = this.reservations.get(uri);
    this.reservations.delete(uri);
    const message = reservation?.message ?? '';
    if (reservation?.admitted === false) {
      const name = vscode.workspace.asRelativePath(document.uri);
      this.warn(`${name} was saved without a ticket, as an unreserved write: ${message}`, reconcile);
    } else if (message) {
      this.warn(`Saved unguarded: ${message}`, { 'Restart Server': 'synthls.restart' });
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
