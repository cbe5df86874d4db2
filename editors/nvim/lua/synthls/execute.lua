-- Sends the server's commands, whether they come from :Synthls, a code action or a lens.
local config = require('synthls.config')
local files = require('synthls.files')
local server = require('synthls.server')
local subject = require('synthls.subject')

local M = {}

---A user who asks for something will wait longer than one who saves.
function M.patience_ms()
  return 5 * config.reserve_timeout_ms
end

---The commands that look at unsaved text, open a result or take a while, with what the statusline calls them.
local activities = {
  ['synthls.inspect'] = 'inspecting',
  ['synthls.run'] = 'running',
  ['synthls.compare'] = 'running',
  ['synthls.reviewBundle'] = 'bundling',
  ['synthls.contractBundle'] = 'bundling',
  ['synthls.next'] = 'listing',
  ['synthls.modelDiff'] = 'comparing',
  ['synthls.powers'] = 'listing',
  ['synthls.mutate'] = 'testing',
  ['synthls.repair'] = 'repairing',
  ['synthls.proposal.diff'] = 'comparing',
  ['synthls.proposal.apply'] = 'applying',
  ['synthls.contract.diff'] = 'comparing',
  ['synthls.contract.gate'] = 'listing',
  ['synthls.contract.obligations'] = 'listing',
  ['synthls.contract.preflight'] = 'listing',
  ['synthls.contract.rerun'] = 'validating',
}

---@class synthls.Calls The commands that one client is waiting on.
---@field requests table<integer, string> Command names by request id.
---@field lent string[] The URIs opened on the server for their sake.

---@type table<integer, synthls.Calls>
local calls_by_client = vim.defaulttable(function()
  return { requests = {}, lent = {} }
end)

---@param client vim.lsp.Client
local function take_back_buffers(client)
  local calls = calls_by_client[client.id]
  for _, uri in ipairs(calls.lent) do
    client:notify('textDocument/didClose', { textDocument = { uri = uri } })
  end
  calls.lent = {}
end

---Shows the server the modified buffers that it is not attached to, such as Go files,
---so that a run can point them out and an apply can refuse to write under them.
---@param client vim.lsp.Client
local function lend_buffers(client)
  take_back_buffers(client)
  for _, info in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    local buf = info.bufnr
    local is_file = info.name ~= '' and vim.bo[buf].buftype == ''
    if is_file and not client.attached_buffers[buf] and files.root(info.name) == client.root_dir then
      local uri = vim.uri_from_bufnr(buf)
      local text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), '\n') .. '\n'
      client:notify('textDocument/didOpen', {
        textDocument = { uri = uri, languageId = vim.bo[buf].filetype, version = 0, text = text },
      })
      table.insert(calls_by_client[client.id].lent, uri)
    end
  end
end

---@param client vim.lsp.Client
---@param command string
---@param arguments table[]
---@param on_success? fun(result: table)
local function send(client, command, arguments, on_success)
  local calls = calls_by_client[client.id]
  lend_buffers(client)
  local params = { command = command, arguments = arguments }
  local _, id = client:request('workspace/executeCommand', params, function(err, result)
    if err then
      vim.notify(err.message, vim.log.levels.ERROR)
    end
    local newer_review = err and type(err.data) == 'table' and err.data.current_id
    if newer_review then -- The file has changed since the diff that the user has read.
      send(client, 'synthls.contract.diff', { { uri = arguments[1].uri, id = newer_review } })
    end
    result = type(result) == 'table' and result or {}
    subject.claim_result({
      path = vim.uri_to_fname(arguments[1].uri),
      proposal_id = result.proposal_id,
      obligation_ids = command == 'synthls.contract.diff' and (result.ids or { result.id }) or nil,
    })
    if on_success and not err then
      on_success(result)
    end
  end)
  if id then
    calls.requests[id] = command
    vim.cmd.redrawstatus({ bang = true })
  end
end

-- A cancelled request never reaches its handler, so the end of a command is taken from this event.
vim.api.nvim_create_autocmd('LspRequest', {
  group = vim.api.nvim_create_augroup('synthls.execute', {}),
  callback = function(event)
    local calls = rawget(calls_by_client, event.data.client_id)
    if not calls or event.data.request.type ~= 'complete' or not calls.requests[event.data.request_id] then
      return
    end
    calls.requests[event.data.request_id] = nil
    if not next(calls.requests) then
      take_back_buffers(assert(vim.lsp.get_client_by_id(event.data.client_id)))
    end
    vim.schedule(function()
      vim.cmd.checktime() -- Reload what the command wrote.
      vim.cmd.redrawstatus({ bang = true })
    end)
  end,
})

---Returns the client for the current buffer's subject, and the arguments that name it.
---@param command string
---@param argument? table
---@return vim.lsp.Client, table[]
local function address(command, argument)
  local about = argument and argument.uri and { path = vim.uri_to_fname(argument.uri) } or subject.of(0)
  local client = server.await(about.path, M.patience_ms())
  if not client then
    error('synthls is not running: see :checkhealth synthls, or try :Synthls restart', 0)
  end
  local implied = { uri = vim.uri_from_fname(about.path) }
  if vim.startswith(command, 'synthls.proposal.') then
    implied.proposal_id = subject.at_cursor().proposal_id
  end
  return client, { vim.tbl_extend('force', implied, argument or {}) }
end

---Runs a command on the current file without waiting for it.
---@param command string
---@param argument? table
---@param on_success? fun(result: table)
function M.run(command, argument, on_success)
  local client, arguments = address(command, argument)
  send(client, command, arguments, on_success)
end

---Returns the result of a command that only reads, and has the server show nothing.
---@param command string
---@return table
function M.query(command)
  local client, arguments = address(command, { quiet = true })
  local params = { command = command, arguments = arguments }
  local reply, failure = client:request_sync('workspace/executeCommand', params, M.patience_ms())
  if not reply or reply.err then
    error(reply and reply.err.message or ('synthls did not answer: %s'):format(failure), 0)
  end
  return reply.result
end

---Cancels every command under way.
function M.cancel()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'synthls' })) do
    for id in pairs(calls_by_client[client.id].requests) do
      client:cancel_request(id)
    end
  end
end

---Returns a word for each long command that the client is waiting on.
---@param client_id integer
---@return string[]
function M.running(client_id)
  return vim.iter(pairs(calls_by_client[client_id].requests)):map(function(_, command)
    return activities[command]
  end):totable()
end

---Returns the `commands` of the LSP configuration, which bring code actions and lenses here.
---@return table<string, fun(command: lsp.Command, ctx: lsp.HandlerContext)>
function M.lsp_commands()
  return vim.tbl_map(function()
    return function(command, ctx)
      send(assert(vim.lsp.get_client_by_id(ctx.client_id)), command.command, command.arguments)
    end
  end, activities)
end

return M
