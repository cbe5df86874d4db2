-- Obligations and proposals, as data and in the quickfix list.
local execute = require('synthls.execute')

local M = {}

---@class synthls.Obligation
---@field id string
---@field kind 'review'|'validation'|'unreserved_write'
---@field status 'pending'|'satisfied'|'failed'|'waived'
---@field target string
---@field explanation string
---@field replaced_by? string

---@class synthls.Proposal
---@field id string
---@field status string
---@field spec_path string
---@field summary string
---@field created_at string

---Returns the obligations that are pending or have failed.
---@return synthls.Obligation[]
function M.open_obligations()
  return vim.tbl_filter(function(obligation)
    return (obligation.status == 'pending' or obligation.status == 'failed') and not obligation.replaced_by
  end, execute.query('synthls.contract.obligations').obligations)
end

---@return synthls.Proposal[]
function M.proposals()
  return execute.query('synthls.proposal.list').proposals
end

---@return string
local function workspace_root()
  return vim.uri_to_fname(execute.query('synthls.contract.status').root)
end

---Returns a quickfix item that jumps to target if that is a file, and otherwise only names it.
---@param root string
---@param target string
---@param text string
---@return vim.quickfix.entry
local function item(root, target, text)
  local path = vim.fs.joinpath(root, target)
  if vim.fn.filereadable(path) == 1 then
    return { filename = path, lnum = 1, text = text }
  end
  return { module = target == '.' and 'workspace' or target, text = text }
end

---Opens the change or the output behind the line under the cursor. Any other line, of any list, is jumped to as usual.
local function open_line()
  local data = require('synthls.subject').at_cursor() --[[@as table]]
  if data.opens_as_diff then
    execute.run('synthls.contract.diff', { id = data.obligation_ids[1] })
  else
    vim.api.nvim_feedkeys(vim.keycode('<CR>'), 'in', false)
  end
end

---@param root string
---@param what string
---@param items vim.quickfix.entry[]
local function show(root, what, items)
  local title = 'synthls ' .. what
  local is_current = vim.fn.getqflist({ title = true }).title == title
  vim.fn.setqflist({}, is_current and 'r' or ' ', { title = title, items = items })
  if #items == 0 then
    vim.notify('No ' .. what)
  else
    vim.cmd('botright copen ' .. math.min(#items, 10))
    vim.b.synthls_subject = { path = root } -- The working directory may be another workspace.
    vim.keymap.set('n', '<CR>', open_line, { buffer = true, desc = 'synthls: open the change or output of this line' })
  end
end

---Lists all that would stop a commit, a staged text that nobody has reviewed included.
function M.show_obligations()
  local root, owed = workspace_root(), execute.query('synthls.contract.gate').owed
  show(root, 'open obligations', vim.tbl_map(function(o)
    local state = vim.trim(('%s %s'):format(o.id or '', o.failed and 'failed' or 'pending'))
    local entry = item(root, o.target, ('%s %s: %s'):format(state, o.kind, o.explanation))
    entry.user_data = { obligation_ids = { o.id }, opens_as_diff = o.view ~= nil }
    return entry
  end, owed))
end

function M.show_proposals()
  local root = workspace_root()
  show(root, 'proposals', vim.tbl_map(function(p)
    local entry = item(root, p.spec_path, ('%s %s %s: %s'):format(p.id, p.status, p.created_at, p.summary))
    entry.user_data = { proposal_id = p.id }
    return entry
  end, M.proposals()))
end

return M
