-- The last thing each server said about its change contract.
local M = {}

---@class synthls.Readiness
---@field root string The workspace's URI.
---@field ready boolean
---@field saves 'guarded'|'refused'|'unguarded'
---@field message string
---@field pending_obligations integer
---@field failed_validations integer
---@field active boolean False while there is no contract, so that what is owed is not known.
---@field kept boolean Whether the contract outlives the server.
---@field guards 'all'|'served'
---@field can_init boolean
---@field gated 'yes'|'no'|'' Whether a hook has git run the gate. It is empty outside a repository.
---@field client_id integer

---@type table<string, synthls.Readiness>
local by_root = {}

local function announce()
  vim.api.nvim_exec_autocmds('User', { pattern = 'SynthlsReadiness', modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

---@param client_id integer
---@param state synthls.Readiness
function M.update(client_id, state)
  state.client_id = client_id
  by_root[vim.uri_to_fname(state.root)] = state
  announce()
end

---Drops what a server said, once it has exited.
---@param client_id integer
function M.forget(client_id)
  for root, state in pairs(by_root) do
    if state.client_id == client_id then
      by_root[root] = nil
    end
  end
  announce()
end

---Returns the state of the innermost workspace that holds path.
---@param path string
---@return synthls.Readiness?
function M.of(path)
  if path == '' then
    return nil
  end
  return by_root[path] or vim.iter(vim.fs.parents(path)):map(function(folder)
    return by_root[folder]
  end):next()
end

return M
