if vim.g.loaded_synthls then
  return
end
vim.g.loaded_synthls = true

require('synthls').setup()
