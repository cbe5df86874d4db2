// What a save leaves to be done, and settling it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { code, scene } from '../session';
import { changes, disk, expectOnDisk, shell, write } from '../world';

const commit = () => spawnSync('git', ['commit', '--all', '--allow-empty', '--message=Work'], { encoding: 'utf8' });

function surfaces(...ids: string[]): string {
  const command = (id: string) => `["sh", "-c", "echo ${id} speaks; ! grep -q ${id}-breaker retry.go"]`;
  return ids.map((id) => `[[surfaces]]\nid = "${id}"\npaths = ["**/*.go"]\ncommands = [${command(id)}]\n`).join('\n');
}

const setUp = { files: { '.synthls.toml': surfaces('unit', 'go') }, prepare: () => shell('synthls', 'init', '--hook') };

async function saveLine(path: string, line: string): Promise<void> {
  await code.prepend(path, line);
  await code.save();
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
  await code.status('own files only');
  await code.palette('Synthls: Set Up This Workspace');
  await code.pick('with a pre-commit hook');
  await code.status(/ready[^(]*$/);
  await expectOnDisk('.git/hooks/pre-commit', 'gate');
});

scene('aftercare: a review in its diff, validations one by one, a waiver, and the hook', setUp, async () => {
  await code.showViews();
  await saveLine('retry.go', '// A unit-breaker.');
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
  await saveLine('retry.go', '// Harmless.');
  await code.status('3 pending');
  await code.clickRow(/retry.go\s*review/);
  await code.see('.monaco-diff-editor');
  await code.viewAction('Obligations', 'Run Pending Validations');
  await code.status('1 pending');
  await code.expectNoAlarm();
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
  await saveLine('web/retry.go', '// A unit-breaker.');
  await saveLine('api/retry.go', '// Harmless.');
  await code.status('6 pending');
  await code.viewAction('Obligations', 'Run Pending Validations');
  await code.status('2 pending, 1 failed');
  await code.row(/unit\s*web · validation failed/);
  await code.idle();
  await code.command('workbench.action.closeAllEditors');

  await code.open('api/escrow.modality');
  await code.command('synthls.showModel');
  await code.webview().getByText('1 of 2 rules fails').waitFor();
  await code.reload();
  await code.webview().getByText('1 of 2 rules fails').waitFor();
  await (await code.status('2 pending, 1 failed')).locator('.codicon-error').waitFor();
  await code.showViews();
  await code.row(/retry.go\s*api · review/);
  await code.row(/retry.go\s*web · review/);
  await code.screenshot('projects');
  await code.viewAction('Obligations', 'Mark All as Reviewed');
  await code.status(/ready, 1 failed\s*$/);
});
