// Makes editors read-only until the window closes or reloads. A setting would also reach tabs in the background, but
// would outlive the extension. VS Code offers the lock only as a command on the active tab, so tabs are visited.
import * as vscode from 'vscode';

const lockActive = 'workbench.action.files.setActiveEditorReadonlyInSession';
const unlockActive = 'workbench.action.files.resetActiveEditorReadonlyInSession';

const { tabGroups } = vscode.window;

/** Returns the document that a save of the tab would write. */
function documentOf(tab: vscode.Tab | undefined): vscode.TextDocument | undefined {
  const input = tab?.input;
  const uri = input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri;
  return uri ? vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString()) : undefined;
}

const activeDocument = () => documentOf(tabGroups.activeTabGroup.activeTab);

export const hasTab = (document: vscode.TextDocument) => tabGroups.all.some(({ tabs }) => tabs.some((tab) => documentOf(tab) === document));

/** Runs a command on the active tab, and returns each document it may have hit: the user can change tabs meanwhile. */
async function runOnActiveTab(command: string): Promise<Set<string>> {
  const candidates = new Set<string>();
  const note = () => candidates.add(activeDocument()?.uri.toString() ?? '');
  const listeners = vscode.Disposable.from(tabGroups.onDidChangeTabs(note), tabGroups.onDidChangeTabGroups(note));
  note();
  try {
    await vscode.commands.executeCommand(command);
  } finally {
    listeners.dispose();
  }
  return candidates;
}

/**
 * Brings a tab to the front, and runs further commands on it. They go to the window together, so that no key that the
 * user is typing lands in between. Within the active group the keyboard stays where it is, which may be a terminal.
 */
async function show(tab: vscode.Tab, ...further: string[]): Promise<void> {
  const { input, group } = tab;
  const open =
    input instanceof vscode.TabInputText
      ? { command: '_workbench.open', args: [input.uri, [group.viewColumn - 1, { preserveFocus: group.isActive, pinned: !tab.isPreview }]] }
      : group.isActive && { command: 'workbench.action.openEditorAtIndex', args: [group.tabs.indexOf(tab)] };
  if (open) {
    await vscode.commands.executeCommand('runCommands', { commands: [open, ...further] });
  }
}

export class Locks {
  /** What was locked here, by URI. A lock that the user has lifted stays listed, and so is not put back. */
  private readonly states = new Map<string, 'locked' | 'unsure'>();

  /** A lock outlives a restart of the extensions, though not a reload, so memory lists those that may be left. */
  constructor(private readonly mustLock: (document: vscode.TextDocument) => boolean, private readonly memory: vscode.Memento) {
    for (const uri of memory.get<string[]>('locks', [])) {
      this.states.set(uri, 'unsure');
    }
  }

  /** Brings the locks in line with mustLock. Updates must run one at a time, as each depends on the active tab. */
  async update(): Promise<void> {
    await this.updateActive();
    await this.updateOtherTabs();
    if (this.memory.get<string[]>('locks', []).join() !== [...this.states.keys()].join()) {
      await this.memory.update('locks', [...this.states.keys()]);
    }
  }

  private isInLine(document: vscode.TextDocument): boolean {
    return this.states.get(document.uri.toString()) === (this.mustLock(document) ? 'locked' : undefined);
  }

  private note(document: vscode.TextDocument, isLocked: boolean): void {
    if (isLocked) {
      this.states.set(document.uri.toString(), 'locked');
    } else {
      this.states.delete(document.uri.toString());
    }
  }

  private async updateActive(): Promise<void> {
    const document = activeDocument();
    if (!document || this.isInLine(document)) {
      return;
    }
    const lock = this.mustLock(document);
    const candidates = await runOnActiveTab(lock ? lockActive : unlockActive);
    if (candidates.size > 1) {
      candidates.forEach((candidate) => this.states.set(candidate, 'unsure'));
    } else {
      this.note(document, lock);
    }
  }

  /** Locks each tab with unsaved text, which Save All would write, and unlocks each that it would skip without a word. */
  private async updateOtherTabs(): Promise<void> {
    const homeLast = tabGroups.all.toSorted((a, b) => Number(a.isActive) - Number(b.isActive));
    const home = homeLast.at(-1);
    let hasLeftHome = false;
    for (const group of homeLast) {
      const front = group.activeTab;
      let hasVisited = false;
      for (const tab of group.tabs) {
        const document = tab.input instanceof vscode.TabInputText && documentOf(tab);
        if (document && !this.isInLine(document) && (document.isDirty || !this.mustLock(document))) {
          const lock = this.mustLock(document);
          await show(tab, lock ? lockActive : unlockActive);
          this.note(document, lock);
          hasVisited = hasLeftHome = true;
        }
      }
      if (front && (hasVisited || (hasLeftHome && group === home))) {
        await show(front);
      }
    }
  }
}
