-- Drives a second, headless Neovim. Commands are typed: under an API call, errors stop writes that they
-- would not stop for a user.
local M = {}

local patience_ms = tonumber(vim.env.SYNTHLS_PATIENCE_MS) or 60000
local init = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2)), 'init.lua')
local channel ---@type integer?
local keystrokes = 0

M.admission_error = 'change contract mutation admission: effect observation requires reconciliation'

---Runs a function, which may use no upvalue, inside the editor.
function M.eval(fn, ...)
  return vim.rpcrequest(channel, 'nvim_exec_lua', 'return loadstring((...))(select(2, ...))', { string.dump(fn), ... })
end

---Waits until observe returns want, or text that contains it.
---@param observe fun(): any
function M.expect(observe, want)
  local got
  local arrived = vim.wait(patience_ms, function()
    got = observe()
    return vim.deep_equal(got, want) or (type(got) == 'string' and want ~= '' and got:find(want, 1, true) ~= nil)
  end, 20)
  if not arrived then
    error(('wanted %s, got %s'):format(vim.inspect(want), vim.inspect(got)), 2)
  end
end

function M.equal(got, want)
  if not vim.deep_equal(got, want) then
    error(('wanted %s, got %s'):format(vim.inspect(want), vim.inspect(got)), 2)
  end
end

---Types keys, and returns once the editor has acted on them.
function M.type(keys)
  keystrokes = keystrokes + 1
  vim.rpcrequest(channel, 'nvim_input', keys)
  M.expect(function()
    -- Sent again and again, since an error discards what was typed ahead.
    vim.rpcrequest(channel, 'nvim_input', ('<Cmd>let g:typed = %d<CR>'):format(keystrokes))
    return vim.rpcrequest(channel, 'nvim_eval', "get(g:, 'typed')")
  end, keystrokes)
end

---Ends the editor, and waits for its servers too: they outlive it, and would write into a folder that is being removed.
---@param act fun()
---@return integer status
local function end_editor(act)
  local children = vim.api.nvim_get_proc_children(vim.fn.jobpid(channel))
  act()
  local status = vim.fn.jobwait({ channel }, patience_ms)[1]
  channel = nil
  for _, pid in ipairs(children) do
    M.expect(function()
      local state = vim.trim(vim.system({ 'ps', '-o', 'stat=', '-p', tostring(pid) }):wait().stdout)
      return state == '' or vim.startswith(state, 'Z')
    end, true)
  end
  return status
end

---Types the keys that end the editor, and waits for that.
function M.quit(keys)
  local status = end_editor(function()
    vim.rpcnotify(channel, 'nvim_input', keys)
  end)
  M.equal(status, 0)
end

---Starts the editor on a file without waiting for the server.
function M.launch(path)
  channel = vim.fn.jobstart({ vim.v.progpath, '--embed', '--headless', '-i', 'NONE', '-u', init, path }, { rpc = true })
end

function M.start(path)
  M.launch(path)
  M.expect(M.status, 'synthls: ready')
end

function M.stop()
  if channel then
    end_editor(function()
      vim.fn.jobstop(channel)
    end)
  end
end

---Returns a function that evaluates a Vimscript expression in the editor.
function M.observe(expression)
  return function()
    return vim.rpcrequest(channel, 'nvim_eval', expression)
  end
end

M.status = M.observe("v:lua.require'synthls'.status()")
M.messages = M.observe("execute('messages')")
M.text = M.observe([[join(getline(1, '$'), "\n")]])
M.shown_when_asked = M.observe("get(g:, 'shown_when_asked', '')")
M.modified = M.observe('&modified')
M.complaints = M.observe("luaeval('complaints')")
M.attached = M.observe([[luaeval('#vim.lsp.get_clients({ name = "synthls", bufnr = 0 })')]])

---Returns the current buffer's warnings and errors as "severity code: marked text".
function M.diagnostics()
  return M.eval(function()
    return vim.tbl_map(function(d)
      local marked = vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})
      return ('%s %s: %s'):format(vim.diagnostic.severity[d.severity], d.code, table.concat(marked, '\n'))
    end, vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } }))
  end)
end

---Returns the titles of the current buffer's lenses and the labels of its hints.
function M.annotations()
  return M.eval(function()
    local lines = {}
    for _, found in ipairs(vim.lsp.codelens.get(vim.fn.has('nvim-0.12') == 1 and { bufnr = 0 } or 0)) do
      local lens = found.lens or found
      table.insert(lines, ('lens %d: %s'):format(lens.range.start.line + 1, lens.command.title))
    end
    for _, found in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
      table.insert(lines, ('hint %d: %s'):format(found.inlay_hint.position.line + 1, found.inlay_hint.label))
    end
    return table.concat(lines, '\n')
  end)
end

---Gives the answers to the next questions: a Vim pattern for a list, and text for a prompt.
function M.will_answer(...)
  vim.rpcrequest(channel, 'nvim_set_var', 'picks', { ... })
end

---Waits until the server has nothing left to do.
function M.idle()
  M.eval(function(patience)
    assert(vim.lsp.get_clients({ name = 'synthls' })[1]:request_sync('synthls/idle', nil, patience))
  end, patience_ms)
end

---Runs the code action at the cursor whose title matches a Vim pattern. Further patterns answer its questions.
function M.act(...)
  M.will_answer(...)
  M.type('gra')
end

---Types keys that end in Insert mode, takes the first suggestion, which must begin with label, and leaves the mode.
function M.complete(keys, label)
  M.eval(function()
    vim.o.completeopt = 'menuone,noinsert'
    vim.lsp.completion.enable(true, vim.lsp.get_clients({ name = 'synthls' })[1].id, 0)
  end)
  M.type(keys .. '<C-x><C-o>')
  M.expect(M.observe("get(complete_info().items, 0, { 'abbr': '' }).abbr"), label)
  M.type('<C-y>')
  M.type('<Esc><Cmd>lua vim.snippet.stop()<CR>')
end

---Returns the open obligations as sorted "kind target", leaving out validations unless asked.
function M.obligations(with_validations)
  return M.eval(function(all)
    local ok, open = pcall(require('synthls.lists').open_obligations)
    assert(ok or tostring(open):find('no active change contract'), open)
    local found = {}
    for _, obligation in ipairs(ok and open or {}) do
      if all or obligation.kind ~= 'validation' then
        table.insert(found, obligation.kind .. ' ' .. obligation.target)
      end
    end
    table.sort(found)
    return found
  end, with_validations or false)
end

---Returns a file's text, or "" if there is none.
function M.disk(path)
  return vim.uv.fs_stat(path) and vim.fn.readblob(path) or ''
end

---Runs a program in the workspace, as from another terminal.
function M.shell(...)
  local result = vim.system({ ... }, { text = true }):wait()
  assert(result.code == 0, result.stderr)
  return result.stdout
end

---Leaves a ticket pending, as a save does that is written but never reported.
function M.strand_ticket()
  local function half_a_save(path)
    local client = vim.lsp.get_clients({ name = 'synthls' })[1]
    if client:request_sync('synthls/reserve', { uri = vim.uri_from_fname(path) }, 60000).result.admitted then
      vim.fn.writefile({ 'Half a save.' }, path, 'a')
    end
  end
  M.expect(function()
    M.eval(half_a_save, vim.fs.abspath('notes.md')) -- Again, if a stall let the ticket run out before the write.
    vim.wait(10000, function()
      return M.status():find('blocked') ~= nil
    end, 20)
    return M.status()
  end, 'synthls: blocked')
end

---Sends a signal to the editor's own server.
function M.signal_server(signal)
  local children = vim.api.nvim_get_proc_children(vim.fn.jobpid(channel))
  local server = vim.iter(children):find(function(pid)
    return (vim.api.nvim_get_proc(pid) or {}).name == 'synthls'
  end)
  assert(vim.uv.kill(assert(server, 'no server is running'), signal))
end

---Returns what the editor shows, for a failure's report.
function M.describe()
  local _, report = pcall(function()
    return table.concat({ M.observe('@%')(), M.text(), M.status(), M.messages() }, '\n---\n')
  end)
  return report
end

return M
