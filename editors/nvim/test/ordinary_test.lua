-- An ordinary day, in which nothing may block or nag.
local editor = require('editor')
local expect, equal = editor.expect, editor.equal

local T = {}

local function assert_undisturbed()
  equal(editor.complaints(), {})
  equal(editor.observe('v:errmsg')(), '')
  expect(editor.status, 'synthls: ready')
end

local function await_watcher()
  expect(editor.observe([[luaeval('next(vim.lsp.get_clients()[1].registrations) ~= nil')]]), true)
end

---Attaches a second language server, which formats on save and also edits in willSaveWaitUntil.
local function attach_formatter(delay_ms)
  local function prepend(text)
    local start = { line = 0, character = 0 }
    return { { range = { start = start, ['end'] = start }, newText = text } }
  end
  local answers = {
    initialize = {
      capabilities = {
        documentFormattingProvider = true,
        textDocumentSync = { openClose = true, change = 2, willSaveWaitUntil = true, save = true },
      },
    },
    ['textDocument/formatting'] = prepend('// formatted\n'),
    ['textDocument/willSaveWaitUntil'] = prepend('// will save\n'),
  }
  vim.lsp.start({
    name = 'formatter',
    cmd = function()
      return {
        request = function(method, _, reply)
          vim.defer_fn(function()
            reply(nil, answers[method])
          end, method == 'textDocument/formatting' and delay_ms or 0)
          return true, 1
        end,
        notify = function() end,
        is_closing = function() end,
        terminate = function() end,
      }
    end,
  })
  vim.api.nvim_create_autocmd('BufWritePre', { command = 'lua vim.lsp.buf.format({ timeout_ms = 60000 })' })
  vim.wait(60000, function()
    return #vim.lsp.get_clients({ name = 'formatter' }) > 0
  end)
end

for name, delay_ms in pairs({ format_on_save = 0, formatter_slower_than_a_ticket = 3000 }) do
  T[name] = function()
    editor.start('retry.go')
    editor.eval(attach_formatter, delay_ms)
    editor.type('Go// An edit.<Esc>:w<CR>')
    assert(vim.startswith(editor.disk('retry.go'), '// formatted\n// will save\npackage retry'))
    expect(editor.obligations, { 'review retry.go' })
    equal(editor.attached(), 0)
    assert_undisturbed()
  end
end

function T.autosave()
  editor.start('escrow.modality')
  editor.type(':autocmd TextChanged,TextChangedI * ++nested silent! update<CR>O')
  for character in ('// Saved at every key.'):gmatch('.') do
    editor.type(character)
  end
  expect(function()
    return editor.disk('escrow.modality')
  end, '// Saved at every key.')
  expect(editor.obligations, { 'review escrow.modality' })
  assert_undisturbed()
end

function T.save_all()
  editor.start('retry.go')
  editor.type('O// An edit.<Esc>:edit escrow.modality<CR>O// An edit.<Esc>:edit new.go<CR>ipackage retry<Esc>:wa<CR>')
  expect(editor.obligations, { 'review escrow.modality', 'review new.go', 'review retry.go' })
  assert_undisturbed()
end

function T.write_to_another_name()
  editor.start('escrow.modality')
  editor.type('O// An edit.<Esc>:w copy.modality<CR>')
  expect(editor.obligations, { 'review copy.modality' })
  editor.type(':saveas moved.modality<CR>')
  expect(editor.obligations, { 'review copy.modality', 'review moved.modality' })
  assert_undisturbed()
end

function T.checkout_of_another_branch()
  editor.shell('git', 'switch', '--create', 'other')
  for _, path in ipairs({ 'retry.go', 'backoff.go', 'escrow.modality' }) do
    vim.fn.writefile({ '// On the other branch.' }, path, 'a')
  end
  editor.shell('git', 'commit', '--all', '--message=Diverge')
  editor.shell('git', 'switch', 'main')

  editor.start('retry.go')
  await_watcher()
  -- The editor stands still meanwhile, so that it sees one burst however slow git is.
  equal(editor.eval(function()
    return os.execute('git switch --quiet other')
  end), 0)
  expect(editor.status, 'pending')
  assert(vim.list_contains(editor.obligations(true), 'validation go'), vim.inspect(editor.obligations(true)))
  equal(editor.obligations(), {}) -- Text that is committed is owed no review.

  editor.type(':checktime<CR>O// An edit.<Esc>:w<CR>')
  assert(editor.disk('retry.go'):find('An edit.*On the other branch'))
  editor.type(':edit .git/COMMIT_EDITMSG<CR>OA message<Esc>:w<CR>')
  expect(editor.obligations, { 'review retry.go' })
  assert_undisturbed()
end

function T.save_before_the_server_is_up()
  editor.launch('retry.go')
  editor.type('O// An edit.<Esc>:w<CR>')
  expect(editor.obligations, { 'review retry.go' })
  assert_undisturbed()
end

function T.unguarded_files_owe_nothing()
  vim.fs.rm('.synthls.toml')
  editor.start('escrow.modality')
  await_watcher()
  editor.type(':edit retry.go<CR>O// An edit.<Esc>:w<CR>:edit escrow.modality<CR>')
  vim.fn.writefile({ '// From outside.' }, 'rules/post.modality', 'a')
  expect(editor.obligations, { 'unreserved_write rules/post.modality' })
  assert_undisturbed()
end

function T.bom_and_crlf_survive()
  vim.fn.writefile({ '\239\187\191F1: Café.\r', '\tSource fact: +sets(/café\r' }, 'source/post.txt')
  editor.start('source/post.txt')
  expect(editor.diagnostics, { 'WARN source/malformed-fact: (/café' })
  editor.type('G')
  editor.act('Add the missing )')
  expect(editor.diagnostics, {})
  editor.type(':w<CR>')
  equal(editor.disk('source/post.txt'), '\239\187\191F1: Café.\r\n\tSource fact: +sets(/café)\r\n')
  assert_undisturbed()
end

function T.elsewhere_nothing_starts()
  vim.fs.rm('.synthls.toml')
  editor.launch('notes.md')
  editor.type('oPlain words.<Esc>:w<CR>:edit retry.go<CR>O// An edit.<Esc>:w<CR>')
  equal(editor.observe([[luaeval('#vim.lsp.get_clients({ _uninitialized = true })')]])(), 0)
  equal(editor.status(), '')
  equal(editor.complaints(), {})
end

return T
