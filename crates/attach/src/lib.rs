//! Working beside Claude Code, Codex and OpenClaw.
