-- Tells nvim-dap of `sandpit dap`, if that plugin is installed.

-- The package that the file is in, or else the file by itself.
local function program()
  local manifest = vim.fn.findfile("pit.toml", ".;")
  return manifest == "" and vim.fn.expand("%:p") or vim.fn.fnamemodify(manifest, ":p:h")
end

local function ask(prompt, completion)
  return function() return vim.fn.fnamemodify(vim.fn.input(prompt, "", completion), ":p") end
end

local function launch(name, options)
  return vim.tbl_extend("force", { type = "sandpit", request = "launch", name = name, program = program }, options)
end

local function go_to_last_write(command)
  local session = require("dap").session()
  if not session then return vim.notify("No game is being debugged", vim.log.levels.WARN) end
  local expression = command.args ~= "" and command.args or vim.fn.expand("<cexpr>")
  session:request("lastWrite", { expression = expression, frameId = (session.current_frame or {}).id }, function(failure)
    if failure then vim.notify(failure.message or tostring(failure), vim.log.levels.WARN) end
  end)
end

-- It may be loaded after this file, so it is looked for when a pit file is opened.
vim.api.nvim_create_autocmd("FileType", {
  pattern = "pit",
  callback = function()
    local is_installed, dap = pcall(require, "dap")
    if not is_installed or dap.adapters.sandpit then return end
    dap.adapters.sandpit = { type = "executable", command = vim.g.sandpit or "sandpit", args = { "dap" } }
    dap.configurations.pit = dap.configurations.pit or {
      launch("Run this game", {}),
      launch("Run this game with no window", { headless = true }),
      launch("Play a replay of this game", { replay = ask("Replay: ", "file"), headless = true }),
      launch("Run this mod in its game", {
        program = function() return vim.fn.input("The game's folder or name: ", "", "dir") end,
        mods = function() return { program() } end,
      }),
    }
    vim.api.nvim_create_user_command("SandpitLastWrite", go_to_last_write, { nargs = "?" })
  end,
})
