// From a spec, or from branches, to an applied change.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { code, scene } from '../session';
import { disk, eventually, expectOnDisk, shell, shown, write } from '../world';

function proposals(): { id: string; status: string }[] {
  return (JSON.parse(shell('synthls', 'workstream', 'proposals', 'list', '--json')) as { proposals: { id: string; status: string }[] }).proposals;
}

const expectButtons = (...want: string[]) =>
  eventually(async () => {
    const titles = await code.page.locator('.editor-actions [aria-label$=" Proposal"]').evaluateAll((buttons: { ariaLabel: string }[]) => buttons.map((b) => b.ariaLabel));
    assert.deepEqual(titles, want.map((verb) => `${verb} Proposal`));
  });

function writeSpecOfTwoFiles(): void {
  const spec = JSON.parse(disk('retry.synth.json')) as { mutation_paths: string[]; programs: { operations: object[] }[] };
  spec.mutation_paths.push('backoff.go');
  spec.programs[1]?.operations.push({ kind: 'replace_text', path: 'backoff.go', old: '50', new: '75' });
  write('two.synth.json', JSON.stringify({ ...spec, id: 'two-files' }));
}

scene('proposals: run after inspect, and decide a diff of two files here or in a terminal', { prepare: writeSpecOfTwoFiles }, async () => {
  await code.showViews();
  await code.open('two.synth.json');
  await code.command('synthls.inspect');
  await code.see('.view-line', '"digest"');
  await code.command('synthls.run');
  await code.see('.tab.active', 'report.md');
  await code.clickRow(/three-retries\s*ready for human/);
  await code.see('.multiDiffEditor .view-line', 'return 3');
  await code.see('.multiDiffEditor .view-line', '= 75');
  await expectButtons('Accept', 'Reject');
  await code.editorAction('Accept Proposal');
  await expectButtons('Apply', 'Reject');

  const id = proposals()[0]?.id ?? '';
  shell('synthls', 'workstream', 'proposals', 'reject', id);
  await code.row(new RegExp(String.raw`rejected · \d+:\d+.* · ${id}`));
  await expectButtons();
});

scene('proposals: a double click runs once; diff, accept, apply', {}, async () => {
  await code.showViews();
  await code.open('retry.synth.json');
  await code.see('.codelens-decoration a', /^run/i);
  await code.idle();
  await (await code.see('.codelens-decoration a', /^run/i)).dblclick();
  await code.see('.tab.active', 'report.md');
  await code.open('retry.synth.json');
  await code.see('.codelens-decoration', /one-retry.*40/);
  await code.idle();
  assert.equal(proposals().length, 1);

  await code.clickRow(/three-retries\s*ready for human/);
  await code.see('.monaco-diff-editor .modified .view-line', 'return 3');
  await expectButtons('Accept', 'Reject');
  await code.screenshot('diff');
  await code.editorAction('Accept Proposal');
  await code.row(/three-retries\s*accepted/);

  await code.prepend('retry.synth.json', '');
  await code.save(); // The spec is none of the sources that the proposal rests on.
  await code.prepend('retry.go', '// Unsaved.');
  await code.command('synthls.proposal.apply', { uri: pathToFileURL('.').href, proposal_id: proposals()[0]?.id });
  await code.notification('unsaved');
  await code.command('workbench.action.files.revert');
  await code.clickRow(/three-retries\s*accepted/, 'Apply Proposal');
  await code.row(/three-retries\s*applied/);
  await code.see('.view-line', 'return 3');
});

/** Makes two branches that mend the delay, and one that does not. */
function makeBranches(): void {
  for (const [name, delay] of Object.entries({ 'too-short': '60', bare: '80', explained: '80 // The server asks for this.' })) {
    shell('git', 'switch', '--create', name, 'main');
    write('backoff.go', disk('backoff.go').replace('50', delay));
    shell('git', 'commit', '--all', '--message=Wait longer');
  }
  shell('git', 'switch', 'main');
}

async function tickBranches(...names: string[]): Promise<void> {
  for (const name of names) {
    await code.pick(name);
  }
  await code.see('.quick-input-count', `${names.length} Selected`);
  await code.click('.quick-input-action .monaco-button', 'OK');
}

const testedByMake = { files: { '.synthls.toml': '[[surfaces]]\nid = "go"\npaths = ["**/*.go"]\ncommands = [["make", "test"]]\n' }, prepare: makeBranches };

scene('compare: from any file, tick branches, confirm the command, read the report, pick another, apply', testedByMake, async () => {
  await code.open('retry.go');
  await code.palette('Synthls: Compare Branches');
  await tickBranches('too-short', 'bare', 'explained');
  assert.equal(await (await code.question('The command that runs the tests')).inputValue(), 'make test');
  await code.screenshot('command');
  await code.answer('The command that runs the tests', 'grep -q 80 backoff.go');
  await shown(code.webview().locator('table', { hasText: 'too-short' }).first());
  assert.doesNotMatch(await code.webview().locator('body').innerText(), /synthls (workstream|synthesize)/);
  const winner = await code.notification('Apply bare to your files?');
  await code.screenshot('comparison');
  await winner.getByRole('button', { name: 'Pick Another' }).click();
  await code.pick('explained');
  await (await code.notification('Apply explained to your files?')).getByRole('button', { name: 'Apply' }).click();
  await expectOnDisk('backoff.go', '= 80 // The server asks');
});

function writeEvaluation(): void {
  makeBranches();
  write('fixes.synth.json', shell('synthls', 'synthesize', 'init', '--ref', 'bare', '--', 'grep', '-q', '80', 'backoff.go'));
}

scene('compare: the play button of an evaluation compares by its checks', { prepare: writeEvaluation }, async () => {
  await code.open('fixes.synth.json');
  await code.editorAction('Run Spec');
  await tickBranches('too-short', 'bare');
  await code.row(/bare\s*ready for human/);
  await shown(code.webview().locator('table').first()); // The report takes the keyboard as it loads.
  await code.idle();

  // The question soon leaves the screen, so all that it offers can be had later too.
  await code.command('notifications.clearAll');
  const picking = code.command('synthls.pick');
  await code.pick('too-short');
  await picking;
  await (await code.notification('Apply too-short to your files?')).getByRole('button', { name: 'Show Diff' }).click();
  await code.see('.monaco-diff-editor .modified .view-line', '= 60');
});
