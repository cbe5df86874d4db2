---@class synthls.Options
---@field lenses? boolean Show verdicts and actions as code lenses.
---@field hints? boolean Show verdicts and outcomes as inlay hints.
---@field reserve_timeout_ms? integer How long a save waits for the server before it goes through unguarded.
---A list or a completion waits five times as long.

---@type synthls.Options
return {
  lenses = true,
  hints = true,
  reserve_timeout_ms = 1000,
}
