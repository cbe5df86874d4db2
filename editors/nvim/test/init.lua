-- The configuration of the editor under test.
vim.opt.runtimepath:prepend(vim.fs.dirname(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2))))
vim.o.swapfile = false
vim.o.backupskip = '' -- Save by renaming, as happens outside the temporary directory.
require('synthls').setup({ reserve_timeout_ms = 30000 }) -- A busy machine must not look like a dead server.

-- A picker that takes the entry matching the next of g:picks.
vim.ui.select = function(items, options, on_choice)
  local titles = vim.tbl_map(options.format_item or tostring, items)
  local pattern = vim.g.picks[1]
  vim.g.shown_when_asked = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
  vim.g.picks = vim.list_slice(vim.g.picks, 2)
  for index, title in ipairs(titles) do
    if vim.fn.match(title, pattern) >= 0 then
      return on_choice(items[index], index)
    end
  end
  error(('%s is not among: %s'):format(pattern, table.concat(titles, '; ')))
end

-- A prompt that notes what it proposed, and is answered with the next of g:picks.
vim.ui.input = function(options, on_confirm)
  local answer = vim.g.picks[1]
  vim.g.proposed, vim.g.picks = options.default, vim.list_slice(vim.g.picks, 2)
  on_confirm(answer)
end

-- Every warning and error, to tell whether the user was nagged.
_G.complaints = {}
local notify = vim.notify
vim.notify = function(message, level, options)
  if (level or 0) >= vim.log.levels.WARN then
    table.insert(_G.complaints, message)
  end
  notify(message, level, options)
end
