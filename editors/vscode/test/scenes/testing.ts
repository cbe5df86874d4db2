// A contract's tests, in the Testing view and the gutter.
import { shop } from '../contracts';
import { code, scene } from '../session';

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

const crossroads = {
  'way/model/default.modality': 'model Way {\n  a --> n: +NORTH\n  a --> e: +EAST\n  a --> s: +SOUTH\n  a --> w: +WEST\n}\n',
  'way/rules/r.modality': 'rule r { formula { true } }\n',
  'way/tests/way.test.json': '{"schema": "synthls-tests/v1", "tests": [{"id": "goes", "commits": []}]}\n',
};

scene('testing: a commit is added from a list of the moves, which the palette also shows', { files: crossroads }, async () => {
  await code.open('way/tests/way.test.json');
  await code.see('.codelens-decoration a', 'Add a commit');
  await code.idle();
  await code.click('.codelens-decoration a', 'Add a commit');
  await code.pick('WEST');
  await code.see('.view-line', 'WEST');
  await code.palette('Synthls: Show the Next Moves');
  await code.see('.view-line', 'NORTH');
});
