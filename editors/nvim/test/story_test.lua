-- From typing to applied change, without a terminal.
local editor = require('editor')
local expect, equal = editor.expect, editor.equal

local T = {}

function T.fact_quick_fix_bundle()
  editor.start('source/post.txt')
  editor.type('oSource fact: +sets(/posts/😀/body<Esc>')
  expect(editor.diagnostics, { 'WARN source/malformed-fact: (/posts/😀/body' })

  editor.act('Add the missing )')
  expect(editor.text, 'Source fact: +sets(/posts/😀/body)')
  expect(editor.diagnostics, {})
  editor.type(':w<CR>')
  expect(editor.obligations, { 'review source/post.txt' })

  editor.act('\\cbundle')
  expect(editor.text, '- Verifier result: passed')
  expect(editor.text, '- Path-write source facts flagged: 1')
  equal(editor.observe("expand('%:.')")(), 'review/post.md')
  assert(editor.disk('model/post.modality'):find('+POST +signed_by(/users/editor.id)', 1, true))
  equal(editor.complaints(), {})
end

function T.finding_hover_test_fix()
  editor.start('club/rules/club.modality')
  local function codes()
    return table.concat(editor.diagnostics(), '\n')
  end
  expect(codes, 'WARN modality/escalation')
  editor.eval(function()
    local warning = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN })[1]
    vim.api.nvim_win_set_cursor(0, { warning.lnum + 1, warning.col })
  end)
  editor.type('K')
  expect(editor.observe([[join(getbufline(winbufnr(get(b:, 'lsp_floating_preview', -1)), 1, '$'), "\n")]]), 'signed by ann, new1')

  editor.act('Save as a test')
  expect(editor.text, '/wardens/new1.id')
  equal(editor.observe('&readonly')(), 0)
  expect(editor.annotations, 'passes')

  editor.type('<C-^>')
  editor.idle() -- The new test has the search run again.
  editor.act('^Add the rule')
  expect(editor.modified, 1)
  editor.idle()
  expect(function()
    return codes():find('escalation') == nil
  end, true)
  editor.type('<C-^>')
  expect(codes, 'ERROR modality/test-failed') -- The saved commits are now refused.
  equal(editor.complaints(), {})
end

function T.tests_with_a_misspelt_schema_are_served()
  vim.fn.mkdir('club/tests')
  vim.fn.writefile({ '{"schema": "synthls-test/v1", "tests": []}' }, 'club/tests/a.test.json')
  editor.start('club/tests/a.test.json')
  expect(editor.attached, 1)
  expect(function()
    return table.concat(editor.diagnostics())
  end, 'ERROR')
end

function T.next_moves()
  editor.start('club/rules/club.modality')
  editor.type(':Synthls next<CR>')
  expect(editor.observe("expand('%:t')"), 'next-moves.txt')
  expect(editor.text, 'open to ann and ben')
  equal(editor.complaints(), {})
end

function T.broken_spec()
  editor.start('retry.synth.json')
  editor.type(':%s/"programs": \\["one"/"programs": ["onw"/<CR>')
  expect(function()
    return table.concat(editor.diagnostics(), '\n'):match('ERROR [^:]+: ([^\n]*)')
  end, '"onw"')
  editor.type('u')
  expect(editor.diagnostics, {})
end

function T.inspect_run_diff_accept_apply()
  editor.start('retry.synth.json')
  editor.type('Go<Esc>u')
  editor.act('\\cinspect')
  expect(editor.text, '"digest"')

  editor.type(':edit retry.synth.json<CR>')
  editor.act('^Run')
  expect(editor.observe('&filetype'), 'markdown')
  expect(editor.text, 'three-retries')
  editor.type(':edit retry.synth.json<CR>')
  expect(function()
    return editor.annotations():match('lens 13: [^\n]*') -- Beside one-retry.
  end, '40')

  editor.type(':Synthls diff<CR>')
  expect(editor.text, '-\treturn 0\n+\treturn 3')
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls accept<CR>')
  expect(editor.messages, 'ccepted')

  editor.type(':edit retry.go<CR>A // unsaved<Esc>:edit retry.synth.json<CR>:Synthls apply<CR>')
  expect(editor.messages, 'unsaved')
  assert(editor.disk('retry.go'):find('return 0'))

  editor.type(':edit retry.go<CR>:edit!<CR>:split retry.synth.json<CR>:Synthls apply<CR><C-w>p')
  expect(editor.text, 'return 3')
  editor.type(':Synthls proposals<CR>')
  expect(editor.text, 'applied')
end

function T.proposal_under_the_cursor()
  editor.start('retry.synth.json')
  for _, value in ipairs({ '3', '33' }) do
    editor.type((':edit retry.synth.json<CR>:10s/"value": "3"/"value": "%s"/<CR>:w<CR>:Synthls run<CR>'):format(value))
    expect(editor.observe('&filetype'), 'markdown')
  end
  local diffs = {}
  for line = 1, 2 do
    editor.type((':only<CR>:enew<CR>:Synthls proposals<CR>%dG'):format(line))
    local id = editor.observe("getline('.')")():match('| (%S+)')
    editor.type(':Synthls diff<CR>')
    expect(editor.observe('@%'), id)
    table.insert(diffs, editor.text():match('\n%+\t(return %d+)'))
    equal(editor.observe('win_gettype(2)')(), 'quickfix') -- The diff has not taken the list's small window.
  end
  table.sort(diffs)
  equal(diffs, { 'return 3', 'return 33' })
end

---Makes two branches that mend the delay, and one that does not.
local function make_branches()
  vim.fn.writefile({ '[[surfaces]]', 'id = "go"', 'paths = ["**/*.go"]', 'commands = [["make", "test"]]' }, '.synthls.toml')
  editor.shell('git', 'commit', '--all', '--message=Test with make')
  for name, delay in pairs({ ['too-short'] = '60', bare = '80', explained = '80 // The server asks for this.' }) do
    editor.shell('git', 'switch', '--create', name, 'main')
    vim.fn.writefile({ 'package retry', '', 'const firstDelayMillis = ' .. delay }, 'backoff.go')
    editor.shell('git', 'commit', '--all', '--message=Wait longer')
  end
  editor.shell('git', 'switch', 'main')
end

function T.compare_from_any_file_pick_apply()
  make_branches()
  editor.start('retry.go')
  editor.will_answer('too-short', 'bare', 'explained', '^Compare ', 'grep -q 80 backoff.go')
  editor.type(':Synthls compare<CR>')
  expect(editor.text, 'too-short')
  equal(editor.observe('g:proposed')(), 'make test')
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls diff<CR>')
  expect(editor.text, '+const firstDelayMillis = 80')
  assert(not editor.text():find('asks'))

  editor.will_answer('^explained')
  editor.type(':Synthls pick<CR>')
  expect(editor.text, '+const firstDelayMillis = 80 // The server asks')
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls accept<CR>')
  expect(editor.messages, 'ccepted')
  editor.type(':Synthls apply<CR>')
  expect(function()
    return editor.disk('backoff.go')
  end, 'The server asks')
  equal(editor.complaints(), {})
end

function T.compare_with_the_command_as_typed()
  make_branches()
  editor.start('retry.go')
  editor.type([[:Synthls compare bare explained -- grep -q '80 // The' backoff.go && true<CR>]])
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls diff<CR>')
  expect(editor.text, 'The server asks')
end

function T.compare_by_an_evaluation()
  make_branches()
  local evaluation = editor.shell('synthls', 'synthesize', 'init', '--ref', 'bare', '--', 'grep', '-q', '80', 'backoff.go')
  vim.fn.writefile(vim.split(evaluation, '\n'), 'fixes.synth.json')
  editor.start('fixes.synth.json')
  editor.act('Compare branches', 'too-short', 'bare', '^Compare too-short, bare$')
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls diff<CR>')
  expect(editor.text, '+const firstDelayMillis = 80')
end

function T.a_numbered_fact_makes_a_text_served()
  editor.start('notes.md')
  editor.type('o(a) Source facts: +sets(/posts/body<Esc>')
  expect(editor.diagnostics, { 'WARN source/malformed-fact: (/posts/body' })
end

function T.bundle_follows_its_source()
  editor.start('rules/post.modality')
  editor.type(':Synthls bundle<CR>')
  expect(editor.text, '- Source facts preserved count: 0')
  editor.type(':edit source/post.txt<CR>oSource fact: +POST<Esc>:w<CR>:Synthls bundle<CR>')
  expect(editor.text, '- Source facts preserved count: 1')
  expect(editor.attached, 1)
  expect(editor.diagnostics, {})
end

function T.bundle_refused_until_reconciled()
  editor.start('rules/post.modality')
  editor.strand_ticket()
  editor.act('\\cbundle')
  expect(editor.messages, editor.admission_error)
  equal(editor.disk('review/post.md'), '')

  expect(function()
    return table.concat(editor.diagnostics())
  end, 'contract/pending-ticket')
  editor.act('\\creconcile')
  expect(editor.status, 'synthls: ready')
  expect(editor.diagnostics, {})
  editor.type(':Synthls bundle<CR>')
  expect(editor.text, '- Verifier result: passed')
end

function T.obligations_in_quickfix()
  editor.start('retry.go')
  editor.type('A // Package retry.<Esc>:w<CR>')
  expect(editor.status, 'synthls: ready, 2 pending')
  editor.type(':Synthls obligations<CR>')
  equal(editor.observe('&buftype')(), 'quickfix')
  assert(editor.text():find('retry.go|1| %S+ pending review'), editor.text())

  editor.type(':Synthls review <Tab><CR>')
  expect(editor.status, 'synthls: ready, 1 pending')
  editor.type(':Synthls rerun<CR>')
  expect(editor.status, 'synthls: ready')
  expect(function()
    return editor.obligations(true)
  end, {})

  editor.type(':cclose<CR>:edit retry.go<CR>A More.<Esc>:w<CR>')
  expect(editor.status, 'synthls: ready, 2 pending')
  editor.type(':Synthls waive <Tab> only a comment<CR>')
  expect(editor.status, 'synthls: ready, 1 pending')
  equal(editor.complaints(), {})
end

function T.cancelled_run()
  editor.start('retry.synth.json')
  editor.type(':%s/"grep", "-q", "^package", "retry.go"/"sleep", "600"/<CR>:Synthls run<CR>')
  expect(editor.status, 'running')
  editor.type(':Synthls cancel<CR>')
  expect(editor.status, 'synthls: ready')
  expect(function()
    return editor.status():find('running') == nil
  end, true)
end

return T
