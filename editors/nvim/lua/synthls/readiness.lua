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
---@field staged { failed: boolean? }[] What the staged files alone would stop a commit for.

---@type table<string, synthls.Readiness>
local by_root = {}

local function announce()
  vim.api.nvim_exec_autocmds('User', { pattern = 'SynthlsReadiness', modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

---The roots about which the gate is being asked, so that a burst of changes costs two questions.
---@type table<string, true?>
local asking = {}

---The server's counts are of the files on disk. Only the gate knows what git's index holds besides.
---@param root string
local function ask_about_staged(root)
  local state = by_root[root]
  local client = state and vim.lsp.get_client_by_id(state.client_id)
  if not client or asking[root] or state.gated == '' or not state.active and state.gated == 'no' then
    return
  end
  local params = { command = 'synthls.contract.gate', arguments = { { uri = state.root, quiet = true } } }
  asking[root] = client:request('workspace/executeCommand', params, function(_, result)
    asking[root] = nil
    if by_root[root] ~= state then
      ask_about_staged(root)
    elseif result then
      state.staged = vim.tbl_filter(function(blocker)
        return blocker.kind == 'staged' or blocker.staged
      end, result.owed)
      announce()
    end
  end) or nil
end

---@param client_id integer
---@param state synthls.Readiness
function M.update(client_id, state)
  local root = vim.uri_to_fname(state.root)
  state.client_id, state.staged = client_id, vim.tbl_get(by_root, root, 'staged') or {}
  by_root[root] = state
  ask_about_staged(root)
  announce()
end

---Drops what a server said, once it has exited.
---@param client_id integer
function M.forget(client_id)
  for root, state in pairs(by_root) do
    if state.client_id == client_id then
      by_root[root], asking[root] = nil, nil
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
