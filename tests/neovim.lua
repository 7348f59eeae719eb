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

local function run(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

local function wait_for_buffer(pattern)
  wait_for(pattern, function()
    return vim.api.nvim_buf_get_name(0):find(pattern) ~= nil and #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
end

-- The tree, a record's page, and an edit through a draft.
run('Tacit: Open Context Tree')
wait_for_buffer('context%.md$')
assert(vim.fn.search('Invoice amounts') > 0, text_of(0))
vim.lsp.buf.definition()
wait_for_buffer('invoice%-amounts')
assert(text_of(0):find('spring audit', 1, true), text_of(0))
run('Edit')
wait_for_buffer('draft%-edit')
vim.cmd('%substitute/spring/autumn/')
-- With no screen, these stand in for the person who picks the first answer, which is Submit.
vim.fn.inputlist = function() return 1 end
vim.ui.select = function(choices, _, choose) choose(choices[1], 1) end
vim.cmd.write()
wait_for_buffer('invoice%-amounts')
local edited = client:request_sync('tacit/read', { address = found.items[1].id }, PATIENCE_MS).result
assert(edited.text:find('autumn audit', 1, true), edited.text)

vim.lsp.enable('tacit', false)
wait_for('the server to end', function() return #vim.lsp.get_clients() == 0 end)
