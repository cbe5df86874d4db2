-- Finds and starts the server of a workspace: one client for each root.
local files = require('synthls.files')

local M = {}

---Roots whose server was started once. One that died stays down until the user acts, rather than crash in a loop.
---@type table<string, true>
local started = {}

---@param path string
---@param options vim.lsp.start.Opts
---@return vim.lsp.Client?
local function start(path, options)
  local config = vim.deepcopy(assert(vim.lsp.config.synthls))
  local missing = type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0
  if missing or not vim.lsp.is_enabled('synthls') then
    return nil
  end
  config.root_dir = files.root(path)
  local id = vim.lsp.start(config, options)
  return id and vim.lsp.get_client_by_id(id)
end

---Returns the client for path, which may still be initializing. Only the first call for a root starts one.
---@param path string
---@return vim.lsp.Client?
function M.for_path(path)
  local root = files.root(path)
  local first_time = not started[root or '']
  started[root or ''] = true
  for _, client in ipairs(vim.lsp.get_clients({ name = 'synthls', _uninitialized = true })) do
    if client.root_dir == root and not client:is_stopped() then
      return client
    end
  end
  return first_time and start(path, { attach = false }) or nil
end

---Returns the client for path once it can take requests.
---@param path string
---@param timeout_ms integer
---@return vim.lsp.Client?
function M.await(path, timeout_ms)
  local client = M.for_path(path)
  if not client then
    return nil
  end
  vim.wait(timeout_ms, function()
    return client.initialized or client:is_stopped()
  end, 5)
  return client.initialized and not client:is_stopped() and client or nil
end

---@param buf integer
---@return boolean
function M.attached(buf)
  return vim.lsp.get_clients({ name = 'synthls', bufnr = buf, _uninitialized = true })[1] ~= nil
end

---@param buf integer
function M.attach(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  local client = path ~= '' and M.for_path(path)
  if client then
    vim.lsp.buf_attach_client(buf, client.id)
  end
end

---Has a server running before the buffer's first save. A Go file is guarded but never attached,
---so that its formatter, `K`, 'tagfunc' and LspAttach mappings stay as they would be without synthls.
---@param buf integer
function M.start_guarding(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  if vim.lsp.is_enabled('synthls') and vim.bo[buf].buftype == '' and files.is_guarded(buf, path) then
    vim.b[buf].synthls_guarded = true
    M.for_path(path)
  end
end

---Stops every synthls server, then starts those that the loaded buffers need.
function M.restart()
  local clients = vim.lsp.get_clients({ name = 'synthls', _uninitialized = true })
  for _, client in ipairs(clients) do
    client:stop(2000)
  end
  vim.wait(3000, function()
    return not vim.iter(clients):any(function(client)
      return vim.lsp.get_client_by_id(client.id) ~= nil
    end)
  end, 10)

  started = {}
  for _, buf in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    M.start_guarding(buf)
    if files.is_served(buf) then
      M.attach(buf)
    end
  end
end

return M
