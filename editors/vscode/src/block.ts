// What happens while a pending ticket blocks saves. No extension can veto a save, so editors are made read-only.
import * as vscode from 'vscode';
import { isGuarded } from './files';
import { Locks, hasTab } from './locks';
import { standingNotice } from './notify';
import type { Readiness } from './protocol';
import type { Server } from './server';
import { track } from './work';

/** An untrusted workspace cannot reconcile, so it must not be blocked either. */
export function guards(document: vscode.TextDocument): boolean {
  return vscode.workspace.isTrusted && isGuarded(document);
}

/** Under autosave, a tab with held text closes without a question. Only in a tab can that text be unlocked. */
async function showClosed(documents: vscode.TextDocument[]): Promise<void> {
  for (const document of documents.filter((each) => each.isDirty && !hasTab(each))) {
    await vscode.window.showTextDocument(document, { preview: false, preserveFocus: true });
  }
}

export class Block {
  private readonly locks: Locks;
  private notice: vscode.Disposable | undefined;
  /** The documents that the user is saving in spite of the block. */
  private overridden: vscode.TextDocument[] = [];
  /** The documents whose unsaved text was stopped, until they can be written again. */
  private readonly stopped = new Set<vscode.TextDocument>();
  private updates = Promise.resolve();

  constructor(private readonly server: Server, memory: vscode.Memento) {
    this.locks = new Locks((document) => this.stops(document), memory);
  }

  get isOn(): boolean {
    return this.notice !== undefined;
  }

  /** Begins, keeps or ends the block. */
  set(refusal: Readiness | undefined): Promise<void> {
    if (refusal && vscode.workspace.isTrusted) {
      const waysOut = '[Reconcile](command:synthls.contract.reconcile) or [Save Anyway](command:synthls.override)';
      this.notice ??= standingNotice(`Editors are read-only. ${waysOut}. The cause`, refusal.message);
    } else {
      this.notice?.dispose();
      this.notice = undefined;
    }
    return this.update();
  }

  /** Brings the editors in line with the block, one update at a time. */
  update(): Promise<void> {
    const apply = () => this.apply();
    return (this.updates = track(this.updates.then(apply, apply)));
  }

  isOverridden(document: vscode.TextDocument): boolean {
    return this.overridden.includes(document);
  }

  /** Saves all the held text without a ticket, or else the active file. The server records unreserved writes. */
  async override(): Promise<void> {
    const held = this.heldDocuments();
    const active = vscode.window.activeTextEditor?.document;
    this.overridden = held.length > 0 || !active ? held : [active];
    try {
      await showClosed(this.overridden);
      await this.update();
      await Promise.all(this.overridden.map(async (document) => document.save()));
    } finally {
      this.overridden = [];
      await this.update();
    }
  }

  private stops(document: vscode.TextDocument): boolean {
    return this.isOn && !this.isOverridden(document) && this.server.readinessOf(document.uri)?.saves === 'refused' && guards(document);
  }

  private heldDocuments(): vscode.TextDocument[] {
    return vscode.workspace.textDocuments.filter((document) => document.isDirty && this.stops(document));
  }

  private async apply(): Promise<void> {
    for (const document of this.heldDocuments()) {
      this.stopped.add(document);
    }
    const released = [...this.stopped].filter((document) => !this.stops(document) && !this.isOverridden(document));
    await showClosed(released.filter(({ isClosed }) => !isClosed));
    await this.locks.update();
    await this.resumeAutosave(released);
  }

  /** Autosave does not come back for text that it could not write, and shows its tab as saved all the same. */
  private async resumeAutosave(released: vscode.TextDocument[]): Promise<void> {
    for (const document of released) {
      const autosaves = vscode.workspace.getConfiguration('files', document).get('autoSave') !== 'off';
      // A save fails while the lock is still to be lifted, and the update that lifts it tries again.
      if (!autosaves || document.isClosed || !document.isDirty || (await document.save())) {
        this.stopped.delete(document);
      }
    }
  }
}
