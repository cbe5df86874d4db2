// What a save leaves to be done, and settling it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { code, scene } from '../session';
import { changes, disk, expectOnDisk, shell, shown, write } from '../world';

const commit = () => spawnSync('git', ['commit', '--all', '--allow-empty', '--message=Work'], { encoding: 'utf8' });

function surfaces(...ids: string[]): string {
  const command = (id: string) => `["sh", "-c", "echo ${id} speaks; ! grep -q ${id}-breaker retry.go"]`;
  return ids.map((id) => `[[surfaces]]\nid = "${id}"\npaths = ["**/*.go"]\ncommands = [${command(id)}]\n`).join('\n');
}

const setUp = { files: { '.synthls.toml': surfaces('unit', 'go') }, prepare: () => shell('synthls', 'init', '--hook') };

/** Puts a new first line into a project's retry.go, under a ticket. Unlike a save's, that one has no deadline to miss. */
function change(line: string, project = '.'): void {
  write(join(homedir(), 'changed'), `${line}\n${disk(join(project, 'retry.go'))}`);
  shell('synthls', '--cwd', project, 'contract', 'exec', '--', 'cp', join(homedir(), 'changed'), 'retry.go');
}

scene('aftercare: format-on-save and Save All', setUp, async () => {
  await code.set('editor.formatOnSave', true);
  await code.prepend('retry.synth.json', '');
  await code.prepend('rules/post.modality', 'formula   spaced   {true}');
  await code.prepend('retry.go', '// Saved with the rest.');
  await code.saveAll();
  assert.deepEqual(changes(), ['review retry.go', 'review retry.synth.json', 'review rules/post.modality']);
  assert.match(disk('rules/post.modality'), /^formula spaced \{/);
  await code.expectNoAlarm();

  // A second formatter for JSON would stop format-on-save until the user picks one.
  await code.open('retry.synth.json');
  await code.command('editor.action.formatDocument');
  await code.save();
  assert.match(disk('retry.synth.json'), /"source_paths": \[\n/);
});

scene('aftercare: autosave and a write from outside raise no alarm', setUp, async () => {
  await code.notice();
  await code.set('files.autoSaveDelay', 200);
  await code.set('files.autoSave', 'afterDelay');
  await code.showViews();
  for (const line of ['// One.', '// Two.']) {
    await code.prepend('retry.go', line);
    await expectOnDisk('retry.go', line);
  }
  await code.notice();
  assert.deepEqual(changes(), ['review retry.go']);

  write('notes.md', 'From outside.\n');
  await code.row(/notes.md\s*unreserved write/);
  await code.status('ready');
  await code.expectNoAlarm();
});

function forgetSetUp(): void {
  shell('git', 'rm', '.synthls.toml');
  commit();
}

scene('aftercare: setting up, from the palette', { prepare: forgetSetUp }, async () => {
  await code.open('escrow.modality');
  await code.status(/own files only.*commits not gated/);
  await code.palette('Synthls: Set Up This Workspace');
  await code.pick('with a pre-commit hook');
  await code.status(/ready[^(]*$/);
  await expectOnDisk('.git/hooks/pre-commit', 'gate');
});

scene('aftercare: a review in its diff, validations one by one, a waiver, and the hook', setUp, async () => {
  await code.showViews();
  change('// A unit-breaker.');
  await code.clickRow(/^\s*unit\s*validation/, 'Run This Validation');
  await code.status('1 failed');
  await code.row(/go\s*validation\s*$/);
  assert.match(commit().stderr, /retry\.go/);

  await code.clickRow(/unit\s*validation failed/);
  await code.see('.monaco-editor[data-uri^="synthls-review"] .view-line', 'unit speaks');
  await code.clickRow(/retry.go\s*review/);
  await code.see('.monaco-diff-editor .modified .view-line', 'unit-breaker');
  await code.screenshot('review');
  await code.editorAction('Mark as Reviewed');
  await code.gone('.monaco-diff-editor');
  assert.deepEqual(changes(), []);

  await code.clickRow(/unit\s*validation failed/, 'Waive Obligation');
  await code.answer('Why is this obligation waived?', 'only a comment');
  await code.status(/ready(, \d+ pending)?\s*$/);
  await code.command('synthls.contract.rerun');
  await code.status(/ready\s*$/);
  const { status, stderr } = commit();
  assert.equal(status, 0, stderr);
});

scene('aftercare: Run Pending Validations runs them all, whichever row is selected', setUp, async () => {
  await code.showViews();
  change('// Harmless.');
  await code.status('3 pending');
  await code.clickRow(/retry.go\s*review/);
  await code.see('.monaco-diff-editor');
  await code.viewAction('Obligations', 'Run Pending Validations');
  await code.status('1 pending');
  await code.expectNoAlarm();
});

scene('aftercare: marking an outdated review opens the new diff', setUp, async () => {
  await code.showViews();
  change('// Read.');
  await code.clickRow(/retry.go\s*review/);
  await code.see('.monaco-diff-editor .modified .view-line', 'Read.');
  write('retry.go', `// Unread.\n${disk('retry.go')}`);
  await code.editorAction('Mark as Reviewed');
  await code.see('.monaco-diff-editor .modified .view-line', 'Unread.');
  assert.doesNotMatch((await code.notifications()).join(), /--|synthls contract/);
  assert.notDeepEqual(changes(), []);
});

scene('aftercare: a stale staged text shows in the status and the list, with a button that settles it', setUp, async () => {
  const committed = disk('notes.md');
  await code.showViews();
  await code.status(/ready\s*$/);
  await code.notice();
  const blob = spawnSync('git', ['hash-object', '-w', '--stdin'], { input: `${committed}Only in the index.\n`, encoding: 'utf8' }).stdout.trim();
  shell('git', 'update-index', '--cacheinfo', `100644,${blob},notes.md`);
  await code.status('1 pending');
  await code.clickRow(/notes.md\s*review of the staged text/);
  await code.see('.monaco-diff-editor .modified .view-line', 'Only in the index.');
  await code.screenshot('staged');
  await code.clickRow(/notes.md\s*review of the staged text/, 'Mark as Reviewed');
  await shown((await code.status(/ready\s*$/)).locator('.codicon-check'));
  shell('git', 'commit', '--message=Staged');
});

/** Makes a folder that holds two projects, and is none itself. */
function makeTwoProjects(): void {
  for (const name of ['api', 'web']) {
    shell('git', 'clone', '.', `../projects/${name}`);
    shell('synthls', 'init', '--hook', '--cwd', `../projects/${name}`);
  }
  process.chdir('../projects');
}

scene('aftercare: rows, status and buttons cover several projects, and a reload forgets nothing', { ...setUp, prepare: makeTwoProjects }, async () => {
  await code.showViews();
  change('// A unit-breaker.', 'web');
  change('// Harmless.', 'api');
  await code.status('6 pending');
  await code.viewAction('Obligations', 'Run Pending Validations');
  await code.status('2 pending, 1 failed');
  await code.row(/unit\s*web · validation failed/);
  await code.idle();
  await code.command('workbench.action.closeAllEditors');

  await code.open('api/escrow.modality');
  await code.command('synthls.showModel');
  await shown(code.webview().getByText('The contract does not pass'));
  await code.reload();
  await shown(code.webview().getByText('The contract does not pass'));
  await shown((await code.status('2 pending, 1 failed')).locator('.codicon-error'));
  await code.showViews();
  await code.row(/retry.go\s*api · review/);
  await code.row(/retry.go\s*web · review/);
  await code.see('.codelens-decoration', /^rules satisfied.*List obligations/); // In a narrow editor, the verdict is what fits.
  await code.screenshot('projects');
  await code.viewAction('Obligations', 'Mark All as Reviewed');
  await code.status(/ready, 1 failed\s*$/);
});
