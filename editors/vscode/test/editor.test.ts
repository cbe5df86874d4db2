// One session, scene after scene: starting code-server costs more than all of them.
// `go test ./editors/` supplies the workspace as the current directory, and the package as SYNTHLS_VSIX.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import type { Obligation } from '../src/protocol';
import { Workbench, disk, eventually, locate, shell } from './workbench';

const admissionError = 'change contract mutation admission: effect observation requires reconciliation';
const readOnly = '[aria-label*="Read-only"]';
const alarm = '.codicon-warning, .codicon-error';

const code = new Workbench();
let failed = false;

function scene(name: string, play: () => Promise<void>): void {
  test(name, async (t) => {
    if (failed) {
      t.skip('an earlier scene failed');
      return;
    }
    try {
      await Promise.race([play(), code.missedDeadline]);
      await code.tidy();
    } catch (error) {
      failed = true;
      await code.screenshot('failure');
      t.diagnostic(await code.page.locator('body').innerText());
      throw error;
    }
  });
}

/** Asks the command line for the open reviews and unreserved writes, as "kind target". */
function changes(): string[] {
  const printed = shell('synthls', 'contract', 'obligations', '--json');
  const { obligations } = JSON.parse(printed) as { obligations: Obligation[] };
  const open = obligations.filter(({ kind, status }) => kind !== 'validation' && status === 'pending');
  return open.map(({ kind, target }) => `${kind} ${target}`).sort();
}

const expectChanges = (...want: string[]) =>
  eventually(() => {
    assert.deepEqual(changes(), want);
  });

const expectOnDisk = (path: string, text: RegExp) =>
  eventually(() => {
    assert.match(disk(path), text);
  });

async function reviewAll(): Promise<void> {
  await code.gone('.tab.dirty'); // A save that is reported afterwards would open its review again.
  await code.command('Synthls: Mark All as Reviewed');
  await expectChanges();
}

async function expectNoAlarm(): Promise<void> {
  await code.command('Notifications: Show Notifications');
  await code.see('.notifications-center');
  assert.deepEqual(await code.page.locator(`.notification-list-item:has(${alarm})`).allInnerTexts(), []);
  await code.command('Notifications: Hide Notifications');
}

/** Leaves a ticket pending: the command under it changes a file and then kills its holder. */
async function strandTicket(): Promise<void> {
  spawnSync('synthls', ['contract', 'exec', '--', 'sh', '-c', 'echo more >> notes.md; kill -9 $PPID']);
  await code.status('blocked');
}

/** A chain of states with loops at its start. Its last edge, one more, is the only one that can STOP. */
function bigModel(chain: number, loops: number, formula: string): string {
  const edges = [
    ...Array.from({ length: chain }, (_, i) => `s${i} --> s${i + 1}: -STOP`),
    ...Array.from({ length: loops }, (_, i) => `s0 --> s0: +L${i} -STOP`),
    `s${chain} --> s${chain}: +STOP`,
  ];
  return `model Big { initial s0 part flow {\n${edges.join('\n')}\n} }\nrule r { formula { ${formula} } }\n`;
}

before(async () => {
  const { SYNTHLS_VSIX, XDG_CONFIG_HOME, XDG_DATA_HOME } = process.env;
  assert(SYNTHLS_VSIX && XDG_CONFIG_HOME && XDG_DATA_HOME, 'run this through `go test ./editors/`');
  // With the file store, the editor and the command line see one contract.
  mkdirSync(join(XDG_CONFIG_HOME, 'synthls'), { recursive: true });
  writeFileSync(
    join(XDG_CONFIG_HOME, 'synthls', 'config.toml'),
    `[options]\nchange_contract_store_mode = "file"\ndata_directory = "${XDG_DATA_HOME}/synthls"\n`,
  );
  shell('git', 'switch', '--create', 'other');
  writeFileSync('jitter.go', 'package retry\n');
  appendFileSync('backoff.go', '// On the other branch.\n');
  shell('git', 'add', '.');
  shell('git', 'commit', '--message=Diverge');
  shell('git', 'switch', 'main');
  writeFileSync('wide.modality', bigModel(2, 198, 'always([+STOP] false)'));
  writeFileSync('long.modality', bigModel(249, 0, 'always([+STOP] false)'));
  writeFileSync('sound.modality', bigModel(201, 0, 'eventually(<+STOP> true)'));
  await code.start(SYNTHLS_VSIX);
});

after(() => code.stop());

scene('an untrusted workspace gets diagnostics and runs nothing', async () => {
  await code.status('restricted');
  await code.open('escrow.modality');
  await code.see('.squiggly-error');
  await code.open('retry.synth.json');
  await code.see('.codelens-decoration', /inspect/i);
  assert.equal(await code.page.locator('.codelens-decoration', { hasText: /run/i }).count(), 0);
  await code.screenshot('untrusted');

  await (await code.status('restricted')).click();
  await code.page.getByRole('button', { name: /^Trust/ }).first().click();
  await code.status('ready');
  await code.page.keyboard.press('Escape');
});

scene('the picture follows the text, and labels stay text', async () => {
  await code.command('View: Toggle Primary Side Bar Visibility');
  await code.open('escrow.modality', 9);
  await code.command('Synthls: Show Model Picture');
  const picture = code.webview();
  await picture.getByRole('button', { name: 'buyer_releases fails' }).waitFor();
  const trace = await picture.locator('.trace title').allTextContents();
  assert.deepEqual(trace, ['open->funded', 'funded->shipped', 'shipped->closed']);
  await code.see('.codelens-decoration', 'fails');
  await code.screenshot('picture');

  await picture.locator('.trace text', { hasText: '+SHIP' }).click();
  await code.see('.statusbar-item', 'Ln 6, Col 1');

  const label = String.raw`+sets(/note, "<b>&amp;\N</b>")`;
  await code.page.keyboard.insertText(`open --> open: -RELEASE ${label}\n`);
  await picture.locator('text', { hasText: label }).waitFor();
  await code.revert();
});

scene('of a model with too many edges, only the counterexample is drawn', async () => {
  await code.open('wide.modality');
  await code.command('Synthls: Show Model Picture');
  const picture = code.webview();
  const edges = picture.locator('[id^="edge-"] title');
  await picture.getByText('201 edges are too many to draw, so this is only the counterexample.').waitFor();
  assert.deepEqual(await edges.allTextContents(), ['s0->s1', 's1->s2', 's2->s2']);

  await code.open('long.modality');
  await picture.getByText('250 edges are too many to draw, so this is only the last 200 steps').waitFor();
  const drawn = await edges.allTextContents();
  assert.deepEqual([drawn.length, drawn[0], drawn.at(-1)], [200, 's50->s51', 's249->s249']);

  await code.open('sound.modality');
  await picture.getByText('202 edges are too many to draw: the limit is 200.').waitFor();
  assert.equal(await picture.locator('svg').count(), 0);
});

scene('a malformed fact, its quick fix, and the bundle', async () => {
  await code.open('source/post.txt', 2);
  await code.page.keyboard.type('Source fact: +sets(/posts/body');
  await code.see('.squiggly-warning');
  await code.codeAction('Add the missing )');
  await code.see('.view-line', 'Source fact: +sets(/posts/body)');
  await code.gone('.squiggly-warning');
  await code.save();
  await (await code.status('1 pending')).click();
  await code.row(/source\/post.txt\s*review/);

  await code.command('Synthls: Write Review Bundle');
  await code.see('.view-line', '# Modality Synthesis Review Bundle');
  assert.match(disk('review/post.md'), /Verifier result: passed/);
  assert.match(disk('model/post.modality'), /\+POST \+signed_by/);
  await code.screenshot('bundle');
});

scene('a Markdown file is served from its first source line on', async () => {
  await code.open('notes.md', 2);
  await code.page.keyboard.type('> - [x] **Source fact:** +sets()');
  await code.see('.squiggly-warning');
  await code.revert();
  await code.gone('.squiggly-warning');
});

scene('a proposal of two files, rejected from the palette', async () => {
  const spec = JSON.parse(disk('retry.synth.json')) as { mutation_paths: string[]; programs: { operations: object[] }[] };
  spec.mutation_paths.push('backoff.go');
  spec.programs[1]?.operations.push({ kind: 'replace_text', path: 'backoff.go', old: '50', new: '75' });
  await code.open('retry.synth.json');
  await code.page.keyboard.press('ControlOrMeta+a');
  await code.page.keyboard.insertText(JSON.stringify(spec));
  await code.command('Synthls: Run Spec');
  await (await code.row(/three-retries\s*ready for human/)).click();
  await code.see('.multiDiffEditor .view-line', 'return 3');
  await code.see('.multiDiffEditor .view-line', '= 75');
  await code.screenshot('changes');

  await code.open('retry.synth.json');
  await code.revert();
  await code.open('notes.md');
  await code.command('Synthls: Reject Proposal');
  await (await code.see('.quick-input-list .monaco-list-row', 'three-retries')).click();
  await code.row(/three-retries\s*rejected/);
});

scene('run, diff, accept, apply', async () => {
  await code.open('retry.synth.json');
  await (await code.see('.codelens-decoration a', /^run/i)).click();
  await code.webview().locator('table', { hasText: 'three-retries' }).first().waitFor();
  await code.screenshot('report');
  await code.open('retry.synth.json');
  await code.see('.codelens-decoration', /one-retry.*40/);
  await code.tidy();

  await (await code.row(/three-retries\s*ready for human/)).click();
  await code.see('.monaco-diff-editor .modified .view-line', 'return 3');
  await code.screenshot('diff');
  await code.page.locator('.editor-actions').getByRole('button', { name: 'Accept Proposal' }).click();

  await code.prepend('retry.go', '// Unsaved.');
  await code.rowAction(/three-retries\s*accepted/, 'Apply Proposal');
  await code.toast('unsaved');
  await code.open('retry.go');
  await code.revert();
  await code.rowAction(/three-retries\s*accepted/, 'Apply Proposal');
  await code.row(/three-retries\s*applied/);
  await code.see('.view-line', 'return 3');
  await reviewAll();
});

scene('a guarded save of a Go file, and its obligations', async () => {
  await code.prepend('retry.go', '// Guarded.');
  await code.save();
  await expectChanges('review retry.go');
  await code.screenshot('obligations');
  await code.rowAction(/retry.go\s*review/, 'Waive Obligation');
  await code.page.locator('.quick-input-box input').fill('only a comment');
  await code.page.keyboard.press('Enter');
  await expectChanges();
  await code.command('Synthls: Run Pending Validations');
  await code.status(/ready\s*$/);
});

scene('a blocked save, reconcile, save', async () => {
  await code.prepend('backoff.go', '// Held back.');
  await strandTicket();
  await code.toast(admissionError);
  await code.screenshot('blocked');
  await code.save();
  await code.command('File: Save All Files');
  await code.open('escrow.modality');
  await code.see(`.tab.active ${readOnly}`);
  assert.doesNotMatch(disk('backoff.go'), /Held back/);

  await (await code.status('blocked')).click();
  await code.status('ready');
  await code.gone(`.tab ${readOnly}`);
  await code.command('File: Save All Files');
  await expectOnDisk('backoff.go', /Held back/);
  await code.row(/backoff.go\s*review/);
  await reviewAll();
});

scene('a block that ends elsewhere leaves the tabs and the keyboard where they are', async () => {
  await strandTicket();
  for (const path of ['retry.go', 'backoff.go']) {
    await code.open(path);
    await code.see(`.tab.active ${readOnly}`);
  }
  await code.command('Search: Find in Files');
  await code.see('.search-view textarea:focus');
  shell('synthls', 'contract', 'reconcile');
  await code.gone(`.tab ${readOnly}`);
  await code.see('.tab.active', 'backoff.go');
  await code.see('.search-view textarea:focus');
  await (await code.status('ready')).click();
});

scene('a change of tab just as a block ends leaves no file locked', async () => {
  await code.open('notes.md');
  await code.open('retry.go');
  await strandTicket();
  await code.see(`.tab.active ${readOnly}`);
  await code.withExtensionsStopped(async () => {
    shell('synthls', 'contract', 'reconcile');
    await setTimeout(2000); // For the news to come first. If it does not, the scene proves less but still passes.
    await (await code.see('.tab', 'notes.md')).click();
    await code.see('.tab.active', 'notes.md');
  });
  await code.status('ready');
  await code.gone(`.tab ${readOnly}`);
  await reviewAll();
});

scene('an override, and a tab not shown since the block began, get through as unreserved writes', async () => {
  await code.prepend('backoff.go', '// In the background.');
  await code.prepend('retry.go', '// Overridden.');
  await strandTicket();
  await (await code.toast(admissionError)).getByRole('button', { name: 'Save Anyway' }).click();
  await expectOnDisk('retry.go', /Overridden/);
  await code.row(/retry.go\s*unreserved write/);
  await code.see(`.tab.active ${readOnly}`);
  assert.equal(await code.page.locator(`.tab.dirty ${readOnly}`).count(), 0);
  await code.command('File: Save All Files');
  await code.toast('backoff.go was saved without a ticket');
  await expectOnDisk('backoff.go', /In the background/);
  await code.row(/backoff.go\s*unreserved write/);
  await code.status('blocked');
  await code.command('Synthls: Reconcile Pending Ticket');
  await code.status('ready');
  await reviewAll();
});

scene('a save that outlasts its ticket locks nothing', async () => {
  const script = join(homedir(), 'late-reports');
  const command = [process.execPath, join(__dirname, 'late-reports.js'), locate('synthls')].map((word) => `'${word}'`);
  writeFileSync(script, `#!/bin/sh\nexec ${command.join(' ')}\n`, { mode: 0o755 });
  await code.useServer(script);
  await code.prepend('retry.go', '// Reported late.');
  await code.save();
  await code.row(/retry.go\s*review/);
  await code.status('ready');
  await code.prepend('backoff.go', '// Still writable.');
  await code.revert();
  await expectNoAlarm();
  await code.useServer('');
  await reviewAll();
});

scene('a server that dies', async () => {
  const first = code.synthlsPid();
  process.kill(first, 'SIGKILL');
  await code.newServer(first);
  await code.prepend('retry.go', '// After the crash.');
  await code.save();
  await expectChanges('review retry.go');

  code.configure({ 'synthls.server.path': 'no-such-synthls' });
  await code.status('unguarded');
  await code.prepend('retry.go', '// No server.');
  await code.save();
  await code.toast('this save is unguarded');
  await expectOnDisk('retry.go', /No server/);
  await code.see('.pane-body', 'The server is not running.');
  await code.screenshot('dead');
  await code.open('escrow.modality');
  await code.command('Synthls: Show Model Picture');
  await code.webview().getByText('No picture: the server is not running.').waitFor();

  code.configure({ 'synthls.server.path': locate('synthls') });
  await code.status('ready');
});

scene('an ordinary day: format-on-save, Save All, autosave, a checkout', async () => {
  code.configure({ 'editor.formatOnSave': true, 'editor.lineNumbers': 'off' });
  await code.open('retry.synth.json');
  await code.gone('.line-numbers'); // The settings have arrived.
  await (await code.status('ready')).click();
  await reviewAll();
  await code.tidy();

  await code.prepend('rules/post.modality', 'formula   spaced   {true}');
  await code.open('retry.synth.json');
  await code.page.keyboard.insertText('     ');
  await code.prepend('retry.go', '// Saved with the rest.');
  await code.command('File: Save All Files');
  await expectChanges('review retry.go', 'review retry.synth.json', 'review rules/post.modality');
  assert.match(disk('rules/post.modality'), /^formula spaced \{/);
  assert.match(disk('retry.synth.json'), /"source_paths": \[\n/); // By VS Code's own JSON formatter.
  await reviewAll();

  await code.command('File: Toggle Auto Save');
  for (const line of ['// One.', '// Two.', '// Three.']) {
    await code.prepend('retry.go', line);
    await expectOnDisk('retry.go', new RegExp(line));
  }
  await expectChanges('review retry.go');
  await reviewAll();

  shell('git', 'add', '.');
  shell('git', 'commit', '--message=Work');
  shell('git', 'switch', 'other');
  await code.row(/unreserved write/);
  await code.prepend('jitter.go', '// After the checkout.');
  await expectOnDisk('jitter.go', /After the checkout/);

  await code.status('ready');
  await expectNoAlarm();
});
