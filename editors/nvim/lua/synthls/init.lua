local M = {}

---@param group integer
local function start_servers(group)
  local server = require('synthls.server')
  local files = require('synthls.files')

  vim.lsp.enable('synthls')
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
    group = group,
    desc = 'synthls: start the server that guards this file',
    callback = function(event)
      server.start_guarding(event.buf)
    end,
  })
  vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, {
    group = group,
    desc = 'synthls: attach once the text makes this a source or a spec',
    callback = function(event)
      local typed_line = event.event == 'TextChangedI' and vim.fn.line('.') or nil
      if not server.attached(event.buf) and files.has_telltale(event.buf, typed_line) then
        server.attach(event.buf)
      end
    end,
  })
  vim.api.nvim_create_autocmd({ 'FileType', 'BufFilePost', 'BufEnter', 'BufWritePost' }, {
    group = group,
    desc = 'synthls: attach once the name, the type or a new rule file calls for it',
    callback = vim.schedule_wrap(function(event)
      if event.event == 'BufWritePost' and event.match:lower():find('%.modality$') then
        server.reconsider_all()
      elseif vim.api.nvim_buf_is_loaded(event.buf) then
        server.reconsider(event.buf)
      end
    end),
  })
  vim.api.nvim_create_autocmd({ 'FocusGained', 'ShellCmdPost' }, { group = group, callback = server.reconsider_all })
  -- A plugin manager may load the plugin after the first files.
  for _, buf in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    if vim.bo[buf].filetype == '' and vim.filetype.match({ filename = vim.api.nvim_buf_get_name(buf) }) == 'modality' then
      vim.bo[buf].filetype = 'modality'
    end
  end
  server.reconsider_all()
end

---@param group integer
local function show_verdicts(group)
  local config = require('synthls.config')
  vim.api.nvim_create_autocmd('LspAttach', {
    group = group,
    desc = 'synthls: show the status, lenses and hints',
    callback = function(event)
      local client = assert(vim.lsp.get_client_by_id(event.data.client_id))
      if client.name == 'synthls' then
        vim.b[event.buf].synthls_guarded = true
      elseif client.name ~= require('synthls.unnamed').client_name then
        return
      end
      if config.lenses then
        require('synthls.lenses').show(client, event.buf)
      end
      if config.hints then
        vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufWinEnter', {
    group = group,
    desc = 'synthls: fetch the hints again, as Neovim leaves those of a hidden buffer out of date',
    callback = function(event)
      if require('synthls.server').attached(event.buf) and vim.lsp.inlay_hint.is_enabled({ bufnr = event.buf }) then
        vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
      end
    end,
  })
end

---Starts the plugin. It runs by itself when the plugin loads; call it again to change options.
---@param options? synthls.Options
function M.setup(options)
  if vim.fn.has('nvim-0.11') == 0 then
    vim.notify_once('synthls needs Neovim 0.11 or later', vim.log.levels.ERROR)
    return
  end
  local config = require('synthls.config')
  for name, value in pairs(options or {}) do
    assert(config[name] ~= nil, ('synthls has no option %q: see :help synthls-options'):format(name))
    vim.validate(name, value, type(config[name]))
    config[name] = value
  end

  vim.filetype.add({ extension = { modality = 'modality' }, pattern = { ['.*%.[mM][oO][dD][aA][lL][iI][tT][yY]'] = 'modality' } })
  local group = vim.api.nvim_create_augroup('synthls', {})
  show_verdicts(group)
  start_servers(group)
  require('synthls.guard').setup(group)

  vim.api.nvim_create_user_command('Synthls', function(command)
    require('synthls.command').run(command.args)
  end, {
    nargs = '*',
    desc = 'Run a synthls action',
    complete = function(_, line, cursor)
      return require('synthls.command').complete(line:sub(1, cursor))
    end,
  })
end

---Says where the contract covers less than every file and commit for good.
---@param state synthls.Readiness
---@return string
local function limits(state)
  local found = vim.tbl_filter(function(limit)
    return limit
  end, {
    not state.active and 'no contract yet',
    state.guards == 'served' and 'own files only',
    not state.kept and 'in memory',
    state.gated == 'no' and 'commits not gated',
    state.gated == 'no' and ':Synthls init --hook' or state.can_init == true and ':Synthls init',
  })
  return #found > 0 and (' (%s)'):format(table.concat(found, ', ')) or ''
end

---Describes the buffer's workspace for a statusline; empty where synthls has no part.
---@param buf? integer The current buffer by default.
---@return string
function M.status(buf)
  buf = buf or vim.api.nvim_get_current_buf()
  local state = require('synthls.readiness').of(require('synthls.subject').of(buf).path)
  if not state then
    return vim.b[buf].synthls_guarded and 'synthls: unguarded' or ''
  end

  local parts = { ({ refused = 'blocked', unguarded = 'unguarded' })[state.saves] or 'ready' }
  local counts = { pending = state.pending_obligations, failed = state.failed_validations }
  for _, blocker in ipairs(state.staged) do
    local word = blocker.failed and 'failed' or 'pending'
    counts[word] = counts[word] + 1
  end
  for _, word in ipairs({ 'pending', 'failed' }) do
    if counts[word] > 0 then
      table.insert(parts, counts[word] .. ' ' .. word)
    end
  end
  vim.list_extend(parts, require('synthls.execute').running(state.client_id))
  return 'synthls: ' .. table.concat(parts, ', ') .. limits(state)
end

return M
