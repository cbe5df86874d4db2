// A contract's tests, in the Testing view and the gutter.
import { shop, untestedShop } from '../contracts';
import { code, scene } from '../session';
import { shown } from '../world';

const inView = (name: string, state: string) => code.see(`.test-explorer .monaco-list-row[aria-label*="${name} (${state})"]`);

scene('testing: tests are listed unopened, and run from the view and from the gutter', { files: shop }, async () => {
  await code.command('workbench.view.testing.focus');
  await code.click('.test-explorer .monaco-list-row:has-text("shop.test.json") .monaco-tl-twistie');
  await code.command('testing.runAll');
  await inView('ships-first', 'Failed');
  await inView('pays', 'Passed');

  await code.open('shop/model/default.modality', 3);
  await code.insert('\na --> b: +SHIP');
  await code.open('shop/rules/r.modality');
  await code.command('editor.action.selectAll');
  await code.insert('rule anything { formula { true } }');
  await code.open('shop/tests/shop.test.json');
  await code.idle();
  await code.screenshot('testing');
  await code.click('.testing-run-glyph.codicon-testing-failed-icon');
  await inView('ships-first', 'Passed');
});

scene('testing: a new file gets a template and actions, and the picture follows each added commit', { files: { ...untestedShop, 'shop/tests/new.test.json': '' } }, async () => {
  const picture = await code.showPicture('shop/model/default.modality');
  await code.open('shop/tests/new.test.json');
  await code.type('tes'); // After a change of tab, VS Code may suggest nothing for the first key.
  await code.accept('tests');
  await code.press('Escape');
  await shown(picture.getByRole('button', { name: 'test: a-stranger-is-refused passes' }));
  for (const [step, action] of ['PAY', 'SHIP'].entries()) {
    await code.clickLens('Add a commit');
    await code.pick(action);
    await shown(picture.locator('.trace', { hasText: `step ${step + 1}` }).filter({ hasText: `+${action}` }));
  }

  await code.open('shop/tests/new.test.json', 5);
  await code.insert('\n{"do": [""]},');
  await code.press('ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft');
  await code.type('SH');
  await code.accept('SHIP');
  await shown(picture.getByRole('button', { name: 'test: a-stranger-is-refused fails', pressed: true }));
});
