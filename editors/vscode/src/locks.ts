// Makes editors read-only for this session. VS Code offers that only as a command on the active editor.
import { type TextDocument, type Uri, TabInputText, commands, window } from 'vscode';

const lockActive = 'workbench.action.files.setActiveEditorReadonlyInSession';
const unlockActive = 'workbench.action.files.resetActiveEditorReadonlyInSession';

export class Locks {
  /** What was locked here, by URI. A lock that the user has lifted stays listed, and so is not put back. */
  private readonly locked = new Map<string, TextDocument>();
  private updates = Promise.resolve();

  constructor(private readonly mustLock: (document: TextDocument) => boolean) {}

  /** Brings the locks in line with mustLock. Updates run one at a time, as each depends on the active editor. */
  update(): Promise<void> {
    const apply = async () => {
      await this.updateActive();
      await this.unlockOtherTabs();
    };
    return (this.updates = this.updates.then(apply, apply));
  }

  private async updateActive(): Promise<void> {
    const document = window.activeTextEditor?.document;
    if (!document) {
      return;
    }
    const key = document.uri.toString();
    if (!this.mustLock(document)) {
      if (this.locked.delete(key)) {
        await commands.executeCommand(unlockActive);
      }
    } else if (!this.locked.has(key)) {
      this.locked.set(key, document);
      await commands.executeCommand(lockActive);
    }
  }

  /** Visits each tab that is still locked: Save All would skip it without a word. */
  private async unlockOtherTabs(): Promise<void> {
    const isDue = (uri: Uri) => {
      const document = this.locked.get(uri.toString());
      return document !== undefined && !this.mustLock(document);
    };
    const original = window.activeTextEditor;
    let moved = false;
    for (const { input, group, isPreview } of window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
      if (input instanceof TabInputText && isDue(input.uri)) {
        await window.showTextDocument(input.uri, { viewColumn: group.viewColumn, preview: isPreview });
        await this.updateActive();
        moved = true;
      }
    }
    if (moved && original) {
      await window.showTextDocument(original.document, original.viewColumn);
    }
  }
}
