local files = require('synthls.files')
local readiness = require('synthls.readiness')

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
  cmd = { 'synthls', 'serve', '--keep-contract' },
  filetypes = files.filetypes,

  root_dir = function(buf, start)
    if files.is_served(buf) then
      start(files.root(vim.api.nvim_buf_get_name(buf)))
    end
  end,

  capabilities = {
    workspace = {
      -- Off by default on Linux. Without it, a checkout or a generator would go unnoticed.
      didChangeWatchedFiles = { dynamicRegistration = true },
      codeLens = { refreshSupport = true },
    },
  },

  init_options = { guards_served_only = true, contract_actions = false },

  before_init = function(params)
    params.initializationOptions.reserve_timeout_ms = require('synthls.config').reserve_timeout_ms
  end,

  commands = vim.tbl_extend('force', require('synthls.execute').lsp_commands(), {
    [''] = function() end, -- A lens that only informs has no command.
    ['synthls.compare'] = function()
      require('synthls.command').run('compare')
    end,
  }),

  handlers = {
    ['synthls/readiness'] = function(_, state, ctx)
      readiness.update(ctx.client_id, state)
    end,
    ['workspace/codeLens/refresh'] = require('synthls.lenses').refresh,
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
