// What a scene does in the window. Each action is done once, and commands are awaited.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { FrameLocator, Locator } from 'playwright-core';
import type { Api } from '../src/extension';
import { Host } from './host';
import { eventually, gone, shown } from './world';

export class Workbench extends Host {
  /** The settings that the scene has changed, with the user's values before. */
  private readonly formerSettings = new Map<string, unknown>();

  /** Waits until neither the window, the extension nor the server has anything left to do about what happened so far. */
  async idle(): Promise<void> {
    await this.evaluate(async (vscode) => {
      await (await vscode.extensions.getExtension<Api>('synthls.synthls')?.activate())?.idle();
    });
  }

  /** Waits until the editor has seen every change on disk, and all is idle. It changes a file that counts for nothing. */
  async notice(): Promise<void> {
    await this.evaluate(async (vscode, path) => {
      const watcher = vscode.workspace.createFileSystemWatcher(`**/.git/${path.replace(/.*\//, '')}`);
      // A folder is watched only some time after it joins the window, and nothing says when.
      const marking = setInterval(() => void vscode.workspace.fs.writeFile(vscode.Uri.file(path), new Uint8Array(1)), 100);
      await new Promise((seen) => {
        watcher.onDidCreate(seen);
        watcher.onDidChange(seen);
      });
      clearInterval(marking);
      watcher.dispose();
    }, resolve('.git', `mark-${randomUUID()}`));
    await this.idle();
  }

  /** Runs a command to its end. For one that asks, await the result only after answering. */
  async command(id: string, ...args: unknown[]): Promise<void> {
    await this.evaluate(async (vscode, ...call) => {
      await vscode.commands.executeCommand(...call);
    }, id, ...args);
  }

  /** Starts a command from the palette, which shows only those that apply. */
  async palette(title: string): Promise<void> {
    await this.command('workbench.action.quickOpen', `>${title}`);
    await this.pick(title.replace(/^Synthls: /, ''));
  }

  /** Changes a setting until the scene ends. */
  async set(name: string, value: unknown): Promise<void> {
    const former = await this.evaluate(async (vscode, key, wanted) => {
      const before = vscode.workspace.getConfiguration().inspect(key)?.globalValue;
      await vscode.workspace.getConfiguration().update(key, wanted ?? undefined, true);
      return before;
    }, name, value);
    if (!this.formerSettings.has(name)) {
      this.formerSettings.set(name, former);
    }
  }

  /** Trusts the window's folders, from the page that the status item also opens. */
  async trust(): Promise<void> {
    await this.click('.workspace-trust-editor .monaco-button', /^\s*Trust/);
    await eventually(async () => {
      assert(await this.evaluate((vscode) => vscode.workspace.isTrusted));
    });
    await this.press('Escape');
  }

  /** Replaces the window's folders, but for the first: a change of that one would reload the window. */
  async showFolders(...folders: string[]): Promise<void> {
    await this.evaluate(async (vscode, paths) => {
      const changed = new Promise((done) => vscode.workspace.onDidChangeWorkspaceFolders(done));
      const others = (vscode.workspace.workspaceFolders?.length ?? 1) - 1;
      if (!vscode.workspace.updateWorkspaceFolders(1, others, ...paths.map((path) => ({ uri: vscode.Uri.file(path) })))) {
        throw new Error('VS Code refused the folders');
      }
      await changed;
    }, folders.map((folder) => resolve(folder)));
    await this.idle();
  }

  /**
   * Reloads the window, with that many files unsaved. VS Code writes and deletes its backups of unsaved text in the
   * background, and restores whatever it finds, so an earlier reload could lose typed text or bring back reverted text.
   */
  async reload({ unsavedFiles = 0 } = {}): Promise<void> {
    const folder = join(this.data, 'User', 'Backups');
    await eventually(() => {
      const backups = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
      assert.equal(backups.filter((entry) => entry.isFile()).length, unsavedFiles);
    });
    await this.awaitNewDriver(() => this.evaluate((vscode) => void setTimeout(() => void vscode.commands.executeCommand('workbench.action.reloadWindow'), 50)));
    await this.status('synthls:');
    await this.idle();
  }

  /** Undoes what a scene has left in the window, unsaved text included. */
  async tidy(): Promise<void> {
    await this.idle();
    await this.evaluate(async (vscode) => {
      const runAll = (...commands: string[]) => vscode.commands.executeCommand('runCommands', { commands });
      await runAll('workbench.action.closeQuickOpen', 'notifications.clearAll', 'notifications.hideList');
      for (const document of vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && vscode.workspace.getWorkspaceFolder(uri))) {
        await vscode.window.showTextDocument(document);
        await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
      }
      await runAll('workbench.action.closeAllEditors', 'workbench.action.closePanel', 'workbench.action.closeSidebar');
    });
    for (const [name, value] of this.formerSettings) {
      await this.set(name, value);
    }
    this.formerSettings.clear();
  }

  /** Saves a picture, if SYNTHLS_SCREENSHOTS names a folder. */
  async screenshot(name: string): Promise<void> {
    if (process.env.SYNTHLS_SCREENSHOTS) {
      await this.page.screenshot({ path: join(process.env.SYNTHLS_SCREENSHOTS, `${name}.png`), animations: 'disabled' });
    }
  }

  /** Waits for an element that matches selector and holds text. */
  see(selector: string, text: string | RegExp = ''): Promise<Locator> {
    return shown(this.page.locator(selector, { hasText: text }).filter({ visible: true }).first());
  }

  async click(selector: string, text: string | RegExp = ''): Promise<void> {
    await (await this.see(selector, text)).click();
  }

  async gone(selector: string): Promise<void> {
    await gone(this.page.locator(selector));
  }

  status(text: string | RegExp): Promise<Locator> {
    return this.see('.statusbar-item[id="synthls.synthls.readiness"]', text);
  }

  /** Waits for a notification in their list, since a toast goes away by itself, and a quick run of them is cut short. */
  async notification(text: string | RegExp): Promise<Locator> {
    const found = this.page.locator('.notifications-center .notification-list-item', { hasText: text }).first();
    await eventually(async () => {
      await this.command('notifications.showList'); // The list closes whenever it becomes empty.
      assert(await found.isVisible(), `no notification says ${String(text)}`);
    });
    return found;
  }

  /** Returns the texts of the notifications, once no more will come. */
  async notifications(filter = ''): Promise<string[]> {
    await this.idle();
    await this.command('notifications.showList');
    await this.see('.notifications-center');
    const texts = await this.page.locator(`.notifications-center .notification-list-item${filter}`).allInnerTexts();
    await this.command('notifications.hideList');
    return texts;
  }

  async expectNoAlarm(): Promise<void> {
    assert.deepEqual(await this.notifications(':has(.codicon-warning, .codicon-error)'), []);
  }

  async showViews(): Promise<void> {
    await this.command('synthls.obligations.focus');
    await this.idle();
  }

  /** Clicks a button above the active editor. */
  async editorAction(title: string): Promise<void> {
    await this.click(`.editor-actions [aria-label^="${title}"]`);
  }

  /** Clicks a button above a view, which shows only under the pointer. */
  async viewAction(view: string, title: string): Promise<void> {
    const header = await this.see('.part.sidebar .pane-header', view);
    await header.hover();
    await header.getByRole('button', { name: title }).click();
  }

  /** Waits for a row of the Proposals or Obligations view. */
  row(text: string | RegExp): Promise<Locator> {
    return this.see('.customview-tree .monaco-list-row', text);
  }

  /** Clicks a row, or one of its buttons, once the list has come to rest. */
  async clickRow(text: string | RegExp, button?: string): Promise<void> {
    const row = await this.row(text);
    await this.idle();
    await row.hover();
    await (button ? row.getByRole('button', { name: button }).click() : row.click({ position: { x: 50, y: 10 } }));
  }

  pick(text: string): Promise<void> {
    return this.click('.quick-input-list .label-name:not(.quick-input-list-label-meta *)', text);
  }

  /** Waits for a question in a box, and returns that box. */
  async question(prompt: string): Promise<Locator> {
    return (await this.see('.quick-input-widget', prompt)).locator('.quick-input-box input');
  }

  /** Answers a question in a box, and waits until the answer has been taken. */
  async answer(prompt: string, text: string): Promise<void> {
    const box = await this.question(prompt);
    await box.fill(text);
    await box.press('Enter');
    await gone(box.filter({ visible: true }));
  }

  /** Waits for a suggestion in the list for the last key. Until the server has answered, that of an earlier key shows. */
  async suggested(text: string, row = '.monaco-list-row'): Promise<void> {
    await this.idle();
    await this.see(`.suggest-widget.visible ${row}`, text);
  }

  /** Takes the first suggestion with Tab. */
  async accept(text: string): Promise<void> {
    await this.suggested(text, '.monaco-list-row.focused');
    await this.press('Tab');
  }

  /** Types key by key, at the pace of a quick typist. */
  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text, { delay: 20 });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** The content of the one webview on show. */
  webview(): FrameLocator {
    return this.page.locator('iframe.webview').filter({ visible: true }).contentFrame().frameLocator('#active-frame');
  }

  /** Opens a file of the workspace in the first group, with the keyboard at the end of a line. */
  async open(path: string, line = 1): Promise<void> {
    await this.evaluate(async (vscode, file, row) => {
      const selection = new vscode.Range(row, 9999, row, 9999);
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), { viewColumn: 1, preview: false, selection });
    }, resolve(path), line - 1);
    await this.see(`.editor-group-container.active .monaco-editor.focused[data-uri$="${basename(path)}"]`);
  }

  async showPicture(path: string): Promise<FrameLocator> {
    await this.open(path);
    await this.command('synthls.showModel');
    return this.webview();
  }

  /** Waits for a lens, of which the words given must be in sight beside the minimap, which is on by default. */
  async expectLens(words: string): Promise<void> {
    await this.set('editor.minimap.enabled', true);
    const lens = await this.see('.codelens-decoration > *', words);
    await eventually(async () => {
      const [box, bar] = [await lens.boundingBox(), await this.page.locator('.editor-group-container.active .minimap').boundingBox()];
      const text = await lens.innerText();
      assert(box && bar?.width && box.x + (box.width * (text.indexOf(words) + words.length)) / text.length <= bar.x, `the lens ${text} is cut off`);
    });
  }

  /** Clicks a lens once no more will come, as they would move it. */
  async clickLens(words: string): Promise<void> {
    const lens = await this.see('.codelens-decoration a', words);
    await this.idle();
    await lens.click({ position: { x: 10, y: 5 } });
  }

  /** Answers a notification with one of its buttons. */
  async reply(question: string, button: string): Promise<void> {
    await (await this.notification(question)).locator('.monaco-button', { hasText: button }).click();
  }

  /** Opens a file, with the cursor in its first warning. */
  async goToWarning(path: string): Promise<void> {
    await this.open(path);
    await this.see('.editor-group-container.active .squiggly-warning');
    await this.evaluate((vscode) => {
      const editor = vscode.window.activeTextEditor;
      const warning = editor && vscode.languages.getDiagnostics(editor.document.uri).find(({ severity }) => severity === vscode.DiagnosticSeverity.Warning);
      if (!warning) {
        throw new Error('the active editor has no warning');
      }
      editor.selection = new vscode.Selection(warning.range.start, warning.range.start);
    });
  }

  /** Returns the text of the active editor. */
  async text(): Promise<string> {
    await this.command('noop'); // The window answers after it has told of every key.
    return this.evaluate((vscode) => vscode.window.activeTextEditor?.document.getText() ?? '');
  }

  /** Types text into the active editor as one key, which brings up no suggestion. */
  async insert(text: string): Promise<void> {
    await this.command('type', { text });
    assert((await this.text()).includes(text.trim()), `the editor did not take ${text}`);
  }

  /** Opens a file and puts a new first line into it. */
  async prepend(path: string, line: string): Promise<void> {
    await this.open(path);
    await this.command('cursorTop');
    await this.insert(`${line}\n`);
  }

  /** Saves the active file, and waits until that is recorded. Other work ends first, as a ticket must come within a second. */
  async save(command = 'workbench.action.files.save'): Promise<void> {
    await this.idle();
    await this.command(command);
    await this.idle();
  }

  saveAll(): Promise<void> {
    return this.save('workbench.action.files.saveFiles');
  }

  /** Runs a code action at the cursor, and returns the text of the menu that it was in. */
  async codeAction(title: string | RegExp): Promise<string> {
    await this.idle(); // Diagnostics that arrive meanwhile would cancel the request.
    await this.press('ControlOrMeta+.');
    const action = await this.see('.action-widget .monaco-list-row.action', title);
    await action.hover({ force: true, position: { x: 30, y: 8 } }); // The menu ignores clicks until the pointer has moved over it.
    const menu = await this.page.locator('.action-widget').first().innerText();
    await action.click({ force: true });
    return menu;
  }
}
