// What the save guard stops, and the ways out.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { code, scene } from '../session';
import { changes, disk, eventually, expectOnDisk, locate, shell, shown } from '../world';

const admissionError = 'change contract mutation admission: effect observation requires reconciliation';
const readOnly = '[aria-label*="Read-only"]';
const setUp = { prepare: () => shell('synthls', 'init') };

/** Leaves a ticket pending: the command under it changes a file and then kills its holder. */
async function strandTicket(): Promise<void> {
  spawnSync('synthls', ['contract', 'exec', '--', 'sh', '-c', 'echo more >> notes.md; kill -9 $PPID']);
  await code.status('blocked');
  await code.idle();
}

async function reconcileElsewhere(): Promise<void> {
  shell('synthls', 'contract', 'reconcile');
  await code.status('ready');
  await code.idle();
}

scene('guard: a blocked save, reconcile, save; no setting is changed', setUp, async () => {
  const settings = () => disk(join(code.data, 'User', 'settings.json'));
  const before = settings();
  await code.prepend('retry.go', '// In the background.');
  await code.prepend('backoff.go', '// Held back.');
  await strandTicket();
  await code.see(`.tab.active:has-text("backoff.go") ${readOnly}`);
  await code.screenshot('blocked');
  await code.press('ControlOrMeta+s');
  await code.saveAll();
  await code.open('escrow.modality');
  await code.see(`.tab.active ${readOnly}`);
  assert.doesNotMatch(disk('backoff.go') + disk('retry.go'), /Held back|background/);
  assert.equal(settings(), before); // So nothing stays read-only when the extension has gone.

  await (await code.status('blocked')).click();
  await code.status('ready');
  await code.gone(`.tab ${readOnly}`);
  await code.saveAll();
  assert.match(disk('backoff.go') + disk('retry.go'), /Held back.*background/s);
  assert.deepEqual(changes().filter((change) => change.endsWith('.go')), ['review backoff.go', 'review retry.go']);
});

scene('guard: Reconcile saves held text under autosave, also if its tab has been closed', setUp, async () => {
  await code.prepend('retry.go', '// Still open.');
  await code.prepend('backoff.go', '// Since closed.');
  await strandTicket();
  await code.set('files.autoSave', 'afterDelay'); // Only now, or it would be luck whether any text is unsaved.
  await code.command('workbench.action.closeActiveEditor');
  await code.gone('.tab:has-text("backoff.go")');
  assert.doesNotMatch(disk('backoff.go') + disk('retry.go'), /Since closed|Still open/);

  await (await code.notification(admissionError)).getByText('Reconcile', { exact: true }).click();
  await expectOnDisk('backoff.go', 'Since closed');
  await expectOnDisk('retry.go', 'Still open');
});

scene('guard: a block that ends elsewhere takes its notice along, and leaves the keyboard where it is', setUp, async () => {
  await strandTicket();
  await code.notification(admissionError);
  for (const path of ['retry.go', 'backoff.go']) {
    await code.open(path);
    await code.see(`.tab.active ${readOnly}`);
  }
  await code.command('workbench.action.findInFiles');
  await code.see('.search-view textarea:focus');
  await reconcileElsewhere();
  await code.gone(`.tab ${readOnly}`);
  await code.see('.tab.active', 'backoff.go');
  await code.see('.search-view textarea:focus');
  await eventually(async () => {
    assert.doesNotMatch((await code.notifications()).join(), /read-only/); // VS Code shows any progress for a least time.
  });
});

scene('guard: a change of tab just as a block ends leaves no file locked', setUp, async () => {
  await code.open('escrow.modality');
  await code.open('retry.go');
  await strandTicket();
  await code.see(`.tab.active ${readOnly}`);
  // Stands in for the command that unlocks, once, and changes tabs first, as a user can while that is on its way.
  await code.evaluate((vscode, other) => {
    const unlock = 'workbench.action.files.resetActiveEditorReadonlyInSession';
    const standIn = vscode.commands.registerCommand(unlock, async () => {
      standIn.dispose();
      await vscode.window.showTextDocument(vscode.Uri.file(other));
      await vscode.commands.executeCommand(unlock);
    });
  }, resolve('escrow.modality'));
  await reconcileElsewhere();
  await code.see('.tab.active', 'escrow.modality');
  await code.gone(`.tab ${readOnly}`);
});

scene('guard: Save Anyway saves all the held text, whichever tab is in front', setUp, async () => {
  await code.showViews();
  await code.prepend('backoff.go', '// In the background.');
  await code.prepend('retry.go', '// Overridden.');
  await strandTicket();
  await code.open('escrow.modality');

  await (await code.notification(admissionError)).getByText('Save Anyway').click();
  await expectOnDisk('retry.go', 'Overridden');
  await expectOnDisk('backoff.go', 'In the background');
  await code.row(/retry.go\s*unreserved write/);
  await code.see('.tab.active', 'escrow.modality');
  await code.status('blocked');
  await code.command('synthls.contract.reconcile');
  await code.status('ready');
});

scene('guard: a save that outlasts its ticket locks nothing', setUp, async () => {
  const script = join(homedir(), 'late-reports');
  const command = [process.execPath, join(__dirname, 'late-reports.js'), locate('synthls')].map((word) => `'${word}'`);
  writeFileSync(script, `#!/bin/sh\nexec ${command.join(' ')} "$@"\n`, { mode: 0o755 });
  await code.set('synthls.server.path', script);
  await code.prepend('retry.go', '// Reported late.');
  await code.save();
  assert.deepEqual(changes(), ['review retry.go']);
  await code.status('ready');
  await code.prepend('backoff.go', '// Still writable.');
  assert.deepEqual(await code.notifications(), []);
});

scene('guard: a server that dies', setUp, async () => {
  const first = await code.serverPid();
  process.kill(first, 'SIGKILL');
  await eventually(async () => {
    assert.notEqual(await code.serverPid(), first);
  });
  await code.status('ready');
  await code.prepend('retry.go', '// After the crash.');
  await code.save();
  assert.deepEqual(changes(), ['review retry.go']);

  await code.showViews();
  await code.set('synthls.server.path', 'no-such-synthls');
  await code.status('unguarded');
  await code.prepend('retry.go', '// No server.');
  await code.save();
  await code.notification('this save is unguarded');
  assert.match(disk('retry.go'), /No server/);
  await code.see('.pane-body', 'The server is not running.');
  await code.open('escrow.modality');
  await code.command('synthls.showModel');
  await shown(code.webview().getByText('No picture: the server is not running.'));

  await code.set('synthls.server.path', undefined);
  await code.status('ready');
  await shown(code.webview().getByText('The contract does not pass'));
});
