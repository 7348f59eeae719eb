//! Which files each agent reads, and the entries that connect it to Tacit.

use serde_json::{Value, json};

use super::{
    edit::Edit,
    json::Entry,
    machine::CLAUDE_STATE,
    program::{Program, in_powershell},
};
use crate::agent::Agent;

/// The key of our MCP server, and the name of our hooks.
pub const NAME: &str = "tacit";
pub const CODEX_HOOKS: &str = ".codex/hooks.json";
pub const COPILOT_SERVERS: &str = ".github/mcp.json";
/// Our own deadline is 1 s. This only ends a process that the machine has stalled.
const TIMEOUT_SECONDS: u32 = 5;
/// Codex cuts the middle from a text of more tokens, which it takes to be four bytes each. Ours is capped in characters.
const CODEX_TOKENS: u32 = 10_000;

/// One of an agent's files, in a project or in the agent's own folder.
#[derive(Clone, Copy)]
pub struct SettingsFile {
    pub path: &'static str,
    /// The file for one person's settings, where the agent has one.
    pub personal: Option<&'static str>,
    pub edit: fn(&Program) -> Edit,
}

/// The first has the hooks, or Zed's server.
pub fn files(agent: Agent) -> Vec<SettingsFile> {
    let file = |path, personal, edit: fn(&Program) -> Edit| SettingsFile { path, personal, edit };
    match agent {
        Agent::Claude => vec![
            file(".claude/settings.json", Some(".claude/settings.local.json"), claude_hooks),
            file(".mcp.json", None, mcp_server),
        ],
        Agent::Codex => vec![file(CODEX_HOOKS, None, codex_hooks), file(".codex/config.toml", None, codex_server)],
        Agent::Gemini => vec![file(".gemini/settings.json", None, gemini_settings)],
        Agent::Cursor => {
            vec![file(".cursor/hooks.json", None, cursor_hooks), file(".cursor/mcp.json", None, cursor_server)]
        }
        Agent::Copilot => vec![
            file(".github/hooks/tacit.json", Some(".github/hooks/tacit.local.json"), copilot_hooks),
            file(".vscode/mcp.json", None, |program| Edit::Json(vec![server("servers", program, &[])])),
            // For Copilot CLI. Its other choice, `.mcp.json`, is Claude Code's to set up and to undo.
            file(COPILOT_SERVERS, None, mcp_server),
        ],
        Agent::Opencode => vec![
            file(".opencode/plugins/tacit.js", None, opencode_plugin),
            file(".opencode/opencode.json", None, opencode_server),
        ],
        Agent::Zed => vec![file(".zed/settings.json", None, zed_server), file(".zed/tasks.json", None, zed_tasks)],
    }
}

/// As `files`, for every project.
pub fn user_files(agent: Agent) -> Vec<SettingsFile> {
    let file = |path, edit: fn(&Program) -> Edit| SettingsFile { path, personal: None, edit };
    match agent {
        Agent::Claude => vec![file("settings.json", claude_hooks), file(CLAUDE_STATE, mcp_server)],
        Agent::Codex => vec![file("hooks.json", codex_hooks), file("config.toml", codex_server)],
        Agent::Gemini => vec![file("settings.json", gemini_settings)],
        Agent::Cursor => vec![file("hooks.json", cursor_hooks), file("mcp.json", cursor_server)],
        Agent::Copilot => vec![file("hooks/tacit.json", copilot_hooks), file("mcp-config.json", mcp_server)],
        Agent::Opencode => vec![file("plugins/tacit.js", opencode_plugin), file("opencode.json", opencode_server)],
        Agent::Zed => vec![file("settings.json", zed_server), file("tasks.json", zed_tasks)],
    }
}

/// The committed file with an agent's hooks.
pub fn team_hooks(agent: Agent) -> Option<&'static str> {
    files(agent).first().map(|file| file.path)
}

/// What the person still has to do in the agent.
pub fn next_step(agent: Agent, for_user: bool) -> &'static str {
    match agent {
        Agent::Claude if for_user => "Start a new chat in Claude Code.",
        Agent::Codex if for_user => "Start Codex, and trust the new hooks in /hooks: it skips them until then.",
        Agent::Gemini if for_user => "Start a new chat in Gemini CLI.",
        Agent::Copilot if for_user => "Start a new chat in VS Code or Copilot CLI.",
        Agent::Opencode => "Start OpenCode again.",
        Agent::Claude => "Start Claude Code here, and approve the `tacit` MCP server when it asks.",
        Agent::Codex => {
            "Start Codex here, trust the folder, and trust the new hooks in /hooks: it skips them until then."
        }
        Agent::Gemini => {
            "Start Gemini CLI in the top folder, and trust it when it asks. \
             In a subfolder it reads only your own settings, which `tacit setup gemini --user` connects."
        }
        Agent::Cursor => "Enable the `tacit` server in Cursor's MCP settings.",
        Agent::Copilot => {
            "Start a new chat in VS Code or Copilot CLI, and trust the folder and the `tacit` MCP server when it asks."
        }
        Agent::Zed => {
            "Zed's own agent gets Tacit's tools. For recall on each prompt, add an external agent \
             with `tacit setup zed -- COMMAND`, such as `-- gemini --acp`, and choose it in the agent panel."
        }
    }
}

/// Zed reads `agent_servers` only from the user's own settings.
pub fn zed_agent(program: &Program, command: &[String]) -> Edit {
    let name = crate::acp::agent_name(command);
    let arguments: Vec<&str> =
        program.arguments(&["acp", "--"]).into_iter().chain(command.iter().map(String::as_str)).collect();
    let value = json!({"type": "custom", "command": program.path(), "args": arguments});
    Edit::Json(vec![Entry::ZedAgent { name: format!("{name} with Tacit"), value }])
}

fn server(under: &'static str, program: &Program, options: &[&str]) -> Entry {
    let arguments = program.arguments(&[options, &["mcp"]].concat());
    Entry::Server { under, value: json!({"command": program.path(), "args": arguments}) }
}

fn mcp_server(program: &Program) -> Edit {
    Edit::Json(vec![server("mcpServers", program, &[])])
}

fn codex_server(program: &Program) -> Edit {
    Edit::CodexServer(program.clone())
}

/// Cursor does not start a server in the project's folder.
fn cursor_server(program: &Program) -> Edit {
    Edit::Json(vec![server("mcpServers", program, &["-C", "${workspaceFolder}"])])
}

fn zed_server(program: &Program) -> Edit {
    Edit::Json(vec![server("context_servers", program, &[])])
}

fn opencode_server(program: &Program) -> Edit {
    let command: Vec<&str> = [program.path()].into_iter().chain(program.arguments(&["mcp"])).collect();
    Edit::Json(vec![
        // OpenCode would write it in, and the file could then not be put back to the byte.
        Entry::Required { key: "$schema", value: "https://opencode.ai/config.json".into() },
        Entry::Server { under: "mcp", value: json!({"type": "local", "command": command}) },
    ])
}

fn opencode_plugin(program: &Program) -> Edit {
    Edit::OpencodePlugin(program.clone())
}

/// Each event with the tools that it is for, or "" for all, in the form where handlers sit in a group.
fn grouped(agent: Agent, handler: &Value, events: &[(&'static str, &str)]) -> Vec<Entry> {
    let hook = |&(event, matcher): &(&'static str, &str)| {
        let value = match matcher {
            "" => json!({"hooks": [handler]}),
            _ => json!({"matcher": matcher, "hooks": [handler]}),
        };
        Entry::Hook { agent, event, value }
    };
    events.iter().map(hook).collect()
}

fn handler(agent: Agent, program: &Program) -> Value {
    json!({"type": "command", "command": program.hook(agent), "timeout": TIMEOUT_SECONDS})
}

fn claude_hooks(program: &Program) -> Edit {
    let events = [
        ("SessionStart", ""),
        ("SubagentStart", ""),
        ("UserPromptSubmit", ""),
        ("PreToolUse", "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"),
        // Cursor runs these hooks too, and takes text only after a tool.
        ("PostToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit"),
        ("PostToolUseFailure", "Bash|PowerShell"),
        ("Stop", ""),
        // An interrupted turn has no `Stop`.
        ("SessionEnd", ""),
    ];
    Edit::Json(grouped(Agent::Claude, &handler(Agent::Claude, program), &events))
}

fn codex_hooks(program: &Program) -> Edit {
    let mut handler = handler(Agent::Codex, program);
    handler["additionalContextLimit"] = CODEX_TOKENS.into();
    if let Some(line) = program.windows_hook(Agent::Codex) {
        handler["commandWindows"] = line.into();
    }
    let events = [
        ("SessionStart", ""),
        ("SubagentStart", ""),
        ("UserPromptSubmit", ""),
        // Codex reads files through its shell.
        ("PreToolUse", "Bash|apply_patch"),
        // For a command that failed.
        ("PostToolUse", "Bash"),
        ("Stop", ""),
    ];
    Edit::Json(grouped(Agent::Codex, &handler, &events))
}

fn gemini_settings(program: &Program) -> Edit {
    let command = program.hook(Agent::Gemini);
    let handler = json!({"name": NAME, "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000});
    let events = [
        ("SessionStart", ""),
        ("BeforeAgent", ""),
        ("AfterTool", "^(read_file|read_many_files|write_file|replace|run_shell_command)$"),
        // `auto` fires before every request, whether or not anything is then compressed.
        ("PreCompress", "manual"),
        ("AfterAgent", ""),
    ];
    let mut entries = grouped(Agent::Gemini, &handler, &events);
    entries.push(server("mcpServers", program, &[]));
    Edit::Json(entries)
}

fn cursor_hooks(program: &Program) -> Edit {
    let hook = |event| {
        let mut value = json!({"command": program.hook(Agent::Cursor), "timeout": TIMEOUT_SECONDS});
        match event {
            "postToolUse" => value["matcher"] = "Read|Write|Shell".into(),
            "postToolUseFailure" => value["matcher"] = "Shell".into(),
            _ => {}
        }
        Entry::Hook { agent: Agent::Cursor, event, value }
    };
    let events =
        ["sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure", "preCompact", "afterAgentResponse"];
    Edit::Json([Entry::Required { key: "version", value: json!(1) }].into_iter().chain(events.map(hook)).collect())
}

fn copilot_hooks(program: &Program) -> Edit {
    let mut value = handler(Agent::Copilot, program);
    if let Some(line) = program.windows_hook(Agent::Copilot) {
        // VS Code reads the first, and Copilot CLI the second.
        (value["windows"], value["powershell"]) = (line.as_str().into(), line.into());
    }
    let events =
        ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop"];
    let hook = |event| Entry::Hook { agent: Agent::Copilot, event, value: value.clone() };
    // Copilot CLI refuses a tool whose hook fails, and a personal hook in PowerShell fails once the binary is gone.
    let is_safe =
        |event: &&str| *event != "PreToolUse" || *program == Program::OnPath || !in_powershell(Agent::Copilot);
    Edit::Json(events.into_iter().filter(is_safe).map(hook).collect())
}

fn zed_tasks(program: &Program) -> Edit {
    let task = |(label, arguments): (&str, &str)| {
        let command = format!("{} {arguments}", program.in_shell(Agent::Zed));
        Entry::Task(json!({"label": label, "command": command, "cwd": "$ZED_WORKTREE_ROOT"}))
    };
    let tasks = [
        ("tacit: import this file", r#"import -- "$ZED_FILE""#),
        ("tacit: import this transcript", r#"session import -- "$ZED_FILE""#),
        ("tacit: why is this line so", r#"why -- "$ZED_RELATIVE_FILE:$ZED_ROW""#),
    ];
    Edit::Json(tasks.map(task).into())
}
