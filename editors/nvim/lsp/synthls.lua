local files = require('synthls.files')
local readiness = require('synthls.readiness')

---Neovim 0.12 takes the spent timer of a buffer's last edit for a refresh already under way, and so would never show
---a run's outcomes. Turning lenses off and on would avoid the private table, but makes the text jump.
---@type lsp.Handler
local function refresh_lenses(...)
  for _, lenses in pairs(vim.tbl_get(vim.lsp, '_capability', 'all', 'codelens', 'active') or {}) do
    lenses.timer = nil
  end
  return vim.lsp.handlers['workspace/codeLens/refresh'](...)
end

---Shows good news without a hit-enter prompt: :echomsg shortens a long line, and :messages keeps all of it.
---@type lsp.Handler
local function show_message(_, params)
  local kinds = vim.lsp.protocol.MessageType
  local level = ({ [kinds.Error] = vim.log.levels.ERROR, [kinds.Warning] = vim.log.levels.WARN })[params.type]
  if level then
    vim.notify(params.message, level)
  else
    vim.cmd('redraw | echomsg ' .. vim.fn.string((params.message:gsub('\n', ' '))))
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'synthls', 'serve' },
  filetypes = files.filetypes,

  root_dir = function(buf, start)
    if files.is_served(buf) then
      start(files.root(vim.api.nvim_buf_get_name(buf)))
    end
  end,

  -- Off by default on Linux. Without it, a checkout or a generator would go unnoticed.
  capabilities = { workspace = { didChangeWatchedFiles = { dynamicRegistration = true } } },

  init_options = { guards_served_only = true },

  commands = require('synthls.execute').lsp_commands(),

  handlers = {
    ['synthls/readiness'] = function(_, state, ctx)
      readiness.update(ctx.client_id, state)
    end,
    ['workspace/codeLens/refresh'] = refresh_lenses,
    ['window/showMessage'] = show_message,
    ['window/showDocument'] = require('synthls.subject').show_result,
  },

  on_init = function(client)
    -- The guard reports saves. Neovim's own reports name the wrong file after `:w other`,
    -- and also arrive for buffers that only other servers are attached to.
    local sync = client.server_capabilities.textDocumentSync --[[@as lsp.TextDocumentSyncOptions]]
    sync.willSave, sync.willSaveWaitUntil, sync.save = false, false, false
  end,

  on_exit = vim.schedule_wrap(function(_, _, client_id)
    readiness.forget(client_id)
  end),
}
