-- Attaching, highlighting, completion, health and help.
local editor = require('editor')
local expect, equal = editor.expect, editor.equal

local T = {}

function T.attaches_once_the_text_calls_for_it()
  editor.start('notes.md')
  equal(editor.attached(), 0)
  editor.type('o> - [X] **SOURCE FACT:** +sets()')
  expect(editor.attached, 1)
  editor.type('<Esc>')
  expect(function()
    return table.concat(editor.diagnostics())
  end, 'source/malformed-fact')

  editor.type(':edit plan.json<CR>')
  equal(editor.attached(), 0)
  editor.type('i{"schema": "bmo-change-synthesis/v1"}<Esc>')
  expect(function()
    return table.concat(editor.diagnostics())
  end, 'ERROR')
end

function T.source_opened_before_its_rules()
  vim.fn.mkdir('new/source', 'p')
  vim.fn.writefile({ 'F1: Nothing is paid.', 'F2: Nothing is sent.' }, 'new/source/pay.md')
  editor.start('new/source/pay.md')
  equal(editor.attached(), 0)
  editor.type(':split new/rules/pay.MODALITY<CR>i// F1<CR><C-u>rule r { formula { [+PAY] false } }<Esc>:w ++p<CR>:close<CR>')
  expect(function()
    return table.concat(editor.diagnostics())
  end, 'F2')
end

function T.serves_a_contracts_tests()
  vim.fn.mkdir('model')
  vim.fn.writefile({ 'model M { a -> a [-POST] }' }, 'model/post.modality')
  local tests = { { id = 'posts', commits = { { post = { ['/a.text'] = 'hi' } } } } }
  vim.fn.writefile({ vim.fn.json_encode({ schema = 'synthls-tests/v1', tests = tests }) }, 'post.test.json')
  editor.start('post.test.json')
  expect(function()
    return table.concat(editor.diagnostics())
  end, 'ERROR')
end

function T.unnamed_buffers()
  editor.launch('notes.md')
  editor.type(':enew<CR>:set filetype=modality<CR>imodel A { a -> }<Esc>')
  editor.type(':new<CR>:set filetype=modality<CR>imodel B { b -> b [+PAY] } rule r { formula { always([+PAY -OK] false) } }<Esc>0')
  expect(function()
    return table.concat(editor.diagnostics())
  end, 'rule-violated')
  editor.act('+OK')
  expect(editor.text, '[+PAY +OK]')
  expect(editor.diagnostics, {})

  editor.type('<C-w>p:w named.modality<CR>')
  expect(editor.attached, 1)
  expect(function()
    return #editor.diagnostics()
  end, 1)
  expect(editor.obligations, { 'review named.modality' })
end

function T.problems_of_closed_files()
  editor.start('retry.go')
  expect(function()
    editor.type(':lua vim.diagnostic.setqflist({ open = false })<CR>')
    return editor.observe([[join(map(getqflist(), 'bufname(v:val.bufnr)'))]])()
  end, 'escrow.modality')
end

function T.highlights_and_shows_verdicts()
  editor.start('escrow.modality')
  local groups = editor.eval(function(words)
    return vim.tbl_map(function(word)
      local place = vim.fn.searchpos('\\V' .. word, 'cnw')
      return vim.fn.synIDattr(vim.fn.synID(place[1], place[2], 1), 'name')
    end, words)
  end, { 'model', '-->', '-RELEASE', 'always', '/buyer.id)]', 'Source fact' })
  equal(groups, {
    'modalityDeclaration',
    'modalityOperator',
    'modalityLabel',
    'modalityTemporal',
    'modalityPath',
    'modalitySourceLine',
  })
  expect(editor.annotations, 'lens 14: ✗ fails')
  expect(editor.annotations, 'hint 22: ✓ holds')
end

function T.checks_and_bundles_a_whole_contract()
  for path, line in pairs({
    ['till/model/till.modality'] = 'model Till { s -> s [+PAY +CLERK] }',
    ['till/rules/clerk.modality'] = 'rule clerk { formula { always([+PAY -CLERK] false) } }',
    ['till/rules/later/manager.modality'] = 'rule manager { formula { always([+PAY -MANAGER] false) } }',
  }) do
    vim.fn.mkdir(vim.fs.dirname(path), 'p')
    vim.fn.writefile({ line }, path)
  end
  editor.start('till/model/till.modality')
  expect(editor.annotations, 'rules satisfied: 1 of 2')
  expect(editor.diagnostics, { 'ERROR modality/rule-violated: s -> s [+PAY +CLERK]' })
  editor.type(':Synthls contract-bundle<CR>')
  expect(editor.text, '- Parser-backed formulas: 2\n- Verifier result: failed')
end

function T.completes_actions()
  editor.start('retry.go')
  local offered = editor.observe("getcompletion('Synthls re', 'cmdline')")()
  equal(offered, { 'reconcile', 'reject', 'repair', 'rerun', 'restart', 'review' })
  equal(editor.observe("getcompletion('Synthls rerun ', 'cmdline')")(), { '--again' })
  editor.type(':Synthls recncile<CR>')
  expect(editor.messages, 'no action "recncile"')
  editor.type(':Synthls obligations<CR>')
  expect(editor.text, 'no active change contract')
end

function T.health()
  editor.start('escrow.modality')
  editor.type(':checkhealth synthls<CR>')
  expect(editor.text, 'Every file under the root is guarded')
  expect(editor.text, 'Commits are not gated')

  editor.type(':bwipeout<CR>:Synthls init --hook<CR>')
  expect(function()
    return { editor.status() }
  end, { 'synthls: ready' })
  editor.type(':checkhealth synthls<CR>')
  expect(editor.text, 'Every file under the root is guarded')
  assert(not editor.text():find('ERROR') and not editor.text():find('WARNING'))

  editor.type(":lua vim.lsp.config('synthls', { cmd = { 'no-such-synthls' } })<CR>:checkhealth synthls<CR>")
  expect(editor.text, '`no-such-synthls` was not found')
end

function T.help_is_complete()
  editor.launch('notes.md')
  editor.type(':help :Synthls<CR>')
  for _, action in ipairs(editor.observe("getcompletion('Synthls ', 'cmdline')")()) do
    assert(editor.text():find('\n:Synthls %[?' .. vim.pesc(action)), action .. ' has no help')
  end

  local tags = editor.observe("expand('%:p:h') . '/tags'")()
  local committed = editor.disk(tags)
  editor.type(':helptags %:p:h<CR>')
  equal(editor.disk(tags), committed)
end

return T
