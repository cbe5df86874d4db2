// From a spec, or from branches, to an applied change.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { code, scene } from '../session';
import { disk, eventually, expectOnDisk, shell, write } from '../world';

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

  await code.prepend('retry.go', '// Unsaved.');
  await code.command('synthls.proposal.apply', { uri: pathToFileURL('.').href, proposal_id: proposals()[0]?.id });
  await code.notification('unsaved');
  await code.command('workbench.action.files.revert');
  await code.clickRow(/three-retries\s*accepted/, 'Apply Proposal');
  await code.row(/three-retries\s*applied/);
  await code.see('.view-line', 'return 3');
});

function makeBranches(): void {
  for (const delay of ['60', '80']) {
    shell('git', 'switch', '--create', `delay-${delay}`, 'main');
    write('backoff.go', disk('backoff.go').replace('50', delay));
    shell('git', 'commit', '--all', `--message=Wait ${delay} ms`);
  }
  shell('git', 'switch', 'main');
  write('fixes.synth.json', shell('synthls', 'synthesize', 'init', '--ref', 'delay-60', '--ref', 'delay-80', '--', 'grep', '-q', '80', 'backoff.go'));
}

scene('proposals: compare branches', { prepare: makeBranches }, async () => {
  await code.showViews();
  await code.open('fixes.synth.json');
  await code.click('.codelens-decoration a', 'Compare branches');
  await code.pick('Wait 60 ms');
  await code.pick('Wait 80 ms');
  await code.press('Enter');
  await code.pick('This workspace');
  await code.webview().locator('table', { hasText: 'delay-60' }).first().waitFor();
  await code.clickRow(/delay-80\s*ready for human/, 'Accept Proposal');
  await code.clickRow(/delay-80\s*accepted/, 'Apply Proposal');
  await expectOnDisk('backoff.go', '= 80');
});
