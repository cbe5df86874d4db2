// Deciding whether to sign a contract, and mending one.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { untestedShop } from '../contracts';
import { code, scene } from '../session';
import { disk, shown } from '../world';

function receiveClub(): void {
  cpSync(join(homedir(), 'signed-club'), 'signed', { recursive: true });
}

async function expectPage(name: string, text: RegExp): Promise<void> {
  await code.see('.tab.active', name);
  assert.match(await code.text(), text);
}

scene('contracts: what a pending commit changes, who can do what, and what the tests miss', { prepare: receiveClub }, async () => {
  const picture = await code.showPicture('signed/model/default.modality');
  await shown(picture.getByText('The pending commit replaces the key of dev'));
  await code.expectLens('The pending commit replaces the key of dev');
  await code.clickLens('The pending commit');
  await expectPage('pending-commit', /new veto +ben/);
  await code.screenshot('pending');

  await code.open('signed/rules/club.modality');
  await code.palette('Synthls: Show Who Can Do What');
  await expectPage('who-can-do-what', /send up to 5000 eur +1 of the members/);

  await code.command('synthls.next');
  await expectPage('next-moves', /open to 3 of the members/);

  const mutating = code.command('synthls.mutate');
  await expectPage('what-the-tests-miss', /delete the rule members_only/);
  await code.click('.statusbar-item', 'synthls awaits your answer');
  await code.reply('missing tests', 'Add');
  await mutating;
  await expectPage('mutants.test.json', /"refused_by": ?"members_only"/);
});

const unsigned = { ...untestedShop, 'shop/rules/signed.modality': 'rule signed { formula { always([+PAY -signed_by(/buyer.id)] false) } }\n' };

scene('contracts: a repair shows its diff before it writes a closed file, or says why there is none', { files: unsigned }, async () => {
  await code.showPicture('shop/rules/r.modality');
  await code.expectLens('the contract does not pass: see signed.modality:1');
  await code.expectLens('holds on Shop');
  await code.open('shop/rules/signed.modality');
  await code.see('.squiggly-error');
  await code.codeAction('Repair the model');
  await expectPage('repair.diff', /^\+ +a --> b: .*\+signed_by\(\/buyer.id\)/m);
  assert.doesNotMatch(disk('shop/model/default.modality'), /signed_by/);
  await code.reply('of this diff to the model?', 'Repair');
  await code.see('.tab.active', 'default.modality');
  assert.match(disk('shop/model/default.modality'), /signed_by/);

  await code.prepend('shop/rules/signed.modality', 'rule never { formula { always([+SHIP] false) } }');
  await code.command('synthls.repair');
  await code.notification(/no labels can make model Shop satisfy never.*The graph has to change/);
});
