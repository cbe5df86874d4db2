local files = require('synthls.files')
local readiness = require('synthls.readiness')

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

  commands = require('synthls.execute').lsp_commands(),

  handlers = {
    ['synthls/readiness'] = function(_, state, ctx)
      readiness.update(ctx.client_id, state)
    end,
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
