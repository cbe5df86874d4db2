-- Which files synthls serves, and which it guards.
local M = {}

M.filetypes = { 'modality', 'json', 'jsonc', 'text', 'markdown' }

M.config_name = '.synthls.toml'

local schema_key = vim.regex([[\v"schema"\s*:\s*"(bmo-change-|synthls-(desired-state|evidence|tests))]])
-- Wider than the server's rule, which decides: any bullet, number, letter, checkbox or emphasis may come first.
local lead = [[\v\c^(\A|(\a|[ivxl]{2,}|clause|requirement|rule|article|section|item|strong|em)\a@!)*]]
local source_line = vim.regex(lead .. [[(source\A+facts?|external\A+assumptions?)(\</\a+|[^a-z:])*:]])
local bundle_title = '# Modality Synthesis Review Bundle'

---The search repeats at every edit, so it leaves out logs and data dumps.
local max_searched_bytes = 1024 * 1024

---The line that gives a file away as one for synthls, by filetype.
---@type table<string, vim.regex>
local telltales = { json = schema_key, jsonc = schema_key, text = source_line, markdown = source_line }

---@param path string
---@return boolean
local function exists(path)
  return vim.uv.fs_stat(path) ~= nil
end

---Reports whether a folder has one of the names, which are in lower case, in any case.
---@param folder string
---@param names string[]
---@return boolean
local function has_any(folder, names)
  return vim.iter(vim.fs.dir(folder)):any(function(name)
    return vim.list_contains(names, name:lower())
  end)
end

---@param path string
---@return boolean
local function is_paired_source(path)
  local stem, extension = vim.fs.basename(path):lower():match('^(.+)%.(%a+)$')
  if not vim.list_contains({ 'txt', 'md', 'markdown' }, extension) then
    return false
  end
  local rules = { stem .. '.modality', (stem:gsub('%-source$', '-rule')) .. '.modality' }
  local before_source = path:lower():match('^(.*)/source/')
  return before_source ~= nil and has_any(path:sub(1, #before_source), { 'rules', unpack(rules) })
    or extension == 'txt' and has_any(vim.fs.dirname(path), rules)
end

---A contract's tests are served whatever their text, so that an empty file or a misspelt schema is not passed over.
---@param path string
---@return boolean
local function is_test_file_of_contract(path)
  local before_tests = path:lower():match('^(.*)/tests/')
  local contract = before_tests and path:sub(1, #before_tests) or vim.fs.dirname(path)
  return vim.endswith(path:lower(), '.test.json') and vim.iter(vim.fs.dir(contract)):any(function(name)
    return vim.list_contains({ 'model', 'rules' }, name:lower()) or vim.endswith(name:lower(), '.modality')
  end)
end

---Returns the workspace root of a path, by the same rule as the server.
---@param path string
---@return string?
function M.root(path)
  return vim.iter(vim.fs.parents(vim.fs.joinpath(path, 'child'))):find(function(folder)
    return exists(vim.fs.joinpath(folder, M.config_name)) or exists(vim.fs.joinpath(folder, '.git'))
  end)
end

---Reports whether the buffer's text marks it as a spec or a source text.
---@param buf integer
---@param only_line? integer Look at this line alone, counting from 1.
---@return boolean
function M.has_telltale(buf, only_line)
  local telltale = telltales[vim.bo[buf].filetype]
  local lines = vim.api.nvim_buf_line_count(buf)
  if not telltale or vim.bo[buf].buftype ~= '' or vim.api.nvim_buf_get_offset(buf, lines) > max_searched_bytes then
    return false
  end
  for line = only_line or 1, only_line or lines do
    if telltale:match_line(buf, line - 1) then
      return true
    end
  end
  return false
end

---Reports whether the server has diagnostics and language features for the buffer.
---@param buf integer
---@return boolean
function M.is_served(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  if path == '' or vim.bo[buf].buftype ~= '' then
    return false
  end
  return vim.bo[buf].filetype == 'modality'
    or vim.endswith(path, '.synth.json')
    or vim.api.nvim_buf_get_lines(buf, 0, 1, false)[1] == bundle_title
    or is_paired_source(path)
    or is_test_file_of_contract(path)
    or M.has_telltale(buf)
end

---Reports whether writing the buffer to path needs a ticket.
---@param buf integer
---@param path string An absolute path; the buffer's own, except for a command like `:w other`.
---@return boolean
function M.is_guarded(buf, path)
  if path == '' or path:find('^%a[%w+.-]+://') or vim.fs.normalize(path):find('/.git/', 1, true) then
    return false
  end
  local root = M.root(path)
  if root and exists(vim.fs.joinpath(root, M.config_name)) then
    return true
  end
  return path == vim.api.nvim_buf_get_name(buf) and M.is_served(buf)
end

return M
