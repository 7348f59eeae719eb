-- Uses Tacit in real Neovim as a person would. Run in a checkout: nvim --headless --clean -l neovim.lua TACIT

local PATIENCE_MS = 120000

local function wait_for(what, probe)
  assert(vim.wait(PATIENCE_MS, probe, 10), 'gave up waiting for ' .. what)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

vim.lsp.config('tacit', { cmd = { arg[1], 'lsp' }, root_markers = { '.git', '.tacit' } })
vim.lsp.enable('tacit')
vim.cmd.edit('src/billing.rs')
wait_for('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
local client, code = vim.lsp.get_clients()[1], vim.api.nvim_get_current_buf()

-- Hover, after an unsaved edit that moves the symbol and puts wide characters before it.
vim.api.nvim_buf_set_text(code, 3, 0, 3, 0, { '', '/* 😀😀😀😀😀é */' })
vim.fn.search('total')
vim.lsp.buf.hover()
wait_for('the hover', function() return vim.b[code].lsp_floating_preview ~= nil end)
local hover = text_of(vim.api.nvim_win_get_buf(vim.b[code].lsp_floating_preview))
assert(hover:find('spring audit', 1, true), hover)

local found = client:request_sync('tacit/search', { query = 'float', ['in'] = 'memories' }, PATIENCE_MS).result
assert(found.items[1].kind == 'decision', vim.inspect(found))

client:stop()
wait_for('the server to end', function() return #vim.lsp.get_clients() == 0 end)
