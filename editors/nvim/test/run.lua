-- Lists the scenarios, or runs the one named, in the current directory. `go test ./editors/` supplies a workspace.
local folder = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = folder .. '/?.lua;' .. package.path

---@type table<string, fun()>
local scenarios = {}
for name in vim.fs.dir(folder) do
  local topic = name:match('^(.+)_test%.lua$')
  for title, scenario in pairs(topic and require(topic .. '_test') or {}) do
    scenarios[topic .. '/' .. title] = scenario
  end
end

if not arg[1] then
  for name in vim.spairs(scenarios) do
    io.write(name, '\n')
  end
  return
end

local editor = require('editor')
local passed, failure = xpcall(scenarios[arg[1]], debug.traceback)
if not passed then
  io.write(failure, '\n\n', editor.describe(), '\n')
end
editor.stop()
os.exit(passed and 0 or 1)
