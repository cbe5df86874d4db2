-- :checkhealth synthls
local M = {}

local function check_program()
  local cmd = vim.lsp.config.synthls.cmd
  if type(cmd) ~= 'table' then
    vim.health.info('The server is started by a function of your own')
  elseif vim.fn.executable(cmd[1]) == 0 then
    vim.health.error(('`%s` was not found'):format(cmd[1]), {
      'Run `go install ./cmd/synthls` in a clone, and put its folder on PATH.',
      "Or name it: vim.lsp.config('synthls', { cmd = { '/path/to/synthls', 'serve', '--keep-contract' } })",
    })
  else
    local result = vim.system({ cmd[1], 'version' }, { text = true }):wait(10000)
    if result.code == 0 then
      vim.health.ok(('%s (%s)'):format(vim.trim(result.stdout), vim.fn.exepath(cmd[1])))
    else
      vim.health.error(('`%s version` failed: %s'):format(cmd[1], vim.trim(result.stderr)))
    end
  end
end

---@param root string
local function check_workspace(root)
  local config_path = vim.fs.joinpath(root, require('synthls.files').config_name)
  local state = require('synthls.readiness').of(config_path)
  vim.health.start('Workspace ' .. vim.fn.fnamemodify(root, ':~'))
  if not state then
    vim.health.warn('The server has not reported on its change contract')
  elseif state.saves == 'refused' then
    vim.health.error('Saves are refused: ' .. state.message, ':Synthls reconcile')
  elseif state.saves == 'unguarded' then
    vim.health.warn('Saves are unguarded: ' .. state.message)
  else
    vim.health.ok(('Ready; pending obligations: %d'):format(state.pending_obligations))
  end
  if state then
    vim.health.info(state.kept and 'What is owed is kept when Neovim closes' or 'What is owed ends with the server')
  end
  if state and state.gated == 'no' then
    vim.health.warn('Commits are not gated: no hook stops one while something is owed', ':Synthls init --hook')
  end
  if vim.uv.fs_stat(config_path) then
    vim.health.info('Every file under the root is guarded')
  else
    vim.health.info('Only contracts, sources and specs are guarded; :Synthls init guards every file')
  end
end

function M.check()
  vim.health.start('synthls')
  if vim.fn.has('nvim-0.11') == 0 then
    vim.health.error('Neovim 0.11 or later is needed')
    return
  end
  check_program()
  if not require('synthls.server').is_enabled() then
    vim.health.warn('The server is disabled, and so is the save guard', "vim.lsp.enable('synthls')")
  end

  local clients = vim.lsp.get_clients({ name = 'synthls' })
  if #clients == 0 then
    vim.health.info('No server is running: open a contract or a spec, or run :Synthls restart')
  end
  for _, client in ipairs(clients) do
    check_workspace(client.root_dir or vim.fn.getcwd())
  end
end

return M
