-- Compare branches: asks which, and by which command, and lets the user pick among the results.
local execute = require('synthls.execute')

local M = {}

---The candidates of the last comparison that can be picked, and its report.
---@type { uri: string?, report_path: string?, choices: { candidate: string, result: string, why: string? }[] }
local last = { choices = {} }

---@class synthls.Ref
---@field name string
---@field subject string

---@return synthls.Ref[]
function M.refs()
  return execute.query('synthls.refs').refs
end

---Lets the user tick several branches, one choice at a time, as vim.ui.select takes only one.
---@param refs synthls.Ref[]
---@param picked string[]
---@param on_done fun(picked: string[])
local function pick_branches(refs, picked, on_done)
  local done = {}
  vim.ui.select(#picked > 0 and vim.list_extend({ done }, refs) or refs, {
    prompt = 'Which branches?',
    format_item = function(ref)
      if ref == done then
        return 'Compare ' .. table.concat(picked, ', ')
      end
      return ('[%s] %s  %s'):format(vim.list_contains(picked, ref.name) and 'x' or ' ', ref.name, ref.subject)
    end,
  }, function(choice)
    if choice == done then
      on_done(picked)
    elseif choice then
      local others = vim.tbl_filter(function(name)
        return name ~= choice.name
      end, picked)
      pick_branches(refs, #others < #picked and others or vim.list_extend(others, { choice.name }), on_done)
    end
  end)
end

---Reports whether the current buffer is an evaluation, which names its own checks. Only that has the lens to compare.
---@return boolean
local function is_evaluation()
  local client = vim.lsp.get_clients({ name = 'synthls', bufnr = 0 })[1]
  local params = { textDocument = vim.lsp.util.make_text_document_params(0) }
  local reply = client and client:request_sync('textDocument/codeLens', params, execute.patience_ms())
  return vim.iter(reply and reply.result or {}):any(function(lens)
    return lens.command.command == 'synthls.compare'
  end)
end

---@param argument table
local function compare(argument)
  execute.run('synthls.compare', argument, function(report)
    last = { uri = argument.uri, report_path = report.report_path, choices = report.choices or {} }
  end)
end

---Asks for what the argument lacks, and compares.
---@param argument { refs: string[], tests_from: string[]?, command_line: string?, uri: string? }
local function ask_and_compare(argument)
  argument.uri = vim.uri_from_fname(require('synthls.subject').of(0).path) -- A picker has a buffer of its own.
  local has_checks = argument.command_line ~= nil or is_evaluation()
  local found = execute.query('synthls.refs')

  local function confirm_command(refs)
    argument.refs = refs
    if has_checks then
      return compare(argument)
    end
    vim.ui.input({ prompt = "Test command, to run each branch's code: ", default = found.command_line }, function(line)
      if line and vim.trim(line) ~= '' then
        argument.command_line = line
        compare(argument)
      end
    end)
  end

  if #argument.refs > 0 then
    confirm_command(argument.refs)
  elseif #found.refs > 0 then
    pick_branches(found.refs, {}, confirm_command)
  else
    vim.notify('No branch has a commit that this one lacks, so there is nothing to compare.', vim.log.levels.WARN)
  end
end

---@param line string Branches, any --tests-from with one more, and perhaps -- with the command.
function M.run(line)
  local before, command_line = (' ' .. line .. ' '):match('^(.-) %-%- (.*)$')
  local argument = { refs = {}, command_line = command_line and vim.trim(command_line) ~= '' and vim.trim(command_line) or nil }
  local words = vim.iter(vim.split(before or line, '%s+', { trimempty = true }))
  for word in words do
    if word == '--tests-from' then
      argument.tests_from = vim.list_extend(argument.tests_from or {}, { words:next() or error('--tests-from takes a branch', 0) })
    else
      table.insert(argument.refs, word)
    end
  end
  ask_and_compare(argument)
end

---Returns the candidates of the last comparison that can be picked.
---@return string[]
function M.candidates()
  return vim.tbl_map(function(choice)
    return choice.candidate
  end, last.choices)
end

---Makes a proposal of a candidate of the last comparison, with no new run, and opens its diff.
---@param candidate? string Without it, the user is asked.
function M.pick(candidate)
  if candidate then
    local uri = last.uri or vim.uri_from_fname(require('synthls.subject').of(0).path)
    return execute.run('synthls.pick', { uri = uri, candidate = candidate, report_path = last.report_path }, function(report)
      execute.run('synthls.proposal.diff', { uri = uri, proposal_id = report.proposal_id })
    end)
  elseif #last.choices == 0 then
    error('there is no candidate to choose from: run :Synthls compare, or name one with :Synthls pick {branch}', 0)
  end
  vim.ui.select(last.choices, {
    prompt = 'Which branch do you want?',
    format_item = function(choice)
      return ('%s  %s  %s'):format(choice.candidate, choice.result, choice.why or '')
    end,
  }, function(choice)
    return choice and M.pick(choice.candidate)
  end)
end

return M
