-- Deciding whether to sign a contract, testing it, and mending it.
local editor = require('editor')
local expect, equal = editor.expect, editor.equal

local T = {}

local file_name = editor.observe("expand('%:t')")

local function receive_club()
  editor.shell('cp', '-R', vim.fs.joinpath(vim.env.HOME, 'signed-club'), 'signed')
end

---@param files table<string, string>
local function write(files)
  for path, text in pairs(files) do
    vim.fn.mkdir(vim.fs.dirname(path), 'p')
    vim.fn.writefile(vim.split(text, '\n'), path)
  end
end

local shop = {
  ['shop/model/default.modality'] = 'model Shop {\n  a --> b: +PAY -SHIP\n  b --> b: +SHIP\n}',
  ['shop/rules/signed.modality'] = 'rule signed { formula { always([+PAY -signed_by(/buyer.id)] false) } }',
}

function T.pending_commit_and_powers()
  receive_club()
  editor.start('signed/model/default.modality')
  expect(editor.annotations, 'lens 1: The pending commit replaces the key of dev')
  editor.act('^The pending commit')
  expect(editor.text, 'ben, without whom nobody can ever change the members')
  editor.type(':Synthls powers<CR>')
  expect(file_name, 'who-can-do-what.txt')
  expect(editor.text, 'send up to 5000 eur')

  editor.type(':edit signed/state/budget/limit.num<CR>C70<Esc>:w<CR>:edit signed/rules/club.modality<CR>:Synthls pending<CR>')
  expect(editor.text, 'from 50 to 70') -- The page that was open before has been read again.
  equal(editor.complaints(), {})
end

function T.missing_tests_are_shown_and_then_written()
  receive_club()
  editor.start('signed/rules/club.modality')
  editor.will_answer('^Add')
  editor.type(':Synthls mutate<CR>')
  expect(file_name, 'mutants.test.json')
  expect(editor.shown_when_asked, 'no test notices if you delete the rule members_only')
  expect(editor.annotations, 'passes')
  equal(editor.observe('&readonly')(), 0)
end

function T.repair_shows_its_diff_first_or_says_why_not()
  write(shop)
  editor.start('shop/rules/signed.modality')
  expect(editor.annotations, 'fails')
  editor.act('^Repair the model', '^Cancel')
  expect(editor.shown_when_asked, '+  a --> b: +PAY -SHIP +signed_by(/buyer.id)')
  expect(function()
    return editor.status():find('repairing') == nil
  end, true)
  assert(not editor.disk('shop/model/default.modality'):find('signed_by'))

  editor.will_answer('^Repair')
  editor.type(':buffer signed.modality<CR>:s/buyer/payer/<CR>:Synthls repair<CR>')
  expect(file_name, 'default.modality')
  expect(editor.shown_when_asked, '+signed_by(/payer.id)') -- And not the diff of the first time.
  expect(editor.text, '+signed_by(/payer.id)')

  editor.idle()
  editor.type(':buffer signed.modality<CR>') -- Its verdict has changed while it was hidden.
  expect(editor.annotations, 'hint 1: ✓ holds')

  editor.type('ccrule never { formula { always([+SHIP] false) } }<Esc>')
  expect(editor.annotations, 'fails')
  editor.act('^Explain why')
  expect(editor.messages, 'The graph has to change')
end

function T.a_new_test_file_has_a_template_completion_and_next_commits()
  write({ ['shop/model/default.modality'] = shop['shop/model/default.modality'], ['shop/rules/r.modality'] = 'rule r { formula { true } }' })
  vim.fn.mkdir('shop/tests')
  editor.start('shop/tests/new.test.json')
  expect(editor.attached, 1)
  editor.complete('i', 'tests')
  expect(editor.text, '"schema": "synthls-tests/v1"')
  expect(editor.annotations, 'passes')

  editor.type('4G^')
  editor.act('^Add a commit: .*PAY')
  expect(editor.annotations, 'hint 6: accepted: b')
  editor.complete('6GA,<CR>{"do": ["SH"]}<Left><Left><Left>', 'SHIP')
  expect(editor.annotations, 'hint 7: accepted: b')
  equal(editor.complaints(), {})
end

function T.rename_reaches_rules_and_state()
  editor.start('club/model/default.modality')
  editor.will_answer('/guards')
  editor.type('/wardens<CR>grn')
  expect(editor.text, '/guards')
  editor.type(':wall<CR>')
  assert(editor.disk('club/rules/club.modality'):find('/guards'))
  assert(editor.disk('club/state/guards/ann.id') ~= '' and editor.disk('club/state/wardens/ann.id') == '')
  equal(editor.complaints(), {})
end

return T
