-- What a command typed in a buffer is about. In a report, a diff or a list, that is the proposal or
-- the obligation behind it.
local M = {}

---@class synthls.Subject
---@field path string A file, or the working directory.
---@field proposal_id? string
---@field obligation_ids? string[]

---The result that the server opened last, until its command ends.
---@type integer?
local opened

---@param buf integer
---@return synthls.Subject
function M.of(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  local is_file = path ~= '' and vim.bo[buf].buftype == ''
  return vim.b[buf].synthls_subject or { path = is_file and path or vim.fn.getcwd() }
end

---Returns what the user is looking at: the line of a list, or else the buffer's subject.
---@return { proposal_id: string?, obligation_ids: string[]? }
function M.at_cursor()
  if vim.fn.win_gettype() == 'quickfix' then
    local data = vim.tbl_get(vim.fn.getqflist(), vim.fn.line('.'), 'user_data')
    return type(data) == 'table' and data or {}
  end
  return M.of(0)
end

---Handles window/showDocument.
---@type lsp.Handler
function M.show_result(err, params, ctx)
  if vim.fn.win_gettype() == 'quickfix' then
    vim.cmd.wincmd('p') -- The list's window is too small for a result.
  end
  local path = M.of(0).path
  local shown = vim.lsp.handlers['window/showDocument'](err, params, ctx)
  opened = vim.uri_to_bufnr(params.uri)
  vim.cmd.checktime(opened) -- It may hold an earlier result, and a question about this one may follow.
  if not vim.b[opened].synthls_guarded then
    vim.b[opened].synthls_subject = { path = path } -- Until its command ends, and says more.
  end
  return shown
end

---Ties the result that a command opened to its subject, unless it is a file of the workspace, as a bundle is.
---@param subject synthls.Subject
function M.claim_result(subject)
  if opened and vim.api.nvim_buf_is_valid(opened) and not vim.b[opened].synthls_guarded then
    vim.b[opened].synthls_subject = subject
    vim.bo[opened].readonly = true
  end
  opened = nil
end

return M
