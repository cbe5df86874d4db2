-- The :Synthls command.
local compare = require('synthls.compare')
local execute = require('synthls.execute')
local lists = require('synthls.lists')
local subject = require('synthls.subject')

local M = {}

---@class synthls.Action
---@field run fun(first: string?, rest: string)
---@field choices? fun(): string[] What its first argument can be.
---@field takes_several? boolean Whether further arguments have the same choices.

---@param entries { id: string }[]
---@return string[]
local function ids(entries)
  return vim.tbl_map(function(entry)
    return entry.id
  end, entries)
end

---An action that sends a command, with its optional argument under key.
---@param command string
---@param key? string
---@param choices? fun(): string[]
---@return synthls.Action
local function forward(command, key, choices)
  return {
    choices = choices,
    run = function(first)
      if first and not key then
        error('unexpected argument: ' .. first, 0)
      end
      execute.run(command, key and { [key] = first })
    end,
  }
end

---An action that sends a command, with key set when the user types flag.
---@param command string
---@param flag string
---@param key string
---@return synthls.Action
local function forward_flag(command, flag, key)
  return {
    choices = function()
      return { flag }
    end,
    run = function(first)
      if first and first ~= flag then
        error(('unexpected argument: %s (only %s is allowed)'):format(first, flag), 0)
      end
      execute.run(command, { [key] = first and true })
    end,
  }
end

---@param verb string
---@return synthls.Action
local function on_proposal(verb)
  return forward('synthls.proposal.' .. verb, 'proposal_id', function()
    return ids(lists.proposals())
  end)
end

---Returns the ids of the open validations, or of all the other open obligations.
---@param validations boolean
---@return string[]
local function open_ids(validations)
  return ids(vim.tbl_filter(function(obligation)
    return (obligation.kind == 'validation') == validations
  end, lists.open_obligations()))
end

---Returns the ids of the obligations that the user is looking at.
---@return string[]
local function shown_ids()
  return subject.at_cursor().obligation_ids or {}
end

---@type table<string, synthls.Action>
local actions = {
  inspect = forward('synthls.inspect'),
  run = forward('synthls.run', 'candidate'),
  compare = {
    takes_several = true,
    choices = function()
      return vim.list_extend(vim.tbl_map(function(ref)
        return ref.name
      end, compare.refs()), { '--tests-from' })
    end,
    run = function(first, rest)
      compare.run((first or '') .. ' ' .. rest)
    end,
  },
  pick = { choices = compare.candidates, run = compare.pick },
  bundle = forward('synthls.reviewBundle'),
  ['contract-bundle'] = forward('synthls.contractBundle'),
  next = forward('synthls.next'),
  pending = forward('synthls.modelDiff'),
  powers = forward('synthls.powers'),
  mutate = forward('synthls.mutate'),
  repair = forward('synthls.repair'),
  cancel = { run = execute.cancel },

  proposals = { run = lists.show_proposals },
  diff = on_proposal('diff'),
  accept = on_proposal('accept'),
  reject = on_proposal('reject'),
  apply = on_proposal('apply'),

  status = forward('synthls.contract.status'),
  init = forward_flag('synthls.init', '--hook', 'hook'),
  gate = forward('synthls.contract.gate'),
  obligations = { run = lists.show_obligations },
  preflight = forward('synthls.contract.preflight'),
  rerun = {
    choices = function()
      local known, validations = pcall(open_ids, true) -- With no contract there is no list.
      return vim.list_extend({ '--again' }, known and validations or {})
    end,
    run = function(id)
      execute.run('synthls.contract.rerun', id == '--again' and { again = true } or { id = id })
    end,
  },
  reconcile = forward_flag('synthls.contract.reconcile', '--new-ledger', 'new_ledger'),
  changes = {
    choices = function()
      return ids(lists.open_obligations())
    end,
    run = function(id)
      execute.run('synthls.contract.diff', { id = id or vim.bo.buftype == 'quickfix' and shown_ids()[1] or nil })
    end,
  },
  review = {
    choices = function()
      return vim.list_extend(open_ids(false), { '--all' })
    end,
    run = function(given)
      local wanted = given and { given } or shown_ids()
      if #wanted == 0 then
        error('usage: :Synthls review {id}|--all, or :Synthls review in the diff that :Synthls changes opens', 0)
      end
      for _, id in ipairs(wanted) do
        execute.run('synthls.contract.review', id == '--all' and { all = true } or { id = id })
      end
    end,
  },
  waive = {
    choices = function()
      return ids(lists.open_obligations())
    end,
    run = function(id, reason)
      if reason == '' then
        error('usage: :Synthls waive {id} {reason}', 0)
      end
      execute.run('synthls.contract.waive', { id = id, reason = reason })
    end,
  },

  override = { run = require('synthls.guard').override },
  restart = { run = require('synthls.server').restart },
}

---@param line string What follows :Synthls.
function M.run(line)
  local name, first, rest = line:match('^%s*(%S*)%s*(%S*)%s*(.-)%s*$') -- The rest stays as typed, as it may be a command.
  local action = actions[name ~= '' and name or 'status']
  if not action then
    vim.notify(('Synthls has no action %q: see :help :Synthls'):format(name), vim.log.levels.ERROR)
    return
  end
  local ok, failure = pcall(action.run, first ~= '' and first or nil, rest)
  if not ok then
    vim.notify(tostring(failure), vim.log.levels.ERROR)
  end
end

---@param line string The command line up to the cursor.
---@return string[]
function M.complete(line)
  local words = vim.split(line:match('Syn%a*%s+(.*)') or '', '%s+')
  local action, choices = actions[words[1]], {}
  if #words == 1 then
    choices = vim.tbl_keys(actions)
    table.sort(choices)
  elseif action and action.choices and (#words == 2 or action.takes_several) then
    local ok, found = pcall(action.choices)
    choices = ok and found or {}
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, words[#words])
  end, choices)
end

return M
