-- What a save leaves to be done, and settling it.
local editor = require('editor')
local expect, equal = editor.expect, editor.equal

local T = {}

---@return vim.SystemCompleted
local function commit()
  return vim.system({ 'git', 'commit', '--all', '--message=Work' }, { text = true }):wait()
end

---Returns what the command line lists as pending or failed, as sorted "kind target".
local function listed_in_a_terminal()
  local listed = {}
  for _, o in ipairs(vim.json.decode(editor.shell('synthls', 'contract', 'obligations', '--json')).obligations) do
    if (o.status == 'pending' or o.status == 'failed') and not o.replaced_by then
      table.insert(listed, o.kind .. ' ' .. o.target)
    end
  end
  table.sort(listed)
  return listed
end

function T.what_is_owed_survives_a_restart_and_stops_a_commit()
  editor.shell('synthls', 'init', '--hook')
  editor.start('retry.go')
  editor.type('cwmodule<Esc>:w<CR>')
  expect(editor.status, '2 pending')
  editor.type(':Synthls rerun<CR>')
  expect(editor.status, '1 failed')
  editor.quit(':qa<CR>')

  editor.start('retry.go')
  expect(editor.status, 'synthls: ready, 1 pending, 1 failed')
  editor.type(':Synthls restart<CR>')
  expect(editor.status, 'synthls: ready, 1 pending, 1 failed')
  equal(editor.obligations(true), { 'review retry.go', 'validation go' })
  equal(listed_in_a_terminal(), editor.obligations(true))
  assert(commit().stderr:find('retry.go', 1, true))

  editor.type(':Synthls obligations<CR>gg/ review:<CR><CR>')
  expect(editor.text, '-package retry\n+module retry')
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls review<CR>')
  expect(editor.status, 'synthls: ready, 1 failed')
  assert(commit().code ~= 0)

  editor.type(':Synthls waive <Tab> on purpose<CR>')
  expect(listed_in_a_terminal, {})
  local result = commit()
  assert(result.code == 0, result.stderr)
end

function T.a_diff_settles_only_the_text_that_it_shows()
  editor.start('retry.go')
  editor.type('O// One.<Esc>:w<CR>:split<CR>:Synthls changes<CR>')
  expect(editor.text, '+// One.')
  expect(editor.observe('&readonly'), 1)
  editor.type('<C-w>pO// Two.<Esc>:w<CR><C-w>p:Synthls review<CR>')
  expect(function()
    return #editor.complaints()
  end, 1)
  equal(editor.obligations(), { 'review retry.go' })

  expect(editor.text, '+// Two.') -- The new diff has opened by itself.
  editor.idle()
  editor.type(':Synthls review<CR>')
  expect(editor.obligations, {})
end

function T.a_stale_staged_text_is_listed_and_settled()
  editor.shell('synthls', 'init', '--hook')
  local blob = vim.system({ 'git', 'hash-object', '-w', '--stdin' }, { stdin = 'Only in the index.\n' }):wait().stdout
  editor.shell('git', 'update-index', '--cacheinfo', ('100644,%s,notes.md'):format(vim.trim(blob)))
  editor.start('retry.go')
  expect(editor.status, 'synthls: ready, 1 pending')
  editor.type(':Synthls obligations<CR><CR>')
  expect(editor.text, '+Only in the index.')
  expect(editor.observe('&readonly'), 1)
  editor.type(':Synthls review<CR>')
  expect(editor.messages, 'Marked as reviewed')
  expect(function()
    return { editor.status() }
  end, { 'synthls: ready' })
  editor.shell('git', 'commit', '--message=Staged')
end

function T.init_is_offered()
  editor.shell('git', 'rm', '.synthls.toml')
  equal(commit().code, 0)
  editor.start('escrow.modality')
  expect(editor.status, 'own files only, commits not gated, :Synthls init --hook')
  editor.type(':Synthls init --hook<CR>')
  expect(function()
    return { editor.status() }
  end, { 'synthls: ready' })
  assert(editor.disk('.git/hooks/pre-commit'):find('gate'))
  editor.type(':edit retry.go<CR>O// An edit.<Esc>:w<CR>')
  expect(editor.obligations, { 'review retry.go' })
end

function T.status_says_when_the_contract_is_in_memory()
  local folder = vim.fs.joinpath(vim.env.XDG_CONFIG_HOME, 'synthls')
  vim.fn.mkdir(folder, 'p')
  vim.fn.writefile({ '[options]', 'change_contract_store_mode = "memory"' }, vim.fs.joinpath(folder, 'config.toml'))
  editor.start('retry.go')
  expect(editor.status, 'in memory')
end

return T
