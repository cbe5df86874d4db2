// The picture of a model.
import assert from 'node:assert/strict';
import type { FrameLocator, Locator } from 'playwright-core';
import { shop } from '../contracts';
import { code, scene } from '../session';
import { disk, eventually, gone, shown, write } from '../world';

/** A chain of states with loops at its start. Its last edge, one more, is the only one that can STOP. */
function bigModel(chain: number, loops: number, formula: string, more = ''): string {
  const edges = [
    ...Array.from({ length: chain }, (_, i) => `s${i} --> s${i + 1}: -STOP${more}`),
    ...Array.from({ length: loops }, (_, i) => `s0 --> s0: +L${i} -STOP${more}`),
    `s${chain} --> s${chain}: +STOP`,
  ];
  return `model Big { initial s0 part flow {\n${edges.join('\n')}\n} }\nrule r { formula { ${formula} } }\n`;
}

async function boxOf(element: Locator) {
  const box = await element.boundingBox();
  assert(box);
  return box;
}

const ends = async (edges: Locator) => (await edges.locator('title').allTextContents()).map((title) => title.split('\n')[0]).sort();

scene('picture: it follows the text, and a click on an edge goes to its line', {}, async () => {
  const picture = await code.showPicture('escrow.modality');
  await shown(picture.getByText('The contract does not pass'));
  assert.deepEqual(await ends(picture.locator('.trace')), ['funded → shipped', 'open → funded', 'shipped → closed']);
  await code.see('.codelens-decoration', 'fails');
  await code.screenshot('picture');

  const edge = picture.locator('.trace text', { hasText: '+RELEASE' });
  await edge.hover();
  const { x, y, width, height } = await boxOf(edge);
  await code.page.mouse.down();
  await code.page.mouse.move(x + width / 2 + 2, y + height / 2 + 1); // No hand is quite still.
  await code.page.mouse.up();
  await code.see('.statusbar-item', 'Ln 8, Col 1');
  await code.open('escrow.modality', 8);
  await code.insert(' +signed_by(/buyer.id)');
  await shown(picture.getByText('The contract passes'));
  await shown(picture.getByRole('button', { name: /^key-overwrite/ })); // In a sketch, that is only a hint.

  const label = String.raw`+a("<b>&amp;\N</b>")`;
  await code.insert(`\nopen --> open: -RELEASE ${label}`);
  await shown(picture.locator('text', { hasText: label }));
  await code.insert(' -->');
  await shown(picture.getByText('Error: not fully checked'));
  await shown(picture.getByText('escrow.modality:9:'));
});

const long = '+sets(/orders/pending/by_customer/status.text, "awaiting the second signature")';
const longModel = bigModel(12, 3, 'eventually(<+STOP> true)', ` ${long} +signed_by(/users/a.id)`);

scene('picture: a large drawing is legible, and zooms, pans and shows whole labels', { files: { 'big/long.modality': longModel } }, async () => {
  const picture = await code.showPicture('big/long.modality');
  const [canvas, start] = [picture.locator('.canvas'), picture.locator('.name', { hasText: /^s0$/ })];
  const [frame, first] = [await boxOf(canvas), await boxOf(start)];
  assert(first.height >= 11 && first.y > frame.y && first.y < frame.y + frame.height, JSON.stringify([frame, first]));

  await picture.locator('#edge-0 text').first().hover();
  await shown(picture.locator('.whole', { hasText: long }));
  assert.equal(await picture.locator('text', { hasText: long }).count(), 0);

  await code.page.mouse.move(frame.x + 20, frame.y + 300);
  await code.page.mouse.down();
  await code.page.mouse.move(frame.x + 20, frame.y + 100, { steps: 10 });
  await code.page.mouse.up();
  await eventually(async () => {
    assert((await boxOf(start)).y < first.y - 100);
  });
  await picture.getByRole('button', { name: 'Zoom in' }).click();
  await eventually(async () => {
    assert((await boxOf(start)).height > first.height);
  });
  await picture.getByRole('button', { name: 'Fit' }).click();
  await eventually(async () => {
    assert((await boxOf(picture.locator('svg'))).height <= frame.height);
  });
});

/** Reports whether the mark of a rule or a test that holds has the colour of a passed test. */
const isGreen = (picture: FrameLocator) =>
  picture.locator('.rules [data-tone="holds"] .mark').first().evaluate((mark: { computedStyleMap(): Map<string, { toString(): string }> }) => {
    const style = mark.computedStyleMap();
    return style.get('--tone')?.toString() === style.get('--vscode-testing-iconPassed')?.toString();
  });

scene('picture: it shows the whole contract from any of its files, and a new failure unasked', { files: shop }, async () => {
  const picture = await code.showPicture('shop/rules/r.modality');
  const tone = (name: string) => shown(picture.locator(`body[data-tone="${name}"] main`));
  await shown(picture.getByRole('button', { name: 'paid_first holds' }));
  await tone('fails'); // The rule of this file holds, but a test fails.
  assert(!(await isGreen(picture)));
  await picture.getByRole('button', { name: 'test: pays passes' }).click();
  assert.deepEqual(await ends(picture.locator('.trace')), ['a → b', 'b → b']);
  await code.screenshot('whole-contract');

  await code.notice();
  write('shop/tests/shop.test.json', disk('shop/tests/shop.test.json').replace('[{"do": ["SHIP"]}]', '[{"do": ["SHIP"], "expect": "refused"}]'));
  await tone('holds');
  assert(await isGreen(picture));

  await code.open('shop/model/default.modality', 3);
  await code.insert('\na --> b: +SHIP');
  await shown(picture.getByRole('button', { name: 'paid_first fails', pressed: true }));
  await code.open('shop/tests/shop.test.json');
  await code.see('.tab', 'Model: shop.test.json');
  await tone('fails');
});

scene('picture: a finding shows its run there, in the hover and as a test, and its fix ends it', {}, async () => {
  const picture = await code.showPicture('club/rules/club.modality');
  await shown(picture.getByText('The rules hold, but see the findings'));
  const commits = await picture.locator('.message li').allInnerTexts();
  assert.match(commits.join('\n'), /^post \/wardens\/new1.id.*signed by ann\nSEND.*signed by ann, new1$/);
  assert.deepEqual(await ends(picture.locator('.trace')), ['open → open', 'open → open']);
  assert(!(await isGreen(picture)));

  await code.goToWarning('club/rules/club.modality');
  await code.command('editor.action.showHover');
  await code.see('.monaco-hover li', 'signed by ann, new1');
  await code.screenshot('finding');
  await code.press('Escape');
  await code.codeAction('Save as a test');
  await code.see('.tab.active', '.test.json');
  await code.see('.codelens-decoration', 'passes');
  assert.match(await code.text(), /wardens\/new1.id/);

  await code.goToWarning('club/rules/club.modality');
  await code.codeAction('Add the rule');
  await gone(picture.getByRole('button', { name: /^escalation/ }));
  await shown(picture.getByRole('button', { name: /^test: .* fails/, pressed: true })); // Its commits are now refused.
});

const tooLarge = {
  'big/wide.modality': bigModel(2, 198, 'always([+STOP] false)'),
  'big/deep.modality': bigModel(249, 0, 'always([+STOP] false)'),
  'big/sound.modality': bigModel(201, 0, 'eventually(<+STOP> true)'),
};

scene('picture: of a model with too many edges, only the counterexample is drawn', { files: tooLarge }, async () => {
  const picture = await code.showPicture('big/wide.modality');
  await shown(picture.getByText('201 edges are too many to draw, so this is only the chosen run.'));
  assert.deepEqual(await ends(picture.locator('.move')), ['s0 → s1', 's1 → s2', 's2 → s2']);

  await code.open('big/deep.modality');
  await shown(picture.getByText('250 edges are too many to draw, so this is only the chosen run, without its middle.'));
  await shown(picture.locator('#edge-249', { hasText: 'step 250' }));

  await code.open('big/sound.modality');
  await shown(picture.getByText('202 edges are too many to draw: the limit is 200.'));
  assert.equal(await picture.locator('svg').count(), 0);
});
