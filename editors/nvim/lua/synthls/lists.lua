-- Obligations and proposals, as data and in the quickfix list.
local execute = require('synthls.execute')

local M = {}

---@class synthls.Obligation
---@field id string
---@field kind 'review'|'validation'|'unreserved_write'
---@field status 'pending'|'satisfied'|'failed'|'waived'
---@field target string
---@field explanation string

---@class synthls.Proposal
---@field id string
---@field status string
---@field spec_path string
---@field summary string

---Returns the obligations that are pending or have failed.
---@return synthls.Obligation[] obligations
---@return string root
function M.open_obligations()
  local result, root = execute.query('synthls.contract.obligations')
  return vim.tbl_filter(function(obligation)
    return obligation.status == 'pending' or obligation.status == 'failed'
  end, result.obligations), root
end

---@return synthls.Proposal[] proposals
---@return string root
function M.proposals()
  local result, root = execute.query('synthls.proposal.list')
  return result.proposals, root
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
  return { module = target, text = text }
end

---@param what string
---@param items vim.quickfix.entry[]
local function show(what, items)
  local title = 'synthls ' .. what
  local is_current = vim.fn.getqflist({ title = true }).title == title
  vim.fn.setqflist({}, is_current and 'r' or ' ', { title = title, items = items })
  if #items == 0 then
    vim.notify('No ' .. what)
  else
    vim.cmd('botright copen ' .. math.min(#items, 10))
  end
end

function M.show_obligations()
  local obligations, root = M.open_obligations()
  show('open obligations', vim.tbl_map(function(o)
    return item(root, o.target, ('%s %s %s: %s'):format(o.id, o.status, o.kind, o.explanation))
  end, obligations))
end

function M.show_proposals()
  local proposals, root = M.proposals()
  show('proposals', vim.tbl_map(function(p)
    return item(root, p.spec_path, ('%s %s: %s'):format(p.id, p.status, p.summary))
  end, proposals))
end

return M
