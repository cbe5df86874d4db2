// Typing on the keyboard, with suggestions and auto-closing on.
import assert from 'node:assert/strict';
import { code, scene } from '../session';
import { disk, shell, write } from '../world';

const shop = 'model Shop {\n  q0 --> q10: +PAY_OUT +REFUND +signed_by(/users/a.id)\n  \n}\n';

async function expectText(part: string): Promise<void> {
  const text = await code.text();
  assert(text.includes(part), `the editor lacks ${part}:\n${text}`);
}

scene('typing: Enter starts a new line, whatever is suggested', { files: { 'shop/shop.modality': shop, 'facts.txt': '' } }, async () => {
  await code.open('shop/shop.modality', 3);
  for (const [line, suggested] of [['q10 --> q1', 'q10'], ['q0 --> q2: +PAY', 'PAY_OUT']] as const) {
    await code.type(line);
    await code.suggested(suggested);
    await code.press('Enter');
  }
  await code.type('q0 --> q4: +REF');
  await code.accept('REFUND');
  await expectText('  q10 --> q1\n  q0 --> q2: +PAY\n  q0 --> q4: +REFUND\n');

  await code.open('facts.txt');
  for (const keyword of ['Source facts:', '(a) Source fact:', 'Source fact:']) {
    await code.insert(`${keyword} `);
    await code.type('+SIG');
    await code.suggested('signed_by');
    await code.press('Enter');
    await expectText(`${keyword} +SIG\n`);
  }
});

const emptyRule = `${shop}rule r {\n  formula {\n    \n  }\n}\n`;

scene('typing: a template binds for good, and Tab goes from name to name', { files: { 'shop/shop.modality': emptyRule } }, async () => {
  await code.open('shop/shop.modality', 7);
  await code.type('requ');
  await code.accept('require a signature');
  await code.type('REFUND');
  await code.press('Tab');
  await code.type('/users/a');
  await code.suggested('/users/a.id');
  await code.type('.id');
  await code.gone('.suggest-widget.visible');
  await code.press('Tab');
  await code.type(' & before');
  await code.accept('no B before A');
  await code.type('PAY');
  await code.press('Tab');
  await code.type('SIGN');
  await code.press('Tab');
  await expectText('always([+REFUND -signed_by(/users/a.id)] false) & gfp(X, [+PAY] false & [-SIGN] X)\n');
});

scene('typing: a completion inside the spec snippet keeps the snippet going', { files: { 'new.synth.json': '' } }, async () => {
  await code.open('new.synth.json');
  await code.type('spe');
  await code.accept('spec');
  await code.see('.view-line', 'my-change');
  await code.press('Tab', 'Tab', 'Tab');
  await code.type('retry.g');
  await code.accept('retry.go');
  await code.gone('.suggest-widget.visible');
  await code.press('Tab');
  await code.type('tweak');
  const spec = JSON.parse(await code.text()) as { mutation_paths: string[]; programs: { id: string; operations: { path: string }[] }[] };
  assert.deepEqual([spec.mutation_paths, spec.programs[0]?.id, spec.programs[0]?.operations[0]?.path], [['retry.go'], 'tweak', 'retry.go']);
});

scene('typing: in a spec the first suggestion is ours, and fills in a template', {}, async () => {
  await code.open('retry.synth.json', 19);
  await code.insert(',');
  await code.press('Enter');
  await code.command('editor.action.triggerSuggest');
  await code.accept('"command"');
  await code.type('third');
  const spec = JSON.parse(await code.text()) as { checks: { id: string }[] };
  assert.deepEqual(spec.checks.map(({ id }) => id), ['is-go', 'recovers', 'third']);

  await code.open('retry.synth.json', 13);
  await code.press('ArrowLeft', 'ArrowLeft');
  await code.type(', ');
  await code.command('editor.action.triggerSuggest');
  await code.suggested('', '.monaco-list-row.focused');
  assert.doesNotMatch(await code.page.locator('.suggest-widget .monaco-list').innerText(), /\$schema|\bid\b/);
});

scene('typing: a malformed fact has a short menu, and its bundle', {}, async () => {
  await code.open('source/post.txt', 2);
  await code.insert('Source fact: +signed_by /u/a.id');
  await code.see('.squiggly-warning');
  assert.doesNotMatch(await code.codeAction('Put the arguments in parentheses'), /obligations|reconcile/i);
  await code.gone('.squiggly-warning');
  await code.save();
  assert.match(disk('source/post.txt'), /Source fact: \+signed_by\(\/u\/a.id\)/);

  await code.command('synthls.reviewBundle');
  await code.see('.view-line', '# Modality Synthesis Review Bundle');
  assert.match(disk('review/post.md'), /Verifier result: passed/);
  assert.match(disk('model/post.modality'), /\+POST \+signed_by/);
});

scene('typing: formatting says why it does nothing', { files: { 'broken.MODALITY': 'model M { a -> }\n' } }, async () => {
  await code.open('broken.MODALITY');
  await code.see('.squiggly-error');
  await code.command('editor.action.formatDocument');
  await code.notification('cannot format a text with a syntax error');
});

// With no .synthls.toml, no file is sent to the server merely for being guarded.
const unconfigured = { files: { 'pay/source/pay.md': 'F1: Nothing is paid.\n\nF2: Nothing is sent.\n' }, prepare: () => shell('git', 'rm', '.synthls.toml') };

scene('typing: a text is served from its first source line, or once its rules exist', unconfigured, async () => {
  await code.open('notes.md', 2);
  await code.insert('> - **Source fact:** +sets()');
  await code.see('.squiggly-warning');

  await code.open('pay/source/pay.md');
  await code.notice();
  await code.gone('.squiggly-warning');
  write('pay/rules/pay.modality', '// F1\nrule r { formula { always([+PAY] false) } }\n');
  await code.see('.squiggly-warning');
});
