-- Works in Neovim as an author would, against the real server. Any failed step ends it with an error status.

local function same(found, expected)
  assert(vim.deep_equal(found, expected), ("found %s, expected %s"):format(vim.inspect(found), vim.inspect(expected)))
end

local function holds(text, part)
  assert(text:find(part, 1, true), ("%q is not in %q"):format(part, text))
end

local function wait_for_diagnostics(expected)
  local found
  vim.wait(60000, function()
    found = vim.tbl_map(function(it) return { it.lnum + 1, it.col, it.message } end, vim.diagnostic.get(0))
    return vim.deep_equal(found, expected)
  end, 10)
  same(found, expected)
end

local function set_line(number, text)
  vim.api.nvim_buf_set_lines(0, number - 1, number, false, { text })
end

-- Asks about the place just after the first `before` in a line.
local function ask(method, number, before, more)
  local _, column = vim.fn.getline(number):find(before, 1, true)
  vim.api.nvim_win_set_cursor(0, { number, column })
  local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, 60000)))
  assert(not answer.error, vim.inspect(answer.error))
  return answer.result
end

local function completions(typed)
  set_line(5, typed)
  local labels = vim.tbl_map(function(item) return item.label end, ask("completion", 5, typed) or {})
  vim.api.nvim_buf_set_lines(0, 4, 5, false, {})
  return labels
end

vim.o.virtualedit, vim.o.hidden = "onemore", true
vim.cmd("edit " .. vim.fn.fnameescape("my gämé/main.ce"))
same(vim.bo.filetype, "pit")
same(vim.fn.synIDattr(vim.fn.synID(4, 28, true), "name"), "pitEndowment")

wait_for_diagnostics({
  { 2, #'print("é😀", ', "unknown name `scroe`\ndid you mean `score`?" },
  { 4, 20, "`parts/ship` has no `sped`\ndid you mean `speed`?" },
})

same(completions("math.sq"), { "sqrt" })
same(completions("print(ship."), { "speed", "turn", "fleet" })
same(completions("if (sc"), { "score" })
same(completions("$clo"), { "$clock" })
same(completions("$clock.n"), { "now" })
same(completions('use("map").make().ke'), { "keys" })
same(completions('use("parts/'), { "parts/ship" })
same(completions("// sc"), {})
assert(vim.tbl_contains(completions("vector."), "add"))

local of_sparks = { "burst", "update", "draw", "count", "clear" }
same(completions('use("kit/particles").make($random).'), of_sparks)
same(completions("arrfor(ship.fleet(), boat => boat."), { "hull", "crew" })
same(completions("$settings."), { "set", "lives" })
same(completions('$input.held("d'), { "down", "dash" })
set_line(5, "def flagship = ship.fleet()[0]")
holds(ask("hover", 5, "def fla").contents.value, "It is a record `{hull, crew}`.")
vim.api.nvim_buf_set_lines(0, 4, 5, false, {})

holds(ask("hover", 3, "math.si").contents.value, "math.sine(angle)")
holds(ask("hover", 3, "ship.tu").contents.value, "turn(angle, by = 1)\n```\nTurns the ship about.")
holds(ask("hover", 4, "pri").contents.value, "print(values…)")

local help = ask("signatureHelp", 3, "(1), ")
same({ help.signatures[1].label, help.activeParameter }, { "turn(angle, by = 1)", 1 })
same(#ask("references", 4, "sco", { context = { includeDeclaration = true } }), 2)
same(vim.tbl_map(function(it) return it.name end, ask("documentSymbol", 1, "def")), { "ship", "math", "vector", "score" })
same(ask("definition", 4, "sco").range.start, { line = 2, character = 4 })

set_line(2, 'use("shipp")')
local edits = ask("formatting", 1, "def", { options = { tabSize = 2, insertSpaces = true } })
vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")
same(vim.fn.getline(4, "$"), { "print(score + ship.sped, $clock.now())" })
assert(vim.wait(60000, function() return vim.inspect(vim.diagnostic.get(0)):find("there is no module `shipp`", 1, true) end, 10))
set_line(2, "")

-- Following a definition opens the module; saving a new export there clears the error in its importer.
local main = vim.api.nvim_get_current_buf()
vim.lsp.util.jump_to_location(ask("definition", 3, "ship.tu"), "utf-16")
same({ vim.fn.expand("%:t"), vim.api.nvim_win_get_cursor(0) }, { "ship.cm", { 3, 9 } })
set_line(4, "return {sped: speed, turn, fleet: () => [{hull: 3}]}")
vim.cmd("silent write")
vim.api.nvim_set_current_buf(main)
wait_for_diagnostics({})
set_line(2, "print(ship.fleet()[0].hlul)")
wait_for_diagnostics({ { 2, 22, "`ship.fleet()[0]` has no field `hlul`\ndid you mean `hull`?" } })

-- A module's function is one name in both files, and a refusal says why.
local uses = ask("references", 3, "ship.tu", { context = { includeDeclaration = false } })
same(vim.tbl_map(function(it) return { it.uri:match("[^/]*$"), it.range.start.line } end, uses), { { "main.ce", 2 }, { "ship.cm", 3 } })
same(ask("prepareRename", 3, "ship.tu").start, { line = 2, character = 17 })
vim.lsp.util.apply_workspace_edit(ask("rename", 3, "ship.tu", { newName = "veer" }), "utf-16")
holds(vim.fn.getline(3), "ship.veer(")
same(vim.fn.getbufline("ship.cm", 3, 4), { "function veer(angle, by = 1) { return angle * by }", "return {sped: speed, veer, fleet: () => [{hull: 3}]}" })
holds(select(2, pcall(ask, "rename", 3, "var sc", { newName = "ship" })), "confused")
holds(select(2, pcall(ask, "rename", 1, 'math"), vec', { newName = "if" })), "keyword")

io.stdout:write("passed\n")
vim.cmd("qall!")
